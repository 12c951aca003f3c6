// Puts each instruction in the last sweep that can serve its readers, so that little has to be stored. But it does not
// wait long if that keeps a larger array alive, nor past a patch to its operand.
//
// A value that is read in place can share its reader's sweep, and then needs only a chunk of memory. One that is read
// at other positions, or that a reduction gives, must be complete a level earlier.
//
//     %1 = exp %0                          level 0, and stored for level 1
//     %2 = sum %1                          level 0
//     %3 = sqrt %0                         could have level 0, but moves up to its reader and is not stored
//     %4 = fma %1 %2 %3                    level 1
#include "interp/sweeps.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"

namespace steep::detail::interp {
namespace {

// A value may wait for this many levels, with its operands alive. In a time loop, those would otherwise pile up.
constexpr Id kLongestWait = 2;

class Levels {
 public:
  Levels(const Trace& trace, const std::vector<bool>& patches)
      : trace_(trace), program_(trace.program), patches_(patches), places_(program_.size()) {
    for (Id id = 0; id < program_.size(); ++id) find_earliest(id);
    for (Id id = program_.size(); id-- > 0;) find_level(id);
  }
  Id of(Id id) const { return places_[id].level; }

  /// Calls `visit(operand, gap)` for each computed operand, which must come at least `gap` levels earlier.
  template <class Visit>
  void each_operand(Id id, Visit visit) const {
    const bool takes_chunks = !is_whole(id) || program_[id].op.role() == Role::Reduction;
    each_read(program_, id, [&](Id from, Access access) {
      const bool in_same_sweep = takes_chunks && !is_whole(from) && is_streamed(program_, id, from, access);
      if (!is_given(program_, from)) visit(from, in_same_sweep ? 0U : 1U);
    });
  }

 private:
  struct Place {
    Id earliest = 0, level = kNone;
    Id last_read = 0, patched_at = kNone;  // of an array in memory
    std::size_t holds = 0;                 // the elements of the largest computed array that it needs
  };

  bool is_whole(Id id) const { return patches_[id] || is_materialised(program_[id].op); }

  void find_earliest(Id id) {
    Place& own = places_[id];
    each_operand(id, [&](Id from, Id gap) {
      own.earliest = std::max(own.earliest, places_[from].earliest + gap);
      own.holds = std::max(own.holds, gap > 0 ? trace_.shape(from).size() : places_[from].holds);
    });
    if (patches_[id]) own.earliest = std::max(own.earliest, places_[program_.operand(id, 0)].last_read);
    each_read(program_, id, [&](Id from, Access) {
      Id& last_read = places_[behind_reshapes(program_, from)].last_read;
      last_read = std::max(last_read, own.earliest);
    });
  }

  void find_level(Id id) {
    Place& own = places_[id];
    each_read(program_, id, [&](Id from, Access) {
      const Id patched_at = places_[behind_reshapes(program_, from)].patched_at;
      if (own.level != kNone) own.level = std::min(own.level, patched_at);
    });
    const bool waits_long = own.level > own.earliest + kLongestWait && trace_.shape(id).size() <= own.holds;
    if (is_whole(id) || own.level == kNone || waits_long) own.level = own.earliest;
    if (patches_[id]) places_[program_.operand(id, 0)].patched_at = own.level;
    each_operand(id, [&](Id from, Id gap) { places_[from].level = std::min(places_[from].level, own.level - gap); });
  }

  const Trace& trace_;
  const Program& program_;
  const std::vector<bool>& patches_;
  std::vector<Place> places_;
};

}  // namespace

bool is_given(const Program& program, Id id) {
  const Operation& op = program[id].op;
  return op.is<prim::Input>() || op.is<prim::Counter>() || (op.is<prim::Constant>() && program.axes(id) == 0);
}

Sweeps order_sweeps(const Trace& trace) {
  const Program& program = trace.program;
  Sweeps sweeps{{}, std::vector<bool>(program.size()), find_patches(program)};
  for (const Id output : program.outputs) sweeps.stored[output] = true;
  const Levels levels(trace, sweeps.patches);

  // The patches and replayed loops of a level may write over their operands, and so come after all else that reads
  // those.
  std::map<std::tuple<Id, bool, std::uint32_t>, std::vector<Id>> steps;
  for (Id id = 0; id < program.size(); ++id) {
    const Operation& op = program[id].op;
    if (is_given(program, id) || (op.is<prim::Loop>() && runs_by_element(op))) continue;
    levels.each_operand(id, [&](Id from, Id) {
      if (levels.of(from) != levels.of(id)) sweeps.stored[from] = true;
    });
    const Id walked = op.role() == Role::Reduction ? program.operand(id, 0) : id;
    steps[{levels.of(id), sweeps.patches[id] || is_replayed_loop(op), program[walked].shape}].push_back(id);
  }
  for (auto& [key, ids] : steps) sweeps.list.push_back({std::get<2>(key), std::move(ids)});
  return sweeps;
}

}  // namespace steep::detail::interp
