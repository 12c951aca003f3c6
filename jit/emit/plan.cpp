// Emits one kernel for each stage of a Program, and works out how long each temporary lives.
#include "jit/emit/plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "jit/emit/accumulator.hpp"
#include "jit/emit/frame.hpp"
#include "jit/kernel/print.hpp"
#include "jit/kernel/unused.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

class Planner {
 public:
  Planner(const Program& program, const Fusion& fusion, const Target& target)
      : program_(program), inlined_(program), fusion_(fusion), target_(target) {}

  Plan run() {
    for (Id number = 0; number < fusion_.stages.size(); ++number) plan_.steps.push_back(make_step(number));
    std::set<Id> needed_later(program_.outputs.begin(), program_.outputs.end());
    for (auto step = plan_.steps.rbegin(); step != plan_.steps.rend(); ++step) {
      for (const Id id : arrays_of(*step)) {
        if (needed_later.insert(id).second) step->last_reads.push_back(id);
      }
    }
    const Dialect dialect{program_.wide ? Type::I64 : Type::I32, target_.gpu, target_.nvidia_capability};
    if (!source_.empty()) plan_.source = with_prelude(source_, dialect);
    plan_.kernel_count = kernels_.size();
    return std::move(plan_);
  }

 private:
  std::vector<Id> arrays_of(const Step& step) const {
    std::vector<Id> arrays = step.results;
    if (step.whole != kNone) each_read(program_, step.whole, [&](Id operand, Access) { arrays.push_back(operand); });
    for (const Argument& argument : step.kernel.arguments.passed) {
      if (argument.from == Argument::From::Array) arrays.push_back(argument.id);
    }
    return arrays;
  }

  /// The work for each element of a stage's domain.
  std::size_t cost_of_body(Id number, std::vector<std::pair<Id, std::size_t>>* counted_loops = nullptr) const {
    const Stage& stage = fusion_.stages[number];
    std::vector<bool> needed(program_.size());
    for (const Id id : stage.stores) needed[id] = true;
    for (const Id id : stage.reductions) needed[program_.operand(id, 0)] = true;
    std::size_t cost = kStreamCost * stage.stores.size() + stage.reductions.size();
    std::set<Id> loops;
    for (Id id = program_.size(); id-- > 0;) {
      if (!needed[id] || program_.axes(id) == 0) continue;
      if (fusion_.loads(program_, number, id)) {
        cost += kStreamCost;
      } else if (program_[id].op.is<prim::Result>()) {
        loops.insert(program_.operand(id, 0));
      } else {
        cost += cost_of(program_[id].op);
        for (const Id operand : program_.operands(id)) needed[operand] = true;
      }
    }
    for (const Id loop : loops) {
      const std::size_t each = cost_of_pass(program_.body(loop));
      cost += kAssumedPasses * each;
      if (counted_loops == nullptr || program_[loop].op.as<prim::Loop>().has_test()) continue;
      const Id passes = program_.operands(loop).back();
      if (program_[passes].op.is<prim::Constant>()) counted_loops->emplace_back(passes, each);
    }
    return cost;
  }

  /// Stages with equal text share a kernel.
  KernelPlan add_kernel(KernelWriter& kernel) {
    remove_unused_definitions(kernel.code);
    const std::vector<Parameter> parameters = kernel.signature.parameters();
    const auto [entry, added] = kernels_.try_emplace(print_kernel("", parameters, kernel.code), kernels_.size());
    if (added) source_ += print_kernel(kernel_name(entry->second), parameters, kernel.code);
    return {entry->second, kernel.signature.arguments()};
  }

  Step make_step(Id number) {
    const Stage& stage = fusion_.stages[number];
    Step step;
    step.whole = stage.whole;
    if (stage.whole != kNone) {
      // An instruction with a body has no memory of its own.
      const Id first = program_[stage.whole].has_body() ? stage.whole + 1 : stage.whole;
      for (Id id = first; id < end_of_results(program_, stage.whole); ++id) step.results.push_back(id);
      return step;
    }
    step.domain = stage.domain;
    for (const auto* list : {&stage.stores, &stage.reductions, &stage.epilogue}) {
      step.results.insert(step.results.end(), list->begin(), list->end());
    }
    step.work = {.axes = kAllAxes, .cost = cost_of_body(number, &step.counted_loops)};
    if (stage.reductions.empty()) {
      plan_map(number, step);
    } else {
      plan_reduction(number, step);
    }
    return step;
  }

  void plan_map(Id number, Step& step) {
    const Sharing sharing = target_.gpu ? find_sharing(inlined_, fusion_, number) : Sharing{};
    step.work.square = sharing.square;
    if (sharing.square) step.work.axes = only(Axis::X);
    // Lanes would wait for each other in a loop that they leave apart. And a vector of interactions with all others
    // has few elements, each with much work. But a draw comes four at a time.
    const bool few = !sharing.reads.empty() && std::has_single_bit(program_.axes(step.domain));
    step.work.single = (sharing.diverges || few) && !sharing.square && !program_.contains<prim::Random>();
    for (bool good = false; !good;) {
      KernelWriter kernel(inlined_, fusion_, number, target_);
      kernel.sharing = sharing;
      good = write_map(kernel, step.work);
      const AxisSet axes = program_.axes(step.domain);
      if (good) step.kernel = add_kernel(kernel);
      if (!good) step.work.axes = static_cast<AxisSet>(axes & -axes);
    }
  }

  /// A light map that needs few arrays, so that it fits beside any reduction's.
  bool can_be_tail(Id number) const {
    if (number == fusion_.stages.size()) return false;
    const Stage &stage = fusion_.stages[number], &before = fusion_.stages[number - 1];
    return stage.whole == kNone && stage.reductions.empty() && program_.axes(stage.domain) != 0 &&
           cost_of_body(number) <= kLightOnCpu && stage.buffer_count + before.buffer_count < kMostBufferArguments;
  }

  void plan_reduction(Id number, Step& step) {
    const Stage& stage = fusion_.stages[number];
    step.work.axes = program_[stage.reductions[0]].op.as<prim::Reduce>().axes;
    const bool across = (program_.axes(step.domain) & axes_below(step.work.axes)) != 0;
    step.work.form = across ? Form::Across : Form::Along;

    constexpr std::size_t kMostSpreadBytes = 24;
    step.work.can_spread = stage.state_bytes <= kMostSpreadBytes;
    if (across && target_.gpu && step.work.cost <= kLightOnCpu)
      step.work.lanes_at_once = std::bit_floor(std::clamp<std::size_t>(kMostSpreadBytes * 2 / stage.state_bytes, 1, 8));
    step.work.self_joins = target_.has_device_fence && program_.axes(stage.reductions[0]) == 0;

    step.work.has_tail = step.work.self_joins && can_be_tail(number + 1);

    KernelWriter first(inlined_, fusion_, number, target_);
    if (across) {
      write_across(first, step.work);
    } else {
      write_along(first, step.work);
    }
    step.kernel = add_kernel(first);
    const Accumulators accumulators(program_, stage.reductions, first.code);
    step.segment_bytes = accumulators.identity().size() * accumulators.field_bytes();
    if (step.work.self_joins) return;
    KernelWriter second(inlined_, fusion_, number, target_);
    write_finish(second, step.work.form);
    step.finish = add_kernel(second);
  }

  const Program& program_;
  const Inlined inlined_;
  const Fusion& fusion_;
  const Target& target_;
  Plan plan_;
  std::map<std::string, std::size_t> kernels_;  // the number of each text without a name
  std::string source_;
};

}  // namespace

std::string kernel_name(std::size_t number) { return "fused" + std::to_string(number); }

std::optional<Plan> make_plan(const Program& program, const Target& target) {
  const std::optional<Fusion> fusion = fuse(program);
  if (!fusion) return {};
  return Planner(program, *fusion, target).run();
}

}  // namespace steep::detail::jit
