// A loop runs in a work item if that keeps the device busy, or if its stages are too short to share out anyway. It
// takes along the stages before and after it, so that its state never reaches memory.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/ir/cost.hpp"
#include "jit/plan/choice.hpp"

namespace steep::detail::jit {
namespace {

// What one work item gets through while the device would start another stage.
constexpr double kWorkOfShortSweep = 400;
// Beyond this, a work item's arrays leave its cache, and a stage is better shared out.
constexpr double kWorkOfLongSweep = 1 << 15;

std::string names_of(AxisSet axes) {
  std::vector<std::string_view> names;
  for (const Axis axis : kAxes) {
    if (has(axes, axis)) names.push_back(name_of(axis));
  }
  return fmt::format("{}", fmt::join(names, " and "));
}

class WorkItemChooser : Choice {
 public:
  explicit WorkItemChooser(const Choice& choice) : Choice(choice), nest_(survey.nest), stages_(nest_.fusion.stages) {}

  std::optional<Merge> choose(Id number, Id earliest) const {
    const Id loop = stages_[number].whole;
    if (!allows(LoopWay::InWorkItem)) return {};
    const Shape grid = grid_of(trace, loop);
    std::vector<Id> members{number};
    std::optional<Independence> found = independence_of(members, grid);
    if (!found || code_size(trace.program, loop) > kLargestMergedBody)
      return say(loop, "one work item cannot do all that its body does");

    const double sweep = found->work / std::max(found->sweeps, 1.0), busy = busy_share(*found, grid);
    const std::size_t items = extent_of(grid, found->axes);
    // Only one launch comes to an end whatever the test does.
    if (!is_forced() && found->axes == 0 && trace.program[loop].op.as<prim::Loop>().has_test())
      return say(loop, "no axis is independent");
    if (!is_forced() && (sweep > kWorkOfLongSweep || sweep * (1 - 2 * busy) > kWorkOfShortSweep)) {
      if (found->axes == 0) return say(loop, "no axis is independent");
      return say(loop, "its {} independent elements have too much work each", items);
    }
    if (is_forced() || 2 * busy >= 1) take_neighbours(members, earliest, reduced(grid, kAllAxes ^ found->axes), *found);
    for (const Id member : members) {
      const Id each = stages_[member].whole;
      if (each == kNone || !is_replayed_loop(trace.program[each].op)) continue;
      if (found->axes == 0) say(each, "its stages are too short to share out");
      if (found->axes != 0) say(each, "its {} elements along the {} are independent", items, names_of(found->axes));
    }
    const bool is_whole =
        found->axes == 0 || grid[first_axis(found->axes)] % static_cast<std::size_t>(found->width) == 0;
    return Merge{LoopWay::InWorkItem, members,      loop,     std::move(found->known),
                 found->axes,         found->width, is_whole, found->reduces_paths};
  }

 private:
  std::optional<Independence> independence_of(std::span<const Id> members, const Shape& grid) const {
    std::optional<Independence> found =
        find_independence(trace, nest_, members, grid, target.gpu, target.vector_width());
    if (!found || (found->reduces_paths && !target.can_merge_launches)) return {};
    std::set<Id> outside;
    for (const Id number : members) {
      for (const Id id : stages_[number].arrays) {
        const bool is_own = std::ranges::count(members, nest_.fusion.stage_of[id]) != 0;
        if (!is_own || nest_.last_stage_of(id) > members.back()) outside.insert(id);
      }
    }
    return found->arrays + outside.size() <= kMostMergedArrays ? found : std::nullopt;
  }

  /// The share of the device that so many work items keep busy.
  double busy_share(const Independence& found, const Shape& grid) const {
    const std::size_t row = found.axes == 0 ? 1 : grid[first_axis(found.axes)];
    const auto width = static_cast<std::size_t>(found.width), vectors = divide_up(row, width);
    const std::size_t in_series = found.reduces_paths && !target.gpu ? order::kSteps : 1;
    const std::size_t items = divide_up(vectors, in_series) * (extent_of(grid, found.axes) / row);
    const std::size_t enough = target.compute_units * (target.gpu ? kLargestGroup : 1);
    const std::size_t lanes = vectors * (target.gpu ? width : static_cast<std::size_t>(target.vector_width()));
    return static_cast<double>(std::min(items, enough) * row) / static_cast<double>(enough * lanes);
  }

  bool reads(Id reader, Id number) const {
    return std::ranges::any_of(stages_[reader].arrays, [&](Id id) { return nest_.fusion.stage_of[id] == number; });
  }

  /// Whether a stage has work of its own for each work item.
  bool covers(Id number, AxisSet axes) const {
    const Stage& stage = stages_[number];
    const auto has_all = [&](Id id) { return (axes & ~nest_.program.axes(id)) == 0; };
    return stage.whole == kNone ? has_all(stage.domain) : std::ranges::any_of(stage.arrays, has_all);
  }

  /// Whether each work item can spare a stage its launch by doing all of it. A loop would look its results up by the
  /// pass, which only memory allows.
  bool is_short_and_common(Id number) const {
    const Stage& stage = stages_[number];
    if (stage.whole != kNone || nest_.work_of(number, trace) > 4 * kWorkOfShortSweep) return false;
    for (Id later = number + 1; later < stages_.size() && nest_.program.axes(stage.domain) != 0; ++later) {
      if (stages_[later].whole != kNone && reads(later, number)) return false;
    }
    return true;
  }

  /// Whether a stage writes to an array from outside, which other work items may still be reading for an earlier one.
  bool would_copy(std::span<const Id> members) const {
    std::set<Id> read;
    for (const Id number : members) {
      const Stage& stage = stages_[number];
      std::span<const Id> written;
      if (stage.changes_base(trace.program)) written = trace.program.operands(stage.writer).first(1);
      if (stage.whole != kNone && trace.program[stage.whole].has_body())
        written = LoopView(trace.program, stage.whole).firsts;
      if (std::ranges::any_of(written, [&](Id id) { return read.contains(id); })) return true;
      for (const Id id : stage.arrays) {
        if (std::ranges::count(members, nest_.fusion.stage_of[id]) == 0) read.insert(id);
      }
    }
    return false;
  }

  void take_neighbours(std::vector<Id>& members, Id earliest, const Shape& grid, Independence& found) const {
    const auto take = [&](Id number) {
      const Stage& stage = stages_[number];
      if (members.size() == kMostMergedStages) return false;
      if (stage.whole != kNone && is_replayed_loop(trace.program[stage.whole].op)) {
        if (code_size(trace.program, stage.whole) > kLargestMergedBody) return false;
      } else if (nest_.work_of(number, trace) > kWorkOfLongSweep * static_cast<double>(grid.size())) {
        return false;
      }
      std::vector<Id> more = members;
      more.insert(std::ranges::upper_bound(more, number), number);
      if (would_copy(more)) return false;
      std::optional<Independence> still = independence_of(more, grid);
      if (!still || still->axes != found.axes) return false;
      members = std::move(more);
      found = std::move(*still);
      return true;
    };
    const Id loop = members[0];
    for (Id number = loop; number-- > earliest;) {
      bool feeds = false, feeds_others = false;
      for (Id later = number + 1; later <= loop; ++later)
        (std::ranges::count(members, later) != 0 ? feeds : feeds_others) |= reads(later, number);
      if (feeds && !feeds_others && (covers(number, found.axes) || is_short_and_common(number))) take(number);
    }
    for (Id number = loop + 1; number < stages_.size(); ++number) {
      const bool follows = std::ranges::any_of(members, [&](Id member) { return reads(number, member); });
      if (follows && !take(number)) break;
      if (follows || ((covers(number, found.axes) || is_short_and_common(number)) && take(number))) continue;
      // A loop that stays outside gets a choice of its own.
      if (stages_[number].whole != kNone && is_replayed_loop(trace.program[stages_[number].whole].op)) break;
    }
  }

  const Nest& nest_;
  const std::vector<Stage>& stages_;
};

}  // namespace

Shape grid_of(const Trace& trace, Id loop) {
  Shape grid;
  for (const Id first : LoopView(trace.program, loop).firsts) {
    for (const Axis axis : kAxes) grid[axis] = std::max(grid[axis], trace.shape(first)[axis]);
  }
  return grid;
}

std::optional<Merge> merge_in_work_item(const Choice& choice, Id stage, Id earliest) {
  return WorkItemChooser(choice).choose(stage, earliest);
}

}  // namespace steep::detail::jit
