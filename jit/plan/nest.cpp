// Finds what each stage needs and costs, and fuses the bodies of loops.
#include "jit/plan/nest.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/ir/builder.hpp"
#include "core/ir/cost.hpp"

namespace steep::detail::jit {
namespace {

/// Adds whether a mask holds anywhere. kNone if the Program has no shape for a single number.
Id append_any(Program& program, Id mask) {
  const auto single = std::ranges::find(program.shape_axes, AxisSet{0});
  if (single == program.shape_axes.end()) return kNone;
  program.code.push_back({{prim::Reduce{Reducer::Max, kAllAxes}, Type::Bool},
                          static_cast<std::uint32_t>(single - program.shape_axes.begin()),
                          static_cast<std::uint32_t>(program.all_operands.size()),
                          1});
  program.all_operands.push_back(mask);
  return program.size() - 1;
}

/// Moves each stage down to the first that needs it, if that has the same shape. A work item then runs both in one
/// sweep.
Fusion with_sweeps_together(const Program& program, Fusion fusion, Id first) {
  std::vector<Id> order(fusion.stages.size());
  std::iota(order.begin(), order.end(), Id{0});
  const auto is_sweep = [&](Id number) {
    const Stage& stage = fusion.stages[number];
    return stage.whole == kNone && !stage.changes_base(program);
  };
  for (std::size_t place = order.size(); place-- > first;) {
    const auto own = order.begin() + static_cast<std::ptrdiff_t>(place);
    const auto must_follow = [&](Id number) {
      const auto is_own = [&](Id id) { return fusion.stage_of[id] == *own; };
      return !is_sweep(number) || std::ranges::any_of(fusion.stages[number].arrays, is_own);
    };
    const auto next = std::find_if(own + 1, order.end(), must_follow);
    if (next != order.end() && is_sweep(*own) && is_sweep(*next) &&
        program[fusion.stages[*own].domain].shape == program[fusion.stages[*next].domain].shape)
      std::rotate(own, own + 1, next);
  }
  return reordered(std::move(fusion), order);
}

}  // namespace

std::size_t StageCost::for_each_element(const Bindings& bindings) const {
  std::size_t cost = each;
  for (const auto& [passes, of_pass] : counted_loops)
    cost = cost - kAssumedPasses * of_pass + bindings.values[passes] * of_pass;
  return cost;
}

double StageCost::in_all(const Trace& trace, Id domain) const {
  double work = static_cast<double>(trace.shape(domain).size()) * static_cast<double>(for_each_element(trace.bindings));
  for (const Id id : products) {
    const InstructionView at{trace, id};
    const double times = visit(at.op(), [&](const auto& primitive) { return primitive.work(at); });
    work += cost_of(at.op()) * (times - std::min(at.size(), static_cast<double>(trace.shape(domain).size())));
  }
  return work;
}

Nest::Nest(const Program& whole, Fusion stages, std::vector<std::uint32_t> path, Id test_of_loop)
    : program(whole, std::move(path)), fusion(std::move(stages)), test(test_of_loop) {
  survey_stages();
}

Nest Nest::in_order(Fusion stages) const {
  Nest other = *this;
  other.fusion = std::move(stages);
  other.survey_stages();
  return other;
}

void Nest::survey_stages() {
  costs.clear();
  last_stages_.assign(fusion.stage_of.size(), 0);
  for (Id number = 0; number < fusion.stages.size(); ++number) {
    const Stage& stage = fusion.stages[number];
    costs.push_back(stage.whole == kNone ? cost_of_stage(number) : StageCost{});
    for (const Id id : stage.arrays) last_stages_[id] = number;
  }
  for (Id id = 0; id < last_stages_.size(); ++id) {
    if (program[id].op.is<prim::Parameter>()) last_stages_[id] = std::max(last_stages_[id], stages_of_test());
  }
  for (const Id output : program.outputs) last_stages_[output] = kNone;
}

std::vector<bool> Nest::needed_by(Id number) const {
  const Stage& stage = fusion.stages[number];
  std::vector<bool> needed(fusion.stage_of.size());
  for (const Id id : stage.stores) needed[id] = true;
  if (stage.tiled != kNone) needed[stage.tiled] = true;
  for (const Id id : stage.reductions) needed[program.operand(id, 0)] = true;
  if (stage.writer != kNone) needed[stage.domain] = needed[program.operands(stage.writer).back()] = true;
  for (auto id = static_cast<Id>(needed.size()); id-- > 0;) {
    if (!needed[id] || fusion.loads(program, number, id) || program[id].op.is<prim::Result>()) continue;
    for (const Id operand : program.operands(id)) needed[operand] = true;
  }
  return needed;
}

double Nest::work_of(Id number, const Trace& trace) const {
  const Stage& stage = fusion.stages[number];
  if (stage.whole != kNone) return 0;
  // A copy that only the nest has is as large as its operand.
  return costs[number].in_all(trace,
                              stage.domain < trace.program.size() ? stage.domain : program.operand(stage.domain, 0));
}

bool Nest::draws(Id number) const {
  const std::vector<bool> needed = needed_by(number);
  for (Id id = 0; id < needed.size(); ++id) {
    if (needed[id] && program.axes(id) != 0 && !fusion.loads(program, number, id) && program[id].op.is<prim::Random>())
      return true;
  }
  return false;
}

bool Nest::consumes(Id number, Id operand) const {
  const Stage& stage = fusion.stages[number];
  return last_stages_[operand] == number &&
         std::ranges::count(program.operands(stage.whole != kNone ? stage.whole : stage.writer), operand) == 1;
}

StageCost Nest::cost_of_stage(Id number) const {
  const Stage& stage = fusion.stages[number];
  const std::vector<bool> needed = needed_by(number);
  StageCost cost{kStreamCost * stage.stores.size() + stage.reductions.size() + (stage.writer != kNone ? kLoadCost : 0)};
  std::set<Id> loops;
  for (auto id = static_cast<Id>(needed.size()); id-- > 0;) {
    if (!needed[id] || program.axes(id) == 0) continue;
    const Operation& op = program[id].op;
    if (fusion.loads(program, number, id)) {
      cost.each += kStreamCost;
    } else if (op.is<prim::Result>()) {
      loops.insert(program.operand(id, 0));
    } else {
      cost.each += cost_of(op);
      if (op.traits().nature == Nature::Loop) cost.products.push_back(id);
    }
  }
  for (const Id loop : loops) {
    const std::size_t of_pass = cost_of_pass(program.body(loop));
    cost.each += kAssumedPasses * of_pass;
    if (program[loop].op.as<prim::Loop>().has_test()) continue;
    const Id passes = program.operands(loop).back();
    if (program[passes].op.is<prim::Constant>()) cost.counted_loops.emplace_back(passes, of_pass);
  }
  return cost;
}

std::shared_ptr<const Nest> Nest::nested(Id loop, const Program& body, std::optional<AxisSet> independent) const {
  const Id mask = program[loop].op.as<prim::Loop>().has_test() ? body.outputs.back() : kNone;
  std::optional<Fusion> stages = fuse(body, {true, independent, mask});
  if (stages && independent) {
    const Id first = mask == kNone ? 0 : stages->stage_of[mask] + 1;
    stages = with_sweeps_together(body, std::move(*stages), first);
  }
  return stages ? std::make_shared<Nest>(body, std::move(*stages), program.path_to(loop), mask) : nullptr;
}

std::shared_ptr<const Nest> Nest::body_in_work_item(Id loop, AxisSet independent) const {
  return nested(loop, program.body(loop), independent);
}

std::shared_ptr<const Nest> Nest::body_in_launch(Id loop) const {
  const auto attributes = program[loop].op.as<prim::Loop>();
  // The new instructions bind nothing, and so the loop's own Bindings still serve.
  Trace body{program.body(loop), {}};
  std::set<Id> taken;
  for (Id& next : std::span(body.program.outputs).first(attributes.carries)) {
    const Operation op = body.program[next].op;
    const bool is_capture = op.is<prim::Parameter>() && op.as<prim::Parameter>().position >= attributes.carries;
    if (is_capture || !taken.insert(next).second) next = append_copy(body, next);
  }
  if (attributes.has_test() && body.program.axes(body.program.outputs.back()) != 0)
    body.program.outputs.back() = append_any(body.program, body.program.outputs.back());
  return body.program.outputs.back() == kNone ? nullptr : nested(loop, body.program, {});
}

}  // namespace steep::detail::jit
