// A loop runs in a work item if that keeps the device busy, or if its stages are too short to share out anyway. It
// takes along the stages before and after it, so that its state never reaches memory. Failing that, it runs in one
// launch if its stages are about as short as a launch. Any other loop is replayed.
#include "jit/plan/ways.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "jit/plan/hints.hpp"
#include "jit/plan/split.hpp"

namespace steep::detail::jit {
namespace {

// What one work item gets through while the device would start another stage.
constexpr double kWorkOfShortSweep = 400;
// Beyond this, a work item's arrays leave its cache, and a stage is better shared out.
constexpr double kWorkOfLongSweep = 1 << 15;
// What a compute unit gets through in the time of a launch: a few microseconds on a GPU, and some more on a CPU.
constexpr double kWorkOfLaunchOnGpu = 1 << 17, kWorkOfLaunchOnCpu = 1 << 20;
// Compilers take more than linear time for one function.
constexpr std::size_t kMostStages = 32;
constexpr unsigned kLargestBody = 4 * kPieceWeight;
// The frame needs some arguments too.
constexpr std::size_t kMostArrays = kMostBufferArguments - 4;

std::string names_of(AxisSet axes) {
  std::vector<std::string_view> names;
  for (const Axis axis : kAxes) {
    if (has(axes, axis)) names.push_back(name_of(axis));
  }
  return fmt::format("{}", fmt::join(names, " and "));
}

/// Whether a stage can run between two barriers, whatever its size. `first` is the first stage of its kernel.
bool suits_launch(const Nest& nest, Id number, Id first, std::size_t carries) {
  const Stage& stage = nest.fusion.stages[number];
  if (stage.whole != kNone) return nest.program[stage.whole].op.is<prim::Blank>();
  if (stage.writer == kNone || nest.program[stage.writer].op.is<prim::Scan>()) return true;
  // Only the host copies the base of a write, before the launch.
  const Id base = nest.program.operand(stage.writer, 0);
  const Operation& op = nest.program[base].op;
  if (op.is<prim::Parameter>()) return op.as<prim::Parameter>().position < carries && nest.consumes(number, base);
  return op.is<prim::Input>() || nest.fusion.stage_of[base] < first || nest.consumes(number, base);
}

double work_of(const Nest& nest, const Trace& trace, Id number) {
  const Stage& stage = nest.fusion.stages[number];
  if (stage.whole != kNone) return 0;
  const Id last = trace.program.size() - 1;
  // A copy that only the nest has is as large as its operand.
  const Id domain = stage.domain > last ? nest.program.operand(stage.domain, 0) : stage.domain;
  return nest.costs[number].in_all(trace, domain);
}

bool has_long_scan(const Nest& nest, const Trace& trace, Id number) {
  const Id writer = nest.fusion.stages[number].writer;
  return writer != kNone && nest.program[writer].op.is<prim::Scan>() &&
         trace.shape(writer)[nest.program[writer].op.as<prim::Scan>().axis] > kLongestLine;
}

double work_of_launch(const Target& target) {
  const auto units = static_cast<double>(target.compute_units);
  // On a CPU one core does it all, and loses what the others would have done.
  if (!target.gpu) return kWorkOfLaunchOnCpu * units / std::max(units - 1, 0.5);
  return kWorkOfLaunchOnGpu * (target.lets_groups_meet() ? units : 1);
}

class Chooser {
 public:
  Chooser(const Survey& survey, const Trace& trace, const Target& target, Reasons* reasons)
      : survey_(survey),
        nest_(survey.nest),
        stages_(nest_.fusion.stages),
        trace_(trace),
        target_(target),
        reasons_(reasons) {}

  Merges choose() && {
    Id done = 0;
    for (Id number = 0; number < stages_.size(); ++number) {
      const Id loop = stages_[number].whole;
      if (number < done || loop == kNone || !is_replayed_loop(trace_.program[loop].op)) continue;
      std::optional<Merge> merge = in_work_item(number, done);
      if (!merge) merge = in_one_launch(number);
      if (!merge) continue;
      merge_small_stages(done, merge->stages.front());
      done = merge->stages.back() + 1;
      merges_.push_back(std::move(*merge));
    }
    merge_small_stages(done, static_cast<Id>(stages_.size()));
    return std::move(merges_);
  }

 private:
  bool allows(LoopWay way) const { return target_.loops.way.value_or(way) == way; }
  bool is_forced() const { return target_.loops.way.has_value(); }

  template <class... Arguments>
  std::nullopt_t say(Id loop, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (reasons_ == nullptr) return std::nullopt;
    std::string& text = (*reasons_)[loop];
    text += (text.empty() ? "" : ", and ") + fmt::format(format, std::forward<Arguments>(arguments)...);
    return std::nullopt;
  }

  // In a work item.

  std::optional<Independence> independence_of(std::span<const Id> members, const Shape& grid) const {
    std::optional<Independence> found =
        find_independence(trace_, nest_, members, grid, target_.gpu, target_.vector_width());
    if (!found || (found->reduces_paths && !target_.can_merge_launches)) return {};
    std::set<Id> outside;
    for (const Id number : members) {
      for (const Id id : stages_[number].arrays) {
        const bool is_own = std::ranges::count(members, nest_.fusion.stage_of[id]) != 0;
        if (!is_own || nest_.last_stage_of(id) > members.back()) outside.insert(id);
      }
    }
    return found->arrays + outside.size() <= kMostArrays ? found : std::nullopt;
  }

  /// The share of the device that so many work items keep busy.
  double busy_share(const Independence& found, const Shape& grid) const {
    const std::size_t row = found.axes == 0 ? 1 : grid[first_axis(found.axes)];
    const auto width = static_cast<std::size_t>(found.width), vectors = divide_up(row, width);
    const std::size_t in_series = found.reduces_paths && !target_.gpu ? order::kSteps : 1;
    const std::size_t items = divide_up(vectors, in_series) * (extent_of(grid, found.axes) / row);
    const std::size_t enough = target_.compute_units * (target_.gpu ? kLargestGroup : 1);
    const std::size_t lanes = vectors * (target_.gpu ? width : static_cast<std::size_t>(target_.vector_width()));
    return static_cast<double>(std::min(items, enough) * row) / static_cast<double>(enough * lanes);
  }

  std::optional<Merge> in_work_item(Id number, Id earliest) const {
    const Id loop = stages_[number].whole;
    if (!allows(LoopWay::InWorkItem)) return {};
    const Shape grid = grid_of(trace_, loop);
    std::vector<Id> members{number};
    std::optional<Independence> found = independence_of(members, grid);
    if (!found || code_size(trace_.program, loop) > kLargestBody)
      return say(loop, "one work item cannot do all that its body does");

    const double sweep = found->work / std::max(found->sweeps, 1.0), busy = busy_share(*found, grid);
    const std::size_t items = extent_of(grid, found->axes);
    // Only one launch comes to an end whatever the test does.
    if (!is_forced() && found->axes == 0 && trace_.program[loop].op.as<prim::Loop>().has_test())
      return say(loop, "no axis is independent");
    if (!is_forced() && (sweep > kWorkOfLongSweep || sweep * (1 - 2 * busy) > kWorkOfShortSweep)) {
      if (found->axes == 0) return say(loop, "no axis is independent");
      return say(loop, "its {} independent elements have too much work each", items);
    }
    if (is_forced() || 2 * busy >= 1) take_neighbours(members, earliest, reduced(grid, kAllAxes ^ found->axes), *found);
    for (const Id member : members) {
      const Id each = stages_[member].whole;
      if (each == kNone || !is_replayed_loop(trace_.program[each].op)) continue;
      if (found->axes == 0) say(each, "its stages are too short to share out");
      if (found->axes != 0) say(each, "its {} elements along the {} are independent", items, names_of(found->axes));
    }
    const bool is_whole =
        found->axes == 0 || grid[first_axis(found->axes)] % static_cast<std::size_t>(found->width) == 0;
    return Merge{LoopWay::InWorkItem, members,      loop,     std::move(found->known),
                 found->axes,         found->width, is_whole, found->reduces_paths};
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
    if (stage.whole != kNone || work_of(nest_, trace_, number) > 4 * kWorkOfShortSweep) return false;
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
      if (stage.writer != kNone && !trace_.program[stage.writer].op.is<prim::Scan>())
        written = trace_.program.operands(stage.writer).first(1);
      if (stage.whole != kNone && trace_.program[stage.whole].has_body())
        written = LoopView(trace_.program, stage.whole).firsts;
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
      if (members.size() == kMostStages) return false;
      if (stage.whole != kNone && is_replayed_loop(trace_.program[stage.whole].op)) {
        if (code_size(trace_.program, stage.whole) > kLargestBody) return false;
      } else if (work_of(nest_, trace_, number) > kWorkOfLongSweep * static_cast<double>(grid.size())) {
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
      if (!follows && (covers(number, found.axes) || is_short_and_common(number))) take(number);
    }
  }

  // In one launch.

  std::optional<Merge> in_one_launch(Id number) const {
    const Id loop = stages_[number].whole;
    if (!allows(LoopWay::InOneLaunch)) return say(loop, "another way than one launch is forced");
    if (!target_.can_merge_launches) return say(loop, "the driver cannot run it in one launch");
    const auto found = survey_.bodies.find(loop);
    if (found == survey_.bodies.end()) return say(loop, "one launch cannot do all that its body does");
    const Nest& nest = *found->second;
    const Trace body = trace_.body(loop);
    double work = 0;
    for (Id stage = 0; stage < nest.fusion.stages.size(); ++stage) {
      if (has_long_scan(nest, body, stage)) return say(loop, "its cumsum is too long for one launch");
      work += work_of(nest, body, stage);
    }
    if (!is_forced() && work > work_of_launch(target_) * static_cast<double>(nest.fusion.stages.size()))
      return say(loop, "its stages each take longer than a launch");
    say(loop, "{}", is_forced() ? "that way is forced" : "its stages are short");

    Merge merge{.way = LoopWay::InOneLaunch, .stages = {number}, .loop = loop};
    merge.has_several_groups = target_.lets_groups_meet();
    for (const Id start : small_offsets(body))
      merge.known.numbers.emplace(nest.program.value_binding(start), body.bindings.values[start]);
    return merge;
  }

  /// Whether a stage has no launch of its own anyway.
  bool shares_launch(Id number) const {
    const Stage &stage = stages_[number], &before = stages_[number - 1];
    if (stage.whole != kNone || before.whole != kNone || stage.continues_rows) return true;
    const bool can_have_tail = !before.reductions.empty() && nest_.program.axes(before.reductions[0]) == 0;
    return target_.has_device_fence && can_have_tail && stage.reductions.empty() &&
           trace_.shape(stage.domain).size() <= kLongestTail;
  }

  void merge_small_stages(Id begin, Id end) {
    if (end - begin < 2 || !allows(LoopWay::InOneLaunch) || !target_.can_merge_launches) return;
    // The pieces of a long trace have many stages in common, each of which is built only once if it stands alone.
    if (trace_.program.is_excerpt && !trace_.program.repeats && !is_forced()) return;
    // Such a kernel runs only once, with nothing of it in the caches, and so gains less than a loop.
    const double most_work = work_of_launch(target_) / 4;
    while (begin < end) {
      std::set<Id> arrays;
      bool saves = false;
      Id stop = begin;
      for (; stop < end && stop - begin < kMostStages; ++stop) {
        arrays.insert(stages_[stop].arrays.begin(), stages_[stop].arrays.end());
        const bool is_small = is_forced() || work_of(nest_, trace_, stop) <= most_work;
        if (!suits_launch(nest_, stop, begin, 0) || has_long_scan(nest_, trace_, stop) || !is_small ||
            arrays.size() > kMostArrays)
          break;
        saves |= stop > begin && !shares_launch(stop);
      }
      if (saves) {
        Merge& merge = merges_.emplace_back(Merge{LoopWay::InOneLaunch, std::vector<Id>(stop - begin)});
        std::iota(merge.stages.begin(), merge.stages.end(), begin);
        merge.has_several_groups = target_.lets_groups_meet();
      }
      begin = std::max(stop, begin + 1);
    }
  }

  const Survey& survey_;
  const Nest& nest_;
  const std::vector<Stage>& stages_;
  const Trace& trace_;
  const Target& target_;
  Reasons* reasons_;
  Merges merges_;
};

bool can_run_in_launch(const Nest& body, const LoopView& loop) {
  const auto count = static_cast<Id>(body.fusion.stages.size());
  const auto is_stored = [](Id stage) { return stage != kNone; };
  const auto stored = static_cast<std::size_t>(std::ranges::count_if(body.fusion.stage_of, is_stored));
  for (Id number = 0; number < count; ++number) {
    if (!suits_launch(body, number, 0, loop.firsts.size())) return false;
  }
  const bool has_stage_for_test = body.test == kNone || body.stages_of_test() > 0;
  return has_stage_for_test && count <= kMostStages && stored + loop.arrays.size() <= kMostArrays;
}

}  // namespace

std::optional<Survey> Survey::of(const Program& program) {
  std::optional<Fusion> fusion = fuse(program);
  if (!fusion) return {};
  Survey survey{{program, std::move(*fusion)}};
  for (Id id = 0; id < program.size() && !program.bodies.empty(); ++id) {
    if (!is_replayed_loop(program[id].op) || code_size(program, id) > kLargestBody) continue;
    std::shared_ptr<const Nest> body = survey.nest.body_in_launch(id);
    if (body && can_run_in_launch(*body, LoopView(program, id))) survey.bodies.emplace(id, std::move(body));
  }
  return survey;
}

Merges choose_merges(const Survey& survey, const Trace& trace, const Target& target, Reasons* reasons) {
  return Chooser(survey, trace, target, reasons).choose();
}

LoopWay way_of(const Survey& survey, const Merges& merges, Id loop) {
  for (const Merge& merge : merges) {
    if (std::ranges::count(merge.stages, survey.nest.fusion.stage_of[loop]) != 0) return merge.way;
  }
  return LoopWay::Replayed;
}

Fusion with_merges_together(Fusion fusion, Merges& merges) {
  std::vector<Id> order(fusion.stages.size());
  std::iota(order.begin(), order.end(), Id{0});
  for (Merge& merge : merges) {
    const Id first = merge.stages.front(), end = merge.stages.back() + 1;
    const auto is_other = [&](Id number) { return std::ranges::count(merge.stages, number) == 0; };
    std::stable_partition(order.begin() + first, order.begin() + end, is_other);
    std::iota(merge.stages.begin(), merge.stages.end(), end - static_cast<Id>(merge.stages.size()));
    for (Id number = first; number <= end && number < order.size(); ++number)
      fusion.stages[number].continues_rows = false;
  }
  return reordered(std::move(fusion), order);
}

Shape grid_of(const Trace& trace, Id loop) {
  Shape grid;
  for (const Id first : LoopView(trace.program, loop).firsts) {
    for (const Axis axis : kAxes) grid[axis] = std::max(grid[axis], trace.shape(first)[axis]);
  }
  return grid;
}

double seconds_for_pass(const Nest& nest, const Trace& body, const Target& target) {
  const double launch = target.gpu ? 4e-6 : 3e-5, barrier = target.gpu ? 2e-6 : 1e-7;
  double seconds = barrier;
  for (Id stage = 0; stage < nest.fusion.stages.size(); ++stage)
    seconds += barrier + launch * work_of(nest, body, stage) / work_of_launch(target);
  return seconds;
}

}  // namespace steep::detail::jit
