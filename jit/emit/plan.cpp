// Emits one kernel for each stage of a Program, in the frame that suits it.
#include "jit/emit/plan.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "jit/emit/accumulator.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/outline.hpp"
#include "jit/kernel/print.hpp"
#include "jit/kernel/unused.hpp"

namespace steep::detail::jit {
namespace {

// No other text of a kernel has it.
constexpr char kNamePlace = '@';

class Planner {
 public:
  Planner(const Program& program, const Fusion& fusion, const Target& target)
      : program_(program), inlined_(program), fusion_(fusion), target_(target) {}

  Plan run() {
    plan_.dialect = {program_.wide ? Type::I64 : Type::I32, target_.gpu, target_.nvidia_capability};
    plan_.steps = outline_steps(program_, fusion_);
    for (Id number = 0; number < plan_.steps.size(); ++number) {
      Step& step = plan_.steps[number];
      if (step.whole == kNone) step.work = {.axes = kAllAxes, .cost = cost_of_body(number, &step.counted_loops)};
    }
    for (Id number = 0; number < plan_.steps.size(); number += plan_.steps[number].parts) write_kernels(number);
    return std::move(plan_);
  }

 private:
  /// For each instruction, whether a stage computes or loads it for its elements. What loops need is left out.
  std::vector<bool> needed_by(Id number) const {
    const Stage& stage = fusion_.stages[number];
    std::vector<bool> needed(program_.size());
    for (const Id id : stage.stores) needed[id] = true;
    for (const Id id : stage.reductions) needed[program_.operand(id, 0)] = true;
    if (stage.writer != kNone) needed[stage.domain] = needed[program_.operands(stage.writer).back()] = true;
    for (Id id = program_.size(); id-- > 0;) {
      if (!needed[id] || fusion_.loads(program_, number, id) || program_[id].op.is<prim::Result>()) continue;
      for (const Id operand : program_.operands(id)) needed[operand] = true;
    }
    return needed;
  }

  /// Whether a stage computes an instruction of several elements that passes a test.
  template <class Test>
  bool computes(Id number, Test test) const {
    const std::vector<bool> needed = needed_by(number);
    for (Id id = 0; id < program_.size(); ++id) {
      if (needed[id] && program_.axes(id) != 0 && !fusion_.loads(program_, number, id) && test(id)) return true;
    }
    return false;
  }

  bool draws(Id number) const {
    return computes(number, [&](Id id) { return program_[id].op.is<prim::Random>(); });
  }

  /// The work for each element of a stage's domain.
  std::size_t cost_of_body(Id number, std::vector<std::pair<Id, std::size_t>>* counted_loops = nullptr) const {
    const Stage& stage = fusion_.stages[number];
    const std::vector<bool> needed = needed_by(number);
    std::size_t cost =
        kStreamCost * stage.stores.size() + stage.reductions.size() + (stage.writer != kNone ? kLoadCost : 0);
    std::set<Id> loops;
    for (Id id = program_.size(); id-- > 0;) {
      if (!needed[id] || program_.axes(id) == 0) continue;
      if (fusion_.loads(program_, number, id)) {
        cost += kStreamCost;
      } else if (program_[id].op.is<prim::Result>()) {
        loops.insert(program_.operand(id, 0));
      } else {
        cost += cost_of(program_[id].op);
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
    std::string text = print_kernel({&kNamePlace, 1}, kernel.signature.parameters(), kernel.code);
    const auto number = static_cast<std::size_t>(std::ranges::find(plan_.kernels, text) - plan_.kernels.begin());
    if (number == plan_.kernels.size()) plan_.kernels.push_back(std::move(text));
    return {number, kernel.signature.arguments()};
  }

  /// A kernel that may hold the work of `count` stages from this one on.
  std::unique_ptr<KernelWriter> start_kernel(Id number, Id count = 1) const {
    auto kernel = std::make_unique<KernelWriter>(inlined_, fusion_, number, target_);
    kernel->signature.most_arrays = 0;
    for (Id each = number; each < number + count; ++each) admit(each, kernel->signature);
    return kernel;
  }

  /// Tells a kernel of the arrays of a stage that it holds.
  void admit(Id number, Signature& signature) const {
    signature.most_arrays += fusion_.stages[number].arrays.size();
    for (const auto& [result, operand] : plan_.steps[number].overwrites) signature.aliased.insert({result, operand});
  }

  void write_kernels(Id number) {
    const Stage& stage = fusion_.stages[number];
    Step& step = plan_.steps[number];
    if (stage.whole != kNone) return;
    if (step.parts > 1) {
      plan_rows(number);
    } else if (!stage.reductions.empty()) {
      plan_reduction(number, step);
    } else if (stage.writer != kNone && program_[stage.writer].op.is<prim::Scan>()) {
      plan_scan(number, step);
    } else {
      plan_map(number, step);
    }
  }

  void choose_frame_of_map(Id number, const Sharing& sharing, Workload& work) const {
    const Stage& stage = fusion_.stages[number];
    const AxisSet axes = program_.axes(stage.domain);
    // A stencil's general version may take single elements, but a draw comes four at a time.
    if (stage.writer == kNone && !stage.has_loop && stage.shifts && !draws(number)) {
      work.form = Form::Stencil;
      // Neighbouring work items' single elements of 8 bytes make loads that are wide enough.
      const auto is_wide = [&](Id id) { return size_of(program_[id].op.type) == 8; };
      work.single = target_.gpu && std::ranges::any_of(stage.stores, is_wide);
      return;
    }
    work.has_bins = stage.writer != kNone &&
                    program_[stage.writer].op == Operation(prim::Scatter{Combine::Add}, program_[stage.writer].op.type);
    work.square = sharing.square;
    if (sharing.square) work.axes = only(Axis::X);
    // Lanes would wait for each other in a loop that they leave apart. And a vector of interactions with all others
    // has few elements, each with much work.
    const bool few = !sharing.reads.empty() && std::has_single_bit(axes);
    work.single = (sharing.diverges || few) && !sharing.square && !program_.contains<prim::Random>();
  }

  /// The stage before this one in a loop, if it is likely to be small and does not feed this one within the pass.
  Id find_rider(Id number) const {
    const auto count = static_cast<Id>(fusion_.stages.size());
    const Id before = (number + count - 1) % count;
    const Stage &stage = fusion_.stages[number], &rider = fusion_.stages[before];
    if (!program_.repeats || program_.contains<prim::Table>() || before == number || stage.has_loop ||
        stage.writer != kNone)
      return kNone;
    if (rider.whole != kNone || !rider.reductions.empty() || rider.has_loop || rider.continues_rows) return kNone;
    if (rider.writer != kNone && !program_[rider.writer].op.is<prim::Update>()) return kNone;
    const std::vector<bool> needed = needed_by(number);
    const bool feeds = std::ranges::any_of(plan_.steps[before].results, [&](Id id) { return bool{needed[id]}; });
    const bool is_small =
        count_axes(program_.axes(rider.domain)) < count_axes(program_.axes(stage.domain)) || rider.writer != kNone;
    const bool fits = plan_.steps[before].work.cost <= kLightOnGpu &&
                      stage.arrays.size() + rider.arrays.size() < kMostBufferArguments;
    return !feeds && is_small && fits ? before : kNone;
  }

  void plan_map(Id number, Step& step) {
    const Sharing sharing = target_.gpu ? find_sharing(inlined_, fusion_, number) : Sharing{};
    choose_frame_of_map(number, sharing, step.work);
    for (Id rider = find_rider(number);;) {
      const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
      kernel->sharing = sharing;
      if (rider != kNone) admit(rider, kernel->signature);
      if (step.work.form == Form::Stencil) write_stencil(*kernel, step.work);
      const Wish wish = step.work.form == Form::Map ? write_map(*kernel, step.work) : Wish::None;
      if (rider != kNone) write_rider(*kernel, rider);
      if (wish == Wish::Rows) {
        step.work.axes = StencilAxes(program_.axes(step.domain)).columns;
      } else if (wish == Wish::SingleElements) {
        step.work.single = true;
      } else if (rider != kNone && !kernel->signature.arguments().overflow.empty()) {
        rider = kNone;
      } else {
        if (rider != kNone) plan_.steps[rider].carrier = number;
        step.kernel = add_kernel(*kernel);
        return;
      }
    }
  }

  void plan_scan(Id number, Step& step) {
    step.work.form = Form::Scan;
    step.work.axes = only(program_[step.writer].op.as<prim::Scan>().axis);
    // The loads of neighbouring lines join by themselves, whatever their alignment.
    step.work.single = target_.gpu && (program_.axes(step.domain) & axes_below(step.work.axes)) != 0 && !draws(number);
    const auto written = [&](bool of_partials) {
      const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
      write_scan(*kernel, step.work, of_partials);
      return add_kernel(*kernel);
    };
    step.kernel = written(false);
    step.finish = written(true);
  }

  void plan_rows(Id first) {
    const std::span steps = std::span(plan_.steps).subspan(first, plan_.steps[first].parts);
    Workload work{.form = Form::Along, .axes = reduced_axes(first)};
    for (const Step& step : steps) work.cost = std::max(work.cost, step.work.cost);
    const std::unique_ptr<KernelWriter> kernel = start_kernel(first, steps[0].parts);
    write_rows(*kernel, work, steps[0].parts);
    const KernelPlan shared = add_kernel(*kernel);
    for (Step& step : steps) {
      step.work = work;
      step.kernel = shared;
      if (!fusion_.stages[first + step.part].reductions.empty()) plan_finish(first + step.part, step);
    }
  }

  AxisSet reduced_axes(Id number) const {
    return program_[fusion_.stages[number].reductions[0]].op.as<prim::Reduce>().axes;
  }

  /// A light map or patch that needs few arrays, so that it fits beside any reduction's.
  bool can_be_tail(Id number) const {
    if (number == fusion_.stages.size() || fusion_.stages[number].whole != kNone) return false;
    const Stage &stage = fusion_.stages[number], &before = fusion_.stages[number - 1];
    const bool suits_group =
        stage.writer != kNone ? program_[stage.writer].op.is<prim::Update>() : program_.axes(stage.domain) != 0;
    return stage.reductions.empty() && suits_group && cost_of_body(number) <= kLightOnCpu &&
           stage.arrays.size() + before.arrays.size() < kMostBufferArguments;
  }

  void plan_reduction(Id number, Step& step) {
    const Stage& stage = fusion_.stages[number];
    step.work.axes = reduced_axes(number);
    const bool across = (program_.axes(step.domain) & axes_below(step.work.axes)) != 0;
    step.work.form = across ? Form::Across : Form::Along;
    step.work.gathers = stage.shifts && count_axes(program_.axes(step.domain) & step.work.axes) > 1;

    constexpr std::size_t kMostSpreadBytes = 24;
    step.work.can_spread = stage.state_bytes <= kMostSpreadBytes;
    if (across && target_.gpu && step.work.cost <= kLightOnCpu)
      step.work.lanes_at_once = std::bit_floor(std::clamp<std::size_t>(kMostSpreadBytes * 2 / stage.state_bytes, 1, 8));
    step.work.self_joins = target_.has_device_fence && program_.axes(stage.reductions[0]) == 0;

    step.work.has_tail = step.work.self_joins && can_be_tail(number + 1);

    const std::unique_ptr<KernelWriter> kernel = start_kernel(number, step.work.has_tail ? 2 : 1);
    if (across) {
      write_across(*kernel, step.work);
    } else {
      write_along(*kernel, step.work);
    }
    step.kernel = add_kernel(*kernel);
    plan_finish(number, step);
  }

  void plan_finish(Id number, Step& step) {
    const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
    const Accumulators accumulators(program_, fusion_.stages[number].reductions, kernel->code);
    step.segment_bytes = accumulators.identity().size() * accumulators.field_bytes();
    if (step.work.self_joins) return;
    write_finish(*kernel, step.work.form);
    step.finish = add_kernel(*kernel);
  }

  const Program& program_;
  const Inlined inlined_;
  const Fusion& fusion_;
  const Target& target_;
  Plan plan_;
};

}  // namespace

std::string kernel_name(std::size_t number) { return "fused" + std::to_string(number); }

std::string source_of(std::span<const std::string> kernels, const Dialect& dialect) {
  std::string source;
  for (std::size_t number = 0; number < kernels.size(); ++number) {
    for (const char letter : kernels[number]) {
      if (letter == kNamePlace) {
        source += kernel_name(number);
      } else {
        source += letter;
      }
    }
  }
  return source.empty() ? source : with_prelude(source, dialect);
}

std::string Plan::source() const { return source_of(kernels, dialect); }

std::optional<Plan> make_plan(const Program& program, const Target& target) {
  const std::optional<Fusion> fusion = fuse(program);
  if (!fusion) return {};
  return Planner(program, *fusion, target).run();
}

}  // namespace steep::detail::jit
