// A phase computes one value into host memory: an output, or a value that later tiles could not compute a box of.
#include "lib/tiles/phases.hpp"

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"
#include "core/ir/replay.hpp"
#include "core/support/log.hpp"
#include "core/support/parallel.hpp"
#include "interp/interpreter.hpp"
#include "interp/segments.hpp"
#include "lib/tiles/known.hpp"
#include "lib/tiles/stream.hpp"

namespace steep::detail::tiles {
namespace {

constexpr std::size_t kLeastPatchedBytes = std::size_t{256} << 10;
// A few filters in a row may share their tiles.
constexpr unsigned kMostHalos = 2;

Id original(const Trace& trace, Id id) {
  while (renames(trace, id)) id = trace.program.operand(id, 0);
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
      if (program_[id].op.is<prim::Input>()) keep(id, inputs[trace.bindings.values[id]]);
    }
  }

  std::vector<HostMemory> run() {
    const std::vector<bool> is_phase = find_phases();
    const std::vector<Id> last_reader = find_last_readers(is_phase);
    for (Id id = 0; id < program_.size(); ++id) {
      if (!is_phase[id] || arrays_[id]) continue;
      if (is_replayed_loop(program_[id].op)) {
        replay_in_phases(id);
      } else {
        keep(id, is_patch(trace_, id) ? interpret(id) : compute(id));
      }
      std::erase_if(alive_, [&](Id earlier) {
        if (earlier < id && last_reader[earlier] <= id) arrays_[earlier].reset();
        return !arrays_[earlier];
      });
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
    origins_[id] = Origin::Regions;
    arrays_[id] = std::move(memory);
    alive_.push_back(id);
  }

  std::vector<bool> find_phases() const {
    std::vector<bool> is_phase(program_.size());
    for (const Id output : program_.outputs) is_phase[original(trace_, output)] = true;
    for (Id id = 0; id < program_.size(); ++id) {
      const Instruction& instruction = program_[id];
      if (is_materialised(instruction.op)) is_phase[id] = true;
      if (instruction.op.is<prim::Reshape>() && trace_.bytes(id) > budget_ / 16) is_phase[original(trace_, id)] = true;
      if (!is_replayed_loop(instruction.op) && !(instruction.op.is<prim::Scatter>() && is_patch(trace_, id))) continue;
      each_read(program_, id, [&](Id operand, Access) { is_phase[original(trace_, operand)] = true; });
    }
    add_steps_of_stencils(is_phase);
    return is_phase;
  }

  /// Each step of a stencil adds to the halo of a tile. So in a time loop, each is a phase.
  void add_steps_of_stencils(std::vector<bool>& is_phase) const {
    std::vector<unsigned> halos(program_.size());
    std::vector<Id> steps;
    for (Id id = 0; id < program_.size(); ++id) {
      each_read(program_, id, [&](Id operand, Access access) {
        const Id source = original(trace_, operand);
        if (is_phase[source]) return;
        const bool is_step = access == Access::Moved && trace_.bytes(source) > budget_ / 16 &&
                             program_[source].op.traits().nature >= Nature::Arithmetic;
        if (is_step) steps.push_back(source);
        halos[id] = std::max(halos[id], halos[operand] + (is_step ? 1 : 0));
      });
    }
    if (std::ranges::max(halos) <= kMostHalos) return;
    for (const Id step : steps) is_phase[step] = true;
  }

  /// The last phase that reads each value.
  std::vector<Id> find_last_readers(const std::vector<bool>& is_phase) const {
    std::vector<Id> last(program_.size(), 0);
    for (const Id output : program_.outputs) last[original(trace_, output)] = kNone;
    for (Id id = program_.size(); id-- > 0;) {
      const Id reader = is_phase[id] ? id : last[id];
      for (const Id operand : program_.operands(id)) last[operand] = std::max(last[operand], reader);
    }
    return last;
  }

  /// Each pass has phases of its own.
  void replay_in_phases(Id loop) {
    std::vector<HostMemory> operands;
    each_read(program_, loop, [&](Id operand, Access) { operands.push_back(arrays_[original(trace_, operand)]); });
    Trace body = replayed_body(trace_, loop);
    const auto run_pass = [&](std::int64_t pass, std::span<const HostMemory> arrays) {
      set_pass(body, pass);
      return run_in_phases(engine_, body, arrays, may_interpret_);
    };
    const std::vector<HostMemory> results = replay(trace_, loop, std::move(operands), run_pass, interp::holds);
    for (Id id = loop + 1, end = end_of_results(program_, loop); id < end; ++id)
      keep(id, results[program_[id].op.as<prim::Result>().index]);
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
    if (tiling.segments() == 1) return outputs[0];
    const interp::Source values{
        outputs[0].get(), program_[program_.operand(id, 0)].op.type, {results, tiling.segments()}};
    HostMemory joined = allocate_host(trace_.bytes(id));
    interp::join_segments(op.as<prim::Reduce>().reducer,
                          std::array{values, interp::Source{outputs.back().get(), op.type, values.shape}},
                          tiling.segment_length(), tiling.length(), joined.get());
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
  std::vector<Id> alive_;  // those that have an array
};

}  // namespace

bool is_patch(const Trace& trace, Id id) {
  id = original(trace, id);
  if (!may_write_in_place(trace.program, id) || trace.bytes(id) < kLeastPatchedBytes) return false;
  for (; may_write_in_place(trace.program, id); id = original(trace, trace.program.operand(id, 0))) {
    if (trace.shape(trace.program.operand(id, 1)).size() * prim::kLeastPatchShare > trace.shape(id).size())
      return false;
  }
  return trace.program[id].op.is<prim::Input>();
}

std::vector<HostMemory> run_in_phases(jit::Engine& engine, const Trace& trace, std::span<const HostMemory> inputs,
                                      bool may_interpret) {
  const Trace known = with_known_integers(trace, inputs);
  return Phases(engine, known, inputs, may_interpret).run();
}

}  // namespace steep::detail::tiles
