// A phase computes one value into host memory: an output, or a value that later tiles could not compute a box of.
#include "lib/tiles/phases.hpp"

#include <steep/error.hpp>

#include "core/support/log.hpp"
#include "core/support/parallel.hpp"
#include "interp/pieces.hpp"
#include "lib/tiles/stream.hpp"

namespace steep::detail::tiles {
namespace {

constexpr std::size_t kLeastPatchedBytes = std::size_t{256} << 10;

Id original(const Trace& trace, Id id) {
  while (renames(trace, id)) id = trace.program[id].in[0];
  return id;
}

class Phases {
 public:
  Phases(jit::Engine& engine, const Trace& trace, std::span<const HostMemory> inputs, bool may_interpret)
      : engine_(engine),
        trace_(trace),
        program_(trace.program),
        may_interpret_(may_interpret),
        // Two tiles are under way at once, and each may have temporaries.
        budget_(std::min(engine.device().memory_limit() / 4, engine.device().facts().largest_buffer)),
        origins_(program_.size()),
        arrays_(program_.size()) {
    for (Id id = 0; id < program_.size(); ++id) {
      if (program_[id].op.kind == Kind::Input) keep(id, inputs[trace.bindings.values[id]]);
    }
  }

  std::vector<HostMemory> run() {
    const std::vector<bool> is_phase = find_phases();
    const std::vector<Id> last_reader = find_last_readers(is_phase);
    for (Id id = 0; id < program_.size(); ++id) {
      if (!is_phase[id] || arrays_[id]) continue;
      keep(id, is_patch(trace_, id) ? interpret(id) : compute(id));
      for (Id earlier = 0; earlier < id; ++earlier) {
        if (last_reader[earlier] <= id) arrays_[earlier].reset();
      }
    }
    std::vector<HostMemory> outputs;
    for (const Id output : program_.outputs) {
      // An inline kernel may write to an array in place, so no two may share memory.
      const HostMemory& memory = arrays_[original(trace_, output)];
      outputs.push_back(memory.use_count() == 1 ? memory : allocate_host(trace_.bytes(output)));
      if (outputs.back() != memory) copy_bytes(outputs.back().get(), memory.get(), trace_.bytes(output));
    }
    return outputs;
  }

 private:
  void keep(Id id, HostMemory memory) {
    origins_[id] = Origin::Parts;
    arrays_[id] = std::move(memory);
  }

  std::vector<bool> find_phases() const {
    std::vector<bool> is_phase(program_.size());
    for (const Id output : program_.outputs) is_phase[original(trace_, output)] = true;
    for (Id id = 0; id < program_.size(); ++id) {
      const Instruction& instruction = program_[id];
      if (is_collective(instruction.op.kind)) is_phase[id] = true;
      if (instruction.op.kind == Kind::Reshape && trace_.bytes(id) > budget_ / 16)
        is_phase[original(trace_, id)] = true;
      if (instruction.op.kind != Kind::Scatter || !is_patch(trace_, id)) continue;
      for (const Id operand : instruction.operands()) is_phase[original(trace_, operand)] = true;
    }
    return is_phase;
  }

  /// The last phase that reads each value. A loop's operands are read for any of its results.
  std::vector<Id> find_last_readers(const std::vector<bool>& is_phase) const {
    const Loops loops(program_);
    std::vector<Id> last(program_.size(), 0);
    for (const Id output : program_.outputs) last[original(trace_, output)] = kNone;
    for (Id id = program_.size(); id-- > 0;) {
      const Id reader = is_phase[id] ? id : loops.inside(id) ? last[loops.outermost[id]] : last[id];
      if (program_[id].op.kind == Kind::Exit && !loops.inside(id))
        last[loop_of_exit(program_, id)] = std::max(last[loop_of_exit(program_, id)], reader);
      for (const Id operand : program_[id].operands()) last[operand] = std::max(last[operand], reader);
    }
    return last;
  }

  HostMemory interpret(Id id) const {
    return tiles::interpret(part_of(trace_, origins_, std::array{Want{id, Box::whole(trace_.shape(id))}}), arrays_)[0];
  }

  HostMemory in_tiles(Id id, const Tiling& tiling) const {
    const Operation& op = program_[id].op;
    log(Topic::Schedule, "{} of {} runs in {} tiles, from and to host memory", name_of(op), to_string(trace_.shape(id)),
        tiling.count());
    const std::size_t results = trace_.shape(id).size();
    const std::vector<HostMemory> outputs = stream(engine_, tiling, arrays_, results);
    if (tiling.pieces() == 1) return outputs[0];
    const interp::Source values{outputs[0].get(), program_[program_[id].in[0]].op.type, {results, tiling.pieces()}};
    HostMemory joined = allocate_host(trace_.bytes(id));
    interp::join_pieces(op.reducer(), std::array{values, interp::Source{outputs.back().get(), op.type, values.shape}},
                        tiling.piece_length(), tiling.length(), joined.get());
    return joined;
  }

  HostMemory compute(Id id) const {
    Tiling tiling(trace_, origins_, id);
    const std::size_t whole = tiling.tile(0).part.bytes();
    // Temporaries are known only when a tile runs, so smaller tiles get their turn.
    for (std::size_t budget = budget_; budget > budget_ / 64 && tiling.shrink(budget); budget /= 2) {
      try {
        return in_tiles(id, tiling);
      } catch (const OutOfMemory& error) {
        log(Topic::Schedule, "{}", error.what());
      }
    }
    const std::string cause =
        fmt::format("{} of {} needs {} bytes or more and cannot be cut into tiles that fit the device's limit of {}",
                    name_of(program_[id].op), to_string(trace_.shape(id)), whole, engine_.device().memory_limit());
    // It may still fit by itself.
    if (whole <= engine_.device().memory_limit()) {
      try {
        return in_tiles(id, Tiling(trace_, origins_, id));
      } catch (const OutOfMemory& error) {
        log(Topic::Schedule, "{}", error.what());
      }
    }
    if (!may_interpret_) throw OutOfMemory("out of device memory: " + cause);
    log(Topic::Schedule, "the interpreter takes over, because {}", cause);
    return interpret(id);
  }

  jit::Engine& engine_;
  const Trace& trace_;
  const Program& program_;
  bool may_interpret_;
  std::size_t budget_;
  std::vector<Origin> origins_;
  std::vector<HostMemory> arrays_;
};

}  // namespace

bool is_patch(const Trace& trace, Id id) {
  id = original(trace, id);
  if (trace.program[id].op.kind != Kind::Scatter || trace.bytes(id) < kLeastPatchedBytes) return false;
  for (; trace.program[id].op.kind == Kind::Scatter; id = original(trace, trace.program[id].in[0])) {
    if (trace.shape(trace.program[id].in[1]).size() * kLeastPatchShare > trace.shape(id).size()) return false;
  }
  return trace.program[id].op.kind == Kind::Input;
}

std::vector<HostMemory> run_in_phases(jit::Engine& engine, const Trace& trace, std::span<const HostMemory> inputs,
                                      bool may_interpret) {
  return Phases(engine, trace, inputs, may_interpret).run();
}

}  // namespace steep::detail::tiles
