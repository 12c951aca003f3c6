// Emits one kernel for each stage of a Program, in the frame that suits it.
#include "jit/emit/plan.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/ir/loops.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/outline.hpp"
#include "jit/emit/scan_tiles.hpp"
#include "jit/emit/workload.hpp"
#include "jit/kernel/print.hpp"
#include "jit/kernel/unused.hpp"

namespace steep::detail::jit {
namespace {

// No other text of a kernel has it.
constexpr char kNamePlace = '@';

class Planner {
 public:
  Planner(const Survey& survey, const Nest& nest, const Ways& ways, const Target& target)
      : survey_(survey), nest_(nest), program_(nest.program), fusion_(nest.fusion), ways_(ways), target_(target) {}

  Plan run() {
    plan_.dialect = {program_.wide ? Type::I64 : Type::I32, target_.gpu, target_.nvidia_capability};
    plan_.steps = outline_steps(program_, fusion_);
    for (Id number = 0; number < plan_.steps.size(); ++number) {
      Step& step = plan_.steps[number];
      step.cost = nest_.costs[number];
      if (step.whole == kNone) step.work = workload_of(nest_, number, target_);
    }
    for (const Merge& merge : ways_.merges) plan_merge(merge);
    for (Id number = 0; number < plan_.steps.size(); number += plan_.steps[number].parts) write_kernels(number);
    return std::move(plan_);
  }

 private:
  bool is_merged(Id number) const { return plan_.steps[number].merged || plan_.steps[number].is_empty; }

  void plan_merge(const Merge& merge) {
    KernelWriter kernel(nest_, merge.stages[0], target_);
    kernel.signature.known = &merge.known;
    kernel.signature.independent = merge.independent;
    kernel.signature.argument_bytes = target_.argument_bytes;
    const auto body = survey_.bodies.find(merge.loop);
    Step all;
    all.merged = merge.way == LoopWay::InWorkItem
                     ? write_in_work_item(kernel, nest_, merge)
                     : write_one_launch(kernel, nest_, merge.loop == kNone ? nullptr : body->second, merge);
    all.kernel = add_kernel(kernel);
    for (const Id number : merge.stages) {
      const Step step = std::exchange(plan_.steps[number], {});
      plan_.steps[number].is_empty = true;
      all.results.insert(all.results.end(), step.results.begin(), step.results.end());
      all.last_reads.insert(all.last_reads.end(), step.last_reads.begin(), step.last_reads.end());
    }
    plan_.steps[merge.stages[0]] = std::move(all);
  }

  /// Stages with equal text share a kernel.
  KernelPlan add_kernel(KernelWriter& kernel) {
    remove_unused_code(kernel.code);
    std::string text = print_kernel({&kNamePlace, 1}, kernel.signature.parameters(), kernel.code);
    const auto number = static_cast<std::size_t>(std::ranges::find(plan_.kernels, text) - plan_.kernels.begin());
    if (number == plan_.kernels.size()) plan_.kernels.push_back(std::move(text));
    return {number, kernel.signature.arguments()};
  }

  /// A kernel that may hold the work of `count` stages from this one on.
  std::unique_ptr<KernelWriter> start_kernel(Id number, Id count = 1) const {
    auto kernel = std::make_unique<KernelWriter>(nest_, number, target_);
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
    if (stage.whole != kNone || is_merged(number)) return;
    if (step.parts > 1) {
      plan_rows(number);
    } else if (!stage.reductions.empty()) {
      plan_reduction(number, step);
    } else if (stage.tiled != kNone) {
      plan_product(number, step);
    } else if (std::ranges::count(ways_.long_scans, stage.writer) != 0 && can_scan_in_tiles(nest_, number, target_)) {
      plan_scan_in_tiles(number, step);
    } else if (stage.scans(program_)) {
      plan_scan(number, step);
    } else {
      plan_map(number, step);
    }
  }

  /// The stage before this one in a loop, if it is likely to be small and does not feed this one within the pass.
  Id find_rider(Id number) const {
    const auto count = static_cast<Id>(fusion_.stages.size());
    const Id before = (number + count - 1) % count;
    const Stage &stage = fusion_.stages[number], &rider = fusion_.stages[before];
    if (!program_.repeats || program_.contains<prim::Table>() || before == number || is_merged(before) ||
        stage.has_loop || stage.stores.empty())
      return kNone;
    if (rider.whole != kNone || !rider.reductions.empty() || rider.has_loop || rider.continues_rows) return kNone;
    if (rider.writer != kNone && !program_[rider.writer].op.is<prim::Update>()) return kNone;
    const std::vector<bool> needed = nest_.needed_by(number);
    const bool feeds = std::ranges::any_of(plan_.steps[before].results, [&](Id id) { return bool{needed[id]}; });
    const bool is_small =
        count_axes(program_.axes(rider.domain)) < count_axes(program_.axes(stage.domain)) || rider.writer != kNone;
    const bool fits = plan_.steps[before].work.cost <= kLightOnGpu &&
                      stage.arrays.size() + rider.arrays.size() < kMostBufferArguments;
    return !feeds && is_small && fits ? before : kNone;
  }

  void use_sharing(const Sharing& sharing, AxisSet axes, Workload& work) const {
    work.square = sharing.square;
    if (sharing.square) work.axes = only(Axis::X);
    // Lanes would wait for each other in a loop that they leave apart. And a vector of interactions with all others
    // has few elements, each with much work.
    const bool few = !sharing.reads.empty() && std::has_single_bit(axes);
    work.single = (sharing.diverges || few) && !sharing.square && !program_.contains<prim::Random>();
  }

  void plan_map(Id number, Step& step) {
    const Sharing sharing = target_.gpu ? find_sharing(nest_.program, fusion_, number) : Sharing{};
    if (step.work.form == Form::Map) use_sharing(sharing, program_.axes(step.domain), step.work);
    for (Id rider = find_rider(number);;) {
      const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
      kernel->sharing = sharing;
      if (rider != kNone) admit(rider, kernel->signature);
      if (step.work.form == Form::Stencil) write_stencil(*kernel, step.work);
      const Wish wish = step.work.form == Form::Map ? write_map(*kernel, step.work) : Wish::None;
      if (rider != kNone) write_rider(*kernel, rider);
      if (grant(wish, program_.axes(step.domain), step.work)) continue;
      if (rider != kNone && !kernel->signature.arguments().overflow.empty()) {
        rider = kNone;
      } else {
        if (rider != kNone) plan_.steps[rider].carrier = number;
        step.kernel = add_kernel(*kernel);
        return;
      }
    }
  }

  void plan_scan(Id number, Step& step) {
    const auto written = [&](bool of_partials) {
      const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
      write_scan(*kernel, step.work, of_partials);
      return add_kernel(*kernel);
    };
    step.kernel = written(false);
    step.finish = written(true);
  }

  void plan_scan_in_tiles(Id number, Step& step) {
    step.work.form = Form::ScanInTiles;
    const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
    write_scan_in_tiles(*kernel, step.work);
    step.kernel = add_kernel(*kernel);
  }

  void plan_product(Id number, Step& step) {
    const auto written = [&](void (*write)(KernelWriter&)) {
      const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
      write(*kernel);
      return add_kernel(*kernel);
    };
    if (step.work.form == Form::Fourier) {
      step.kernel = written(target_.gpu ? write_fourier_for_gpu : write_fourier_for_cpu);
      return;
    }
    step.kernel = written(target_.gpu ? write_product_for_gpu : write_product_for_cpu);
    if (matrix_product(program_[step.domain].op).sizes.is_deep) step.finish = written(write_join_of_blocks);
  }

  void plan_rows(Id first) {
    const std::span steps = std::span(plan_.steps).subspan(first, plan_.steps[first].parts);
    Workload work{.form = Form::Along, .axes = steps[0].work.axes};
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

  /// A light map or patch that needs few arrays, so that it fits beside any reduction's.
  bool can_be_tail(Id number) const {
    if (number == fusion_.stages.size() || fusion_.stages[number].whole != kNone || is_merged(number)) return false;
    const Stage &stage = fusion_.stages[number], &before = fusion_.stages[number - 1];
    const bool suits_group =
        stage.writer != kNone ? program_[stage.writer].op.is<prim::Update>() : program_.axes(stage.domain) != 0;
    return stage.reductions.empty() && stage.tiled == kNone && suits_group && nest_.costs[number].each <= kLightOnCpu &&
           stage.arrays.size() + before.arrays.size() < kMostBufferArguments;
  }

  void plan_reduction(Id number, Step& step) {
    const Stage& stage = fusion_.stages[number];
    step.work.self_joins = target_.has_device_fence && program_.axes(stage.reductions[0]) == 0;

    step.work.has_tail = step.work.self_joins && can_be_tail(number + 1);

    const std::unique_ptr<KernelWriter> kernel = start_kernel(number, step.work.has_tail ? 2 : 1);
    if (step.work.form == Form::Across) {
      write_across(*kernel, step.work);
    } else {
      write_along(*kernel, step.work);
    }
    step.kernel = add_kernel(*kernel);
    plan_finish(number, step);
  }

  void plan_finish(Id number, Step& step) {
    const std::unique_ptr<KernelWriter> kernel = start_kernel(number);
    step.segment_bytes = segment_bytes(*kernel);
    if (step.work.self_joins) return;
    write_finish(*kernel, step.work.form);
    step.finish = add_kernel(*kernel);
  }

  const Survey& survey_;
  const Nest& nest_;
  const Program& program_;
  const Fusion& fusion_;
  const Ways& ways_;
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

Plan make_plan(const Survey& survey, Ways ways, const Target& target) {
  if (ways.merges.empty()) return Planner(survey, survey.nest, ways, target).run();
  const Nest nest = survey.nest.in_order(with_merges_together(survey.nest.fusion, ways.merges));
  return Planner(survey, nest, ways, target).run();
}

}  // namespace steep::detail::jit
