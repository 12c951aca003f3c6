// Stages share one launch if each is about as short as a launch would be: those of a loop, or several in a row.
#include <algorithm>
#include <numeric>
#include <set>

#include "jit/plan/choice.hpp"
#include "jit/plan/hints.hpp"

namespace steep::detail::jit {
namespace {

// What a compute unit gets through in the time of a launch: a few microseconds on a GPU, and some more on a CPU.
constexpr double kWorkOfLaunchOnGpu = 1 << 17, kWorkOfLaunchOnCpu = 1 << 20;

/// Whether a stage can run between two barriers, whatever its size. `first` is the first stage of its kernel.
bool suits_launch(const Nest& nest, Id number, Id first, std::size_t carries) {
  const Stage& stage = nest.fusion.stages[number];
  if (stage.whole != kNone) return nest.program[stage.whole].op.is<prim::Blank>();
  if (stage.tiled != kNone) return false;
  if (!stage.changes_base(nest.program)) return true;
  // Only the host copies the base of a write, before the launch.
  const Id base = nest.program.operand(stage.writer, 0);
  const Operation& op = nest.program[base].op;
  if (op.is<prim::Parameter>()) return op.as<prim::Parameter>().position < carries && nest.consumes(number, base);
  return op.is<prim::Input>() || nest.fusion.stage_of[base] < first || nest.consumes(number, base);
}

double work_of_launch(const Target& target) {
  const auto units = static_cast<double>(target.compute_units);
  // On a CPU one core does it all, and loses what the others would have done.
  if (!target.gpu) return kWorkOfLaunchOnCpu * units / std::max(units - 1, 0.5);
  return kWorkOfLaunchOnGpu * (target.lets_groups_meet() ? units : 1);
}

class LaunchChooser : Choice {
 public:
  explicit LaunchChooser(const Choice& choice) : Choice(choice), nest_(survey.nest), stages_(nest_.fusion.stages) {}

  std::optional<Merge> choose_loop(Id number) const {
    const Id loop = stages_[number].whole;
    if (!allows(LoopWay::InOneLaunch)) return say(loop, "another way than one launch is forced");
    if (!target.can_merge_launches) return say(loop, "the driver cannot run it in one launch");
    const auto found = survey.bodies.find(loop);
    if (found == survey.bodies.end()) return say(loop, "one launch cannot do all that its body does");
    const Nest& nest = *found->second;
    const Trace body = trace.body(loop);
    double work = 0;
    for (Id stage = 0; stage < nest.fusion.stages.size(); ++stage) {
      if (has_long_scan(nest, body, stage)) return say(loop, "its scan is too long for one launch");
      work += nest.work_of(stage, body);
    }
    if (!is_forced() && work > work_of_launch(target) * static_cast<double>(nest.fusion.stages.size()))
      return say(loop, "its stages each take longer than a launch");
    say(loop, "{}", is_forced() ? "that way is forced" : "its stages are short");

    Merge merge{.way = LoopWay::InOneLaunch, .stages = {number}, .loop = loop};
    merge.has_several_groups = target.lets_groups_meet();
    for (const Id start : small_offsets(body))
      merge.known.numbers.emplace(nest.program.value_binding(start), body.bindings.values[start]);
    return merge;
  }

  void choose_stages(Id begin, Id end, Merges& merges) const {
    if (end - begin < 2 || !allows(LoopWay::InOneLaunch) || !target.can_merge_launches) return;
    // The pieces of a long trace have many stages in common, each of which is built only once if it stands alone.
    if (trace.program.is_excerpt && !trace.program.repeats && !is_forced()) return;
    // Such a kernel runs only once, with nothing of it in the caches, and so gains less than a loop.
    const double most_work = work_of_launch(target) / 4;
    while (begin < end) {
      std::set<Id> arrays;
      bool saves = false;
      Id stop = begin;
      for (; stop < end && stop - begin < kMostMergedStages; ++stop) {
        arrays.insert(stages_[stop].arrays.begin(), stages_[stop].arrays.end());
        const bool is_small = is_forced() || nest_.work_of(stop, trace) <= most_work;
        if (!suits_launch(nest_, stop, begin, 0) || has_long_scan(nest_, trace, stop) || !is_small ||
            arrays.size() > kMostMergedArrays)
          break;
        saves |= stop > begin && !shares_launch(stop);
      }
      if (saves) {
        Merge& merge = merges.emplace_back(Merge{LoopWay::InOneLaunch, std::vector<Id>(stop - begin)});
        std::iota(merge.stages.begin(), merge.stages.end(), begin);
        merge.has_several_groups = target.lets_groups_meet();
      }
      begin = std::max(stop, begin + 1);
    }
  }

 private:
  /// Whether a stage has no launch of its own anyway.
  bool shares_launch(Id number) const {
    const Stage &stage = stages_[number], &before = stages_[number - 1];
    if (stage.whole != kNone || before.whole != kNone || stage.continues_rows) return true;
    const bool can_have_tail = !before.reductions.empty() && nest_.program.axes(before.reductions[0]) == 0;
    return target.has_device_fence && can_have_tail && stage.reductions.empty() &&
           trace.shape(stage.domain).size() <= kLongestTail;
  }

  const Nest& nest_;
  const std::vector<Stage>& stages_;
};

}  // namespace

bool can_run_in_one_launch(const Nest& body, const LoopView& loop) {
  const auto count = static_cast<Id>(body.fusion.stages.size());
  const auto is_stored = [](Id stage) { return stage != kNone; };
  const auto stored = static_cast<std::size_t>(std::ranges::count_if(body.fusion.stage_of, is_stored));
  for (Id number = 0; number < count; ++number) {
    if (!suits_launch(body, number, 0, loop.firsts.size())) return false;
  }
  const bool has_stage_for_test = body.test == kNone || body.stages_of_test() > 0;
  return has_stage_for_test && count <= kMostMergedStages && stored + loop.arrays.size() <= kMostMergedArrays;
}

double seconds_for_pass(const Nest& nest, const Trace& body, const Target& target) {
  const double launch = target.gpu ? 4e-6 : 3e-5, barrier = target.gpu ? 2e-6 : 1e-7;
  double seconds = barrier;
  for (Id stage = 0; stage < nest.fusion.stages.size(); ++stage)
    seconds += barrier + launch * nest.work_of(stage, body) / work_of_launch(target);
  return seconds;
}

std::optional<Merge> merge_in_one_launch(const Choice& choice, Id stage) {
  return LaunchChooser(choice).choose_loop(stage);
}

void merge_small_stages(const Choice& choice, Id begin, Id end, Merges& merges) {
  LaunchChooser(choice).choose_stages(begin, end, merges);
}

}  // namespace steep::detail::jit
