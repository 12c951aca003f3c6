// Offers each replayed loop to a work item, and then to one launch. What lies between the loops may share launches too.
#include "jit/plan/ways.hpp"

#include <algorithm>
#include <numeric>

#include "core/ir/cost.hpp"
#include "jit/plan/choice.hpp"

namespace steep::detail::jit {

std::optional<Survey> Survey::of(const Program& program) {
  std::optional<Fusion> fusion = fuse(program);
  if (!fusion) return {};
  Survey survey{{program, std::move(*fusion)}};
  for (Id id = 0; id < program.size() && !program.bodies.empty(); ++id) {
    if (!is_replayed_loop(program[id].op) || code_size(program, id) > kLargestMergedBody) continue;
    std::shared_ptr<const Nest> body = survey.nest.body_in_launch(id);
    if (body && can_run_in_one_launch(*body, LoopView(program, id))) survey.bodies.emplace(id, std::move(body));
  }
  return survey;
}

Merges choose_merges(const Survey& survey, const Trace& trace, const Target& target, Reasons* reasons) {
  const Choice choice{survey, trace, target, reasons};
  const std::vector<Stage>& stages = survey.nest.fusion.stages;
  Merges merges;
  Id done = 0;
  for (Id number = 0; number < stages.size(); ++number) {
    const Id loop = stages[number].whole;
    if (number < done || loop == kNone || !is_replayed_loop(trace.program[loop].op)) continue;
    std::optional<Merge> merge = merge_in_work_item(choice, number, done);
    if (!merge) merge = merge_in_one_launch(choice, number);
    if (!merge) continue;
    merge_small_stages(choice, done, merge->stages.front(), merges);
    done = merge->stages.back() + 1;
    merges.push_back(std::move(*merge));
  }
  merge_small_stages(choice, done, static_cast<Id>(stages.size()), merges);
  return merges;
}

bool has_long_scan(const Nest& nest, const Trace& trace, Id stage) {
  const Id writer = nest.fusion.stages[stage].writer;
  return writer != kNone && nest.program[writer].op.is<prim::Scan>() &&
         trace.shape(writer)[nest.program[writer].op.as<prim::Scan>().axis] > kLongestLine;
}

Ways choose_ways(const Survey& survey, const Trace& trace, const Target& target) {
  Ways ways{choose_merges(survey, trace, target)};
  const std::vector<Stage>& stages = survey.nest.fusion.stages;
  for (Id number = 0; target.lets_scans_look_back() && number < stages.size(); ++number) {
    if (has_long_scan(survey.nest, trace, number)) ways.long_scans.push_back(stages[number].writer);
  }
  return ways;
}

void Ways::keep_common(const Ways& other) {
  std::erase_if(merges, [&](const Merge& merge) { return std::ranges::count(other.merges, merge) == 0; });
  std::erase_if(long_scans, [&](Id scan) { return std::ranges::count(other.long_scans, scan) == 0; });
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

}  // namespace steep::detail::jit
