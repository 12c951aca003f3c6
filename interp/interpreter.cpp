// Runs a trace's passes, and owns its chunks and whole arrays.
#include "interp/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "core/support/float_mode.hpp"
#include "interp/collectives.hpp"
#include "interp/loop.hpp"
#include "interp/passes.hpp"
#include "interp/positions.hpp"
#include "interp/reduction.hpp"

namespace steep::detail::interp {
namespace {

constexpr std::size_t kChunkElements = 1024;

class Machine {
 public:
  Machine(const Trace& trace, std::span<const HostMemory> inputs)
      : trace_(trace),
        program_(trace.program),
        loops_(program_),
        order_(order_passes(program_, loops_)),
        values_(program_.size()) {
    for (Id id = 0; id < program_.size(); ++id) {
      const std::uint64_t& bound = trace.bindings.values[id];
      // A number's bits are extended with zeros, so on a little-endian host they start with the number.
      static_assert(std::endian::native == std::endian::little);
      if (is_given(program_, id))
        values_[id].whole = program_[id].op.kind == Kind::Input ? inputs[bound].get() : &bound;
      each_read(program_, loops_, id, [&](Id operand, bool) { ++values_[operand].readers; });
    }
    for (const Id output : program_.outputs) ++values_[output].readers;
  }

  std::vector<HostMemory> run() {
    for (const Pass& pass : order_.passes) run(pass);
    std::vector<HostMemory> outputs;
    outputs.reserve(program_.outputs.size());
    for (const Id output : program_.outputs) {
      if (is_given(program_, output)) {
        const void* given = values_[output].whole;
        std::memcpy(allocate(output), given, trace_.bytes(output));
      }
      outputs.push_back(values_[output].memory);
    }
    return outputs;
  }

 private:
  struct Held {
    const void* whole = nullptr;
    HostMemory memory;
    std::size_t slot = 0;  // of its chunk, if it is not whole
    std::size_t readers = 0;
  };
  struct Step {
    Id id;
    std::unique_ptr<Reduction> reduction;
    std::shared_ptr<LoopRun> loop = {};
  };

  void* allocate(Id id) {
    values_[id].memory = allocate_host(trace_.bytes(id));
    values_[id].whole = values_[id].memory.get();
    return values_[id].memory.get();
  }
  Source source(Id id) const { return {values_[id].whole, program_[id].op.type, trace_.shape(id)}; }
  void* slot(std::size_t number) { return &slots_[number * chunk_]; }

  void run(const Pass& pass) {
    const std::size_t size = trace_.bindings.shapes[pass.shape].size();
    chunk_ = std::min(size, kChunkElements);
    const std::vector<Step> steps = prepare(pass);
    for (std::size_t first = 0; first < size && !steps.empty(); first += chunk_) {
      for (const Step& step : steps) run(step, {first, std::min(chunk_, size - first)});
    }
    for (const Id id : pass.steps) {
      each_read(program_, loops_, id, [&](Id operand, bool) {
        if (values_[operand].readers == 0) values_[operand].memory.reset();
      });
    }
  }

  /// Gives each step its memory, and runs those that do not work in chunks.
  std::vector<Step> prepare(const Pass& pass) {
    std::vector<Step> steps;
    steps.reserve(pass.steps.size());
    std::vector<std::size_t> free_slots;
    std::size_t slot_count = kMostOperands;  // the first ones hold broadcast operands
    for (const Id id : pass.steps) {
      const Instruction& instruction = program_[id];
      if (instruction.op.kind == Kind::Reduce) {
        steps.push_back({id, start_reduction(instruction.op, source(instruction.in[0]), allocate(id))});
      } else if (is_collective(instruction.op.kind)) {
        std::vector<Source> operands;
        for (const Id operand : instruction.operands()) operands.push_back(source(operand));
        run_collective(instruction.op, operands, trace_.shape(id), allocate(id));
      } else {
        steps.push_back({id, nullptr, instruction.op.kind == Kind::Exit ? loop_for(id, steps) : nullptr});
        if (order_.stored[id]) {
          allocate(id);
        } else {
          if (free_slots.empty()) free_slots.push_back(slot_count++);
          values_[id].slot = free_slots.back();
          free_slots.pop_back();
        }
      }
      each_read(program_, loops_, id, [&](Id operand, bool) {
        Held& held = values_[operand];
        if (--held.readers == 0 && held.whole == nullptr) free_slots.push_back(held.slot);
      });
    }
    slots_.resize(std::max(slots_.size(), slot_count * chunk_));
    return steps;
  }

  /// Operand k of an instruction, for some elements of a shape that it broadcasts to.
  const void* operand(Id id, std::size_t k, const Shape& shape, Range range) {
    const Id from = program_[id].in[k];
    if (values_[from].whole == nullptr) return slot(values_[from].slot);
    if (trace_.shape(from) == shape) return source(from).at(range.first);
    read_broadcast(source(from), shape, range, slot(k));
    return slot(k);
  }

  void run(const Step& step, Range range) {
    const Id id = step.id;
    const auto& [op, shape_number, in] = program_[id];
    if (step.reduction) return step.reduction->feed(operand(id, 0, trace_.shape(in[0]), range), range.count);

    const Shape& shape = trace_.shape(id);
    void* const out = values_[id].memory
                          ? static_cast<std::byte*>(values_[id].memory.get()) + range.first * size_of(op.type)
                          : slot(values_[id].slot);
    if (op.kind == Kind::Constant) return read_broadcast({&trace_.bindings.values[id], op.type, {}}, shape, range, out);
    if (op.kind == Kind::Sparse)
      return multiply_sparse(op.axis(), source(in[0]), source(in[1]), source(in[2]), shape, range, out);
    if (op.kind == Kind::Exit) return step.loop->result(id, range, out);
    std::array<const void*, kMostOperands> operands{};
    for (std::size_t k = is_view(op.kind) ? 1 : 0; k < op.arity; ++k)
      operands[k] = op.kind == Kind::Random ? values_[in[k]].whole : operand(id, k, shape, range);
    compute({op, shape, shape}, source(in[0]), operands, {program_[in[1]].op.type, program_[in[2]].op.type}, range,
            out);
  }

  /// The results of one loop share its run.
  std::shared_ptr<LoopRun> loop_for(Id exit, std::span<const Step> earlier) {
    if (!earlier.empty() && earlier.back().loop &&
        loop_of_exit(program_, earlier.back().id) == loop_of_exit(program_, exit)) {
      return earlier.back().loop;
    }
    const auto whole = [this](Id id) { return source(id); };
    const auto chunk = [this, exit](Id reader, std::size_t k, Range range) {
      return operand(reader, k, trace_.shape(exit), range);
    };
    return std::make_shared<LoopRun>(trace_, loops_, exit, chunk_, LoopRun::Outside{whole, chunk});
  }

  const Trace& trace_;
  const Program& program_;
  Loops loops_;
  Passes order_;
  std::vector<Held> values_;
  std::vector<std::uint64_t> slots_;
  std::size_t chunk_ = 0;
};

}  // namespace

std::vector<HostMemory> run(const Trace& trace, std::span<const HostMemory> inputs) {
  const DefaultFloatMode mode;
  return Machine(trace, inputs).run();
}

}  // namespace steep::detail::interp
