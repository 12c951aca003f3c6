// Runs a trace's sweeps, and owns its chunks and whole arrays.
#include "interp/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "core/ir/patches.hpp"
#include "core/ir/replay.hpp"
#include "core/passes/passes.hpp"
#include "core/support/float_mode.hpp"
#include "core/support/interruption.hpp"
#include "interp/loop.hpp"
#include "interp/patch.hpp"
#include "interp/reduction.hpp"
#include "interp/sweeps.hpp"
#include "interp/whole_arrays.hpp"

namespace steep::detail::interp {
namespace {

constexpr std::size_t kChunkElements = 1024;

/// A kernel can compute a view's source at any position, but a LoopRun views only what is in memory. So the interpreter
/// replays some loops that the JIT runs by element.
Trace with_interpreted_ways(Trace trace) {
  Program& program = trace.program;
  for (Id id = 0; id < program.size() && !program.bodies.empty(); ++id) {
    Operation& op = program.code[id].op;
    if (op.is<prim::Result>())
      op = result_operation(program[program.operand(id, 0)].op, op.as<prim::Result>().index, op.type);
    if (op.is<prim::Loop>()) op = with_way_of(op, program.body(id), Viewable::Parameters);
  }
  return trace;
}

std::vector<const void*> addresses_of(std::span<const HostMemory> arrays, std::span<const std::size_t> positions) {
  std::vector<const void*> addresses(positions.size());
  std::ranges::transform(positions, addresses.begin(), [&](std::size_t k) { return arrays[k].get(); });
  return addresses;
}

class Machine {
 public:
  /// It may write over the `lent` inputs, and tells `undo` of each write in place.
  Machine(const Trace& trace, const Sweeps& sweeps, std::span<const HostMemory> inputs,
          std::span<const std::size_t> lent, Undo& undo)
      : trace_(trace), program_(trace.program), sweeps_(sweeps), undo_(undo), values_(program_.size()) {
    for (Id id = 0; id < program_.size(); ++id) {
      const std::uint64_t& bound = trace.bindings.values[id];
      // A number's bits are extended with zeros, so on a little-endian host they start with the number.
      static_assert(std::endian::native == std::endian::little);
      if (is_given(program_, id)) values_[id].whole = program_[id].op.is<prim::Input>() ? inputs[bound].get() : &bound;
      each_read(program_, id, [&](Id operand, Access) { ++values_[operand].readers; });
    }
    for (const Id output : program_.outputs) ++values_[output].readers;
    for (const std::size_t position : lent) borrow(inputs[position], position);
  }

  std::vector<HostMemory> run() {
    for (const Sweep& sweep : sweeps_.list) run(sweep);
    std::vector<HostMemory> outputs;
    outputs.reserve(program_.outputs.size());
    for (const Id output : program_.outputs) outputs.push_back(in_own_memory(output));
    for (HostMemory& output : outputs) {
      if (const HostMemory* const original = loan_at(output.get())) output = *original;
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
    std::unique_ptr<Reduction> reduction = nullptr;
    std::shared_ptr<LoopRun> loop = nullptr;  // the results of one loop share it
    bool runs_loop = false;
  };

  /// The array gets a count of owners that is this machine's alone.
  void borrow(const HostMemory& array, std::size_t position) {
    const HostMemory counted(array.get(), [](void*) {});
    for (Id id = 0; id < program_.size(); ++id) {
      if (program_[id].op.is<prim::Input>() && trace_.bindings.values[id] == position) values_[id].memory = counted;
    }
    loans_.push_back(&array);
  }
  const HostMemory* loan_at(const void* elements) const {
    const auto loan = std::ranges::find(loans_, elements, [](const HostMemory* each) { return each->get(); });
    return loan != loans_.end() ? *loan : nullptr;
  }
  /// Whether nothing reads a value any more, by any name.
  bool is_spent(Id id) const { return values_[id].readers == 0 && values_[id].memory.use_count() == 1; }

  void* allocate(Id id) {
    values_[id].memory = allocate_host(trace_.bytes(id));
    values_[id].whole = values_[id].memory.get();
    return values_[id].memory.get();
  }
  const HostMemory& in_own_memory(Id id) {
    const void* const given = values_[id].whole;
    if (const HostMemory shared = values_[id].memory; shared.use_count() != 2)
      std::memcpy(allocate(id), given, trace_.bytes(id));
    return values_[id].memory;
  }
  Source source(Id id) const { return {values_[id].whole, trace_.type(id), trace_.shape(id)}; }
  void* slot(std::size_t number) { return &slots_[number * chunk_]; }

  void run(const Sweep& sweep) {
    const std::size_t size = trace_.bindings.shapes[sweep.shape].size();
    chunk_ = std::min(size, kChunkElements);
    poll_interruptions();
    const std::vector<Step> steps = prepare(sweep);
    for (std::size_t first = 0; first < size && !steps.empty(); first += chunk_) {
      poll_interruptions();
      for (const Step& step : steps) run(step, {first, std::min(chunk_, size - first)});
    }
    for (const Id id : sweep.steps) {
      each_read(program_, id, [&](Id operand, Access) {
        if (values_[operand].readers == 0) values_[operand].memory.reset();
      });
    }
  }

  /// Gives each step its memory, and runs those that do not work in chunks.
  std::vector<Step> prepare(const Sweep& sweep) {
    std::vector<Step> steps;
    steps.reserve(sweep.steps.size());
    std::vector<std::size_t> free_slots, spent_slots;
    std::size_t slot_count = 0, most_operands = 0;
    for (const Id id : sweep.steps) {
      const Operation& op = program_[id].op;
      each_read(program_, id, [&](Id operand, Access) {
        Held& held = values_[operand];
        if (--held.readers == 0 && held.whole == nullptr && !program_[operand].has_body())
          spent_slots.push_back(held.slot);
      });
      if (op.is<prim::Reshape>()) {
        values_[id].whole = values_[program_.operand(id, 0)].whole;
        values_[id].memory = values_[program_.operand(id, 0)].memory;
      } else if (op.is<prim::Blank>() && sweeps_.stored[id]) {
        void* const memory = allocate(id);
        // Any bits are a number, but to load a bool that is neither 0 nor 1 is undefined.
        if (op.type == Type::Bool) std::memset(memory, 0, trace_.bytes(id));
      } else if (sweeps_.patches[id]) {
        run_patch(id);
      } else if (op.role() == Role::Reduction) {
        steps.push_back({id, start_reduction(op.as<prim::Reduce>(), source(program_.operand(id, 0)), allocate(id))});
      } else if (is_materialised(op)) {
        run_whole(id);
      } else {
        steps.push_back(op.is<prim::Result>() ? result_step(id, steps) : Step{id});
        if (sweeps_.stored[id]) {
          allocate(id);
        } else {
          if (free_slots.empty()) free_slots.push_back(slot_count++);
          values_[id].slot = free_slots.back();
          free_slots.pop_back();
        }
      }
      most_operands =
          std::max<std::size_t>(most_operands, program_[op.is<prim::Result>() ? program_.operand(id, 0) : id].arity);
      // A result overlaps none of its operands.
      free_slots.insert(free_slots.end(), spent_slots.begin(), spent_slots.end());
      spent_slots.clear();
    }
    first_broadcast_slot_ = slot_count;
    slots_.resize(std::max(slots_.size(), (slot_count + most_operands) * chunk_));
    return steps;
  }

  Step result_step(Id result, std::span<const Step> earlier) const {
    const Id loop = program_.operand(result, 0);
    if (!earlier.empty() && earlier.back().loop && program_.operand(earlier.back().id, 0) == loop)
      return {.id = result, .loop = earlier.back().loop};
    const auto run =
        std::make_shared<LoopRun>(trace_, loop, results_with(program_, result), trace_.shape(result), chunk_);
    return {.id = result, .loop = run, .runs_loop = true};
  }

  void run_whole(Id id) {
    const Operation& op = program_[id].op;
    if (op.is<prim::Result>()) return;
    if (op.is<prim::Loop>()) return replay_loop(id);
    compute_whole(op, sources_of(id), trace_.shape(id), allocate(id));
  }

  std::vector<Source> sources_of(Id id) const {
    std::vector<Source> operands;
    for (const Id operand : program_.operands(id)) operands.push_back(source(operand));
    return operands;
  }

  void run_patch(Id id) {
    const Id base = program_.operand(id, 0);
    const std::vector<Source> operands = sources_of(id);
    if (is_spent(base) && std::ranges::count(program_.operands(id), base) == 1 &&
        !undo_.has_outgrown(operands[0].data, trace_.bytes(id))) {
      values_[id].memory = std::move(values_[base].memory);
      values_[id].whole = values_[id].memory.get();
    } else {
      std::memcpy(allocate(id), operands[0].data, trace_.bytes(id));
    }
    apply_patch(program_[id].op, operands, values_[id].memory.get(), undo_);
  }

  /// It gives the loop's Results their memory.
  void replay_loop(Id loop) {
    Trace body = with_interpreted_ways(replayed_body(trace_, loop));
    const Sweeps sweeps = order_sweeps(body);
    const auto attributes = program_[loop].op.as<prim::Loop>();
    std::vector<HostMemory> operands;
    // This machine keeps alive those that it does not give away.
    each_read(program_, loop, [&](Id operand, Access) {
      const bool is_given_away = operands.size() < attributes.carries && is_spent(operand) &&
                                 std::ranges::count(program_.operands(loop), operand) == 1;
      operands.push_back(is_given_away ? std::move(values_[operand].memory)
                                       : HostMemory(HostMemory(), const_cast<void*>(values_[operand].whole)));
    });
    const auto run_pass = [&](std::int64_t pass, std::span<const HostMemory> arrays) {
      set_pass(body, pass);
      // A pass may write over the carries that only the loop has.
      std::vector<std::size_t> own;
      for (std::size_t k = 0; k < attributes.carries; ++k) {
        if (arrays[k].use_count() == 1) own.push_back(k);
      }
      // The pass whose test fails leaves them as they were.
      Undo undo(addresses_of(arrays, attributes.has_test() ? own : std::span<std::size_t>()), &undo_);
      std::vector<HostMemory> next = Machine(body, sweeps, arrays, own, undo).run();
      if (!attributes.has_test() || holds(next.back())) undo.keep_changes();
      return next;
    };
    const std::vector<HostMemory> carries = replay(trace_, loop, std::move(operands), run_pass, holds);
    for (Id result = loop + 1, end = end_of_results(program_, loop); result < end; ++result) {
      const HostMemory& carry = carries[program_[result].op.as<prim::Result>().index];
      values_[result].whole = carry.get();
      // It may still be its first value, or the same array as another.
      if (carry.use_count() == 1) {
        values_[result].memory = carry;
      } else {
        std::memcpy(allocate(result), carry.get(), trace_.bytes(result));
      }
    }
  }

  /// Operand k of an instruction, for some elements of a shape that it broadcasts to.
  const void* in_place(Id id, std::size_t k, const Shape& shape, Range range) {
    const Id from = program_.operand(id, k);
    if (values_[from].whole == nullptr) return slot(values_[from].slot);
    if (trace_.shape(from) == shape) return source(from).at(range.first);
    read_broadcast(source(from), shape, range, slot(first_broadcast_slot_ + k));
    return slot(first_broadcast_slot_ + k);
  }

  void run(const Step& step, Range range) {
    const InstructionView at{trace_, step.id};
    if (step.reduction) return step.reduction->feed(in_place(at.id, 0, at.shape(0), range), range.count);

    const Held& held = values_[at.id];
    void* const out =
        held.memory ? static_cast<std::byte*>(held.memory.get()) + range.first * size_of(at.type()) : slot(held.slot);
    if (step.loop) {
      if (step.runs_loop) run_loop(*step.loop, at.operand(0), at.shape(), range);
      std::memcpy(out, step.loop->result(at.op().as<prim::Result>().index), range.count * size_of(at.type()));
      return;
    }
    operands_.clear();
    for (std::size_t k = 0; k < at.arity(); ++k) {
      const bool is_in_place = at.op().access(k) == Access::InPlace;
      operands_.push_back(is_in_place ? in_place(at.id, k, at.shape(), range) : values_[at.operand(k)].whole);
    }
    compute({at, at.shape(), range, operands_, out});
  }

  void run_loop(LoopRun& run, Id loop, const Shape& shape, Range range) {
    std::vector<LoopRun::Location> operands(run.needs.size());
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (run.needs[k] == Need::InPlace) operands[k].chunk = in_place(loop, k, shape, range);
      if (run.needs[k] == Need::Elsewhere) operands[k].whole = values_[program_.operand(loop, k)].whole;
    }
    run.run(operands, range);
  }

  const Trace& trace_;
  const Program& program_;
  const Sweeps& sweeps_;
  Undo& undo_;
  std::vector<const HostMemory*> loans_;
  std::vector<Held> values_;
  std::vector<std::uint64_t> slots_;
  std::size_t chunk_ = 0, first_broadcast_slot_ = 0;
  std::vector<const void*> operands_;
};

}  // namespace

std::vector<HostMemory> run(Trace trace, std::span<const HostMemory> inputs, std::span<const std::size_t> lent) {
  const DefaultFloatMode mode;
  const Trace prepared = with_interpreted_ways(passes::prepare_for_interpreter(std::move(trace)));
  Undo undo(addresses_of(inputs, lent), nullptr);
  std::vector<HostMemory> outputs = Machine(prepared, order_sweeps(prepared), inputs, lent, undo).run();
  undo.keep_changes();
  return outputs;
}

}  // namespace steep::detail::interp
