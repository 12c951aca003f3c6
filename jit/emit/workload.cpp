// A stage is a reduction, a scan or a map, and a map that reads its neighbours is a stencil.
#include "jit/emit/workload.hpp"

#include <algorithm>
#include <bit>

#include "core/ir/primitives.hpp"
#include "jit/emit/sum_steps.hpp"

namespace steep::detail::jit {

Workload workload_of(const Nest& nest, Id number, const Target& target) {
  const Program& program = nest.program;
  const Stage& stage = nest.fusion.stages[number];
  const AxisSet domain = program.axes(stage.domain);
  Workload work{.axes = kAllAxes, .cost = nest.costs[number].each};

  if (stage.tiled != kNone) {
    work.form = program[stage.tiled].op.is<prim::Fourier>() ? Form::Fourier : Form::Product;
  } else if (!stage.reductions.empty()) {
    constexpr std::size_t kMostSpreadBytes = 24;
    work.axes = program[stage.reductions[0]].op.as<prim::Reduce>().axes;
    work.form = (domain & axes_below(work.axes)) != 0 ? Form::Across : Form::Along;
    work.gathers = stage.shifts && count_axes(domain & work.axes) > 1;
    work.can_spread = stage.state_bytes <= kMostSpreadBytes;
    work.takes_strips = work.form == Form::Across && !target.gpu && work.cost <= kLightOnCpu && work.can_spread;
    if (work.form == Form::Across && target.gpu && work.cost <= kLightOnCpu)
      work.lanes_at_once = std::bit_floor(std::clamp<std::size_t>(kMostSpreadBytes * 2 / stage.state_bytes, 1, 8));
  } else if (!stage.stores.empty() || stage.writer == kNone) {
    // A stencil's general version may take single elements, but a draw comes four at a time.
    if (stage.has_loop || !stage.shifts || nest.draws(number)) return work;
    work.form = Form::Stencil;
    // Neighbouring work items' single elements of 8 bytes make loads that are wide enough.
    const auto is_wide = [&](Id id) { return size_of(program[id].op.type) == 8; };
    work.single = target.gpu && std::ranges::any_of(stage.stores, is_wide);
  } else if (const Operation& op = program[stage.writer].op; op.is<prim::Scan>()) {
    work.form = Form::Scan;
    work.axes = only(op.as<prim::Scan>().axis);
    // The loads of neighbouring lines join by themselves, whatever their alignment.
    work.single = target.gpu && (domain & axes_below(work.axes)) != 0 && !nest.draws(number);
  } else {
    work.has_bins = op.is<prim::Scatter>() && op.as<prim::Scatter>().combine == Combine::Add &&
                    op.as<prim::Scatter>().addition != Addition::Distinct;
    work.sums_in_steps = sums_in_steps(op, target);
    work.may_add_plainly = work.sums_in_steps && may_add_plainly(op, target);
  }
  return work;
}

}  // namespace steep::detail::jit
