// Works out how long each temporary lives, and which results can be written over an operand.
//
//     %3 = add %1 %2, output               may have the memory of %1, if no later step reads %1 ...
//     %4 = multiply %3 (wrap %2), output   ... but not that of %2, whose elements other work items still read
#include "jit/emit/outline.hpp"

#include <algorithm>
#include <set>

#include "core/ir/loops.hpp"

namespace steep::detail::jit {
namespace {

Step step_of(const Program& program, const Stage& stage) {
  Step step;
  step.whole = stage.whole;
  step.writer = stage.writer;
  step.domain = stage.domain;
  if (stage.writer != kNone) step.results.push_back(stage.writer);
  for (const auto* list : {&stage.stores, &stage.reductions, &stage.epilogue})
    step.results.insert(step.results.end(), list->begin(), list->end());
  if (stage.whole == kNone) return step;
  // An instruction with a body has no memory of its own.
  const Id first = program[stage.whole].has_body() ? stage.whole + 1 : stage.whole;
  for (Id id = first; id < end_of_results(program, stage.whole); ++id) step.results.push_back(id);
  return step;
}

void find_last_reads(const Program& program, const Fusion& fusion, std::vector<Step>& steps) {
  std::set<Id> needed_later(program.outputs.begin(), program.outputs.end());
  for (std::size_t number = steps.size(); number-- > 0;) {
    Step& step = steps[number];
    const auto note = [&](Id id) {
      if (needed_later.insert(id).second) step.last_reads.push_back(id);
    };
    std::ranges::for_each(step.results, note);
    std::ranges::for_each(fusion.stages[number].arrays, note);
  }
}

/// `sharing` are the stages of the step's kernel, up to its own.
void find_overwrites(const Program& program, std::span<const Stage> sharing, Step& step) {
  const Stage& stage = sharing.back();
  if (stage.changes_base(program)) {
    const Id base = program.operand(stage.writer, 0);
    step.overwrites.emplace_back(stage.writer, base);
    step.must_copy = std::ranges::count(program.operands(stage.writer), base) > 1;
  }
  std::vector<Id> spare = spare_operands(program, stage);
  std::erase_if(spare, [&](Id id) {
    return std::ranges::count(step.last_reads, id) == 0 ||
           std::ranges::any_of(sharing, [&](const Stage& each) { return each.elsewhere.contains(id); });
  });
  for (const Id result : stage.stores) {
    const auto operand = std::ranges::find(spare, program[result].op.type, [&](Id id) { return program[id].op.type; });
    if (operand == spare.end()) continue;
    step.overwrites.emplace_back(result, *operand);
    spare.erase(operand);
  }
}

}  // namespace

std::vector<Id> spare_operands(const Program& program, const Stage& stage) {
  // A work item with no element of its own may run a loop on another's.
  if (stage.has_loop || !stage.reductions.empty()) return {};
  std::vector<Id> spare = stage.streams;
  std::erase_if(spare, [&](Id id) {
    const Operation& op = program[id].op;
    return (op.is<prim::Input>() && !op.as<prim::Input>().expires) || stage.elsewhere.contains(id);
  });
  return spare;
}

std::vector<Step> outline_steps(const Program& program, const Fusion& fusion) {
  std::vector<Step> steps;
  steps.reserve(fusion.stages.size());
  for (const Stage& stage : fusion.stages) {
    const Id part = stage.continues_rows ? steps.back().part + 1 : 0;
    steps.push_back(step_of(program, stage));
    steps.back().part = part;
    for (Step& each : std::span(steps).last(part + 1)) each.parts = part + 1;
  }
  find_last_reads(program, fusion, steps);
  for (std::size_t number = 0; number < steps.size(); ++number) {
    const Id part = steps[number].part;
    find_overwrites(program, std::span(fusion.stages).subspan(number - part, part + 1), steps[number]);
  }
  return steps;
}

}  // namespace steep::detail::jit
