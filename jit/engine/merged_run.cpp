// A loop in one launch is cut into several that each take about a tenth of a second at most. The device then stays free
// for others, and no watchdog ends the kernel.
#include "jit/engine/merged_run.hpp"

#include <algorithm>
#include <bit>

#include "core/ir/loops.hpp"
#include "core/ir/replay.hpp"
#include "jit/emit/sum_steps.hpp"
#include "jit/engine/runner.hpp"

namespace steep::detail::jit {
namespace {

constexpr double kLongestLaunch = 0.1;
// For any vector of partials.
constexpr std::size_t kPartialsAlignment = 128;

const Shape& shape_at(const Binding& binding, const Trace& trace) {
  return binding.within(trace.bindings).shapes[binding.position];
}

}  // namespace

MergedRun::MergedRun(Workspace& workspace, const Merged& merged, const Trace& trace, std::size_t largest_group)
    : workspace_(workspace), merged_(merged), trace_(trace) {
  const Id loop = merged.merge.loop;
  const Target& target = workspace.runner.target();
  if (merged.merge.way == LoopWay::InWorkItem) {
    lay_out_work_items(largest_group);
  } else if (loop == kNone) {
    lay_out_phases(trace, largest_group);
  } else {
    const Trace body = trace.body(loop);
    lay_out_phases(body, largest_group);
    has_test_ = trace.program[loop].op.as<prim::Loop>().has_test();
    passes_ = static_cast<std::size_t>(std::max<std::int64_t>(most_passes(trace, loop), 0));
    passes_in_launch_ = 1 + static_cast<std::size_t>(kLongestLaunch / seconds_for_pass(*merged.nest, body, target));
    if (target.loops.passes != 0) passes_in_launch_ = target.loops.passes;
  }
}

void MergedRun::lay_out_work_items(std::size_t largest_group) {
  const Merge& merge = merged_.merge;
  std::size_t scratch = 0;
  for (const Slot& slot : merged_.slots) {
    const std::size_t each = reduced(shape_at(slot.shape, trace_), merge.independent).size();
    scratch = std::max(scratch, each * static_cast<std::size_t>(slot.scratch_lanes));
  }
  geometries_ = {
      work_item_geometry(merge, grid_of(trace_, merge.loop), scratch, workspace_.runner.target(), largest_group)};
}

void MergedRun::lay_out_phases(const Trace& stages, std::size_t largest_group) {
  const bool has_several_groups = merged_.merge.has_several_groups;
  const Target target = target_of_phases(workspace_.runner.target(), has_several_groups);
  const Nest& nest = *merged_.nest;
  const auto shape_of = [&](Id id) { return shape_at(nest.program.shape_binding(id), trace_); };
  geometries_.resize(1);
  for (const Phase& phase : merged_.phases) {
    const Stage& stage = nest.fusion.stages[phase.stage];
    Workload work = phase.work;
    work.cost = nest.costs[phase.stage].for_each_element(stages.bindings);
    Geometry own;
    std::size_t bytes = 0;
    if (phase.is_finish) {
      own = finish_geometry(geometries_.back(), target, largest_group);
      if (own.segments == 1 && !phase.always_splits) own.global = 0;
    } else if (work.form == Form::Scan) {
      own = scan_geometry(work, {shape_of(stage.domain), work.axes}, false, target, largest_group);
    } else if (stage.writer != kNone) {
      own = scatter_geometry(work, shape_of(stage.domain), shape_of(stage.writer).size(), target, largest_group);
      bytes = sum_bytes(nest.program[stage.writer].op.type, own);
    } else {
      own = geometry_of(work, shape_of(stage.domain), target, largest_group);
      if (own.segments > 1 || phase.always_splits) bytes = phase.segment_bytes * own.segments * own.results;
    }
    own.partials_at = phase.is_finish ? geometries_.back().partials_at : partial_bytes_;
    partial_bytes_ += divide_up(bytes, kPartialsAlignment) * kPartialsAlignment;
    geometries_.push_back(own);
  }

  Geometry launch{.local = target.gpu ? std::bit_floor(std::min(largest_group, kLargestGroup)) : 1,
                  .patience = target.loops.patience};
  const std::size_t wanted = std::ranges::max(geometries_, {}, &Geometry::global).global / launch.local;
  const std::size_t resident = target.compute_units * target.tuning.items_per_unit / kLargestGroup;
  if (has_several_groups)
    launch.groups = target.loops.groups != 0 ? target.loops.groups : std::clamp<std::size_t>(wanted, 1, resident);
  launch.global = launch.groups * launch.local;
  geometries_[0] = launch;
}

std::size_t MergedRun::bytes_of(const Slot& slot) const {
  const Shape& shape = shape_at(slot.shape, trace_);
  if (slot.scratch_lanes == 0) return shape.size() * size_of(slot.type);
  const std::size_t vectors = reduced(shape, merged_.merge.independent).size() * geometries_[0].global;
  return vectors * static_cast<std::size_t>(slot.scratch_lanes) * size_of(slot.type);
}

void MergedRun::allocate(std::span<const BufferPtr> arrays, Id mailed) {
  if (partial_bytes_ > 0 && !partials_) partials_ = workspace_.allocate(partial_bytes_);
  if (has_test_ && !progress_) progress_ = workspace_.allocate(sizeof(std::int32_t));
  while (slots_.size() < merged_.slots.size()) {
    const Slot& slot = merged_.slots[slots_.size()];
    if (slot.spare != kNone && workspace_.claim(arrays[slot.spare])) {
      slots_.push_back(arrays[slot.spare]);
    } else if (slot.from == kNone) {
      const bool needs_memory = slot.has_buffer && std::ranges::count(slot.gives, mailed) == 0;
      slots_.push_back(needs_memory ? workspace_.allocate(bytes_of(slot)) : nullptr);
    } else if (slot.may_claim && workspace_.claim(arrays[slot.from])) {
      slots_.push_back(arrays[slot.from]);
    } else {
      slots_.push_back(workspace_.runner.device().copy(*arrays[slot.from]));
    }
  }
}

bool MergedRun::has_next_launch() {
  Geometry& launch = geometries_[0];
  if (has_launched_) {
    std::size_t done = launch.passes;
    if (has_test_) {
      std::int32_t reported = 0;
      workspace_.runner.device().read(*progress_, &reported);
      done = static_cast<std::size_t>(reported);
    }
    rotate(done);
    launch.first_pass += done;
    if (done < launch.passes) passes_ = launch.first_pass;
    has_launched_ = false;
  }
  launch.passes = std::min(passes_in_launch_, passes_ - launch.first_pass);
  return launch.passes > 0;
}

void MergedRun::rotate(std::size_t passes) {
  const std::vector<Id>& rotation = merged_.rotation;
  const std::vector<BufferPtr> before = slots_;
  for (Id slot = 0; slot < rotation.size(); ++slot) {
    std::size_t cycle = 1;
    for (Id other = rotation[slot]; other != slot; other = rotation[other]) ++cycle;
    Id source = slot;
    for (std::size_t step = 0; step < passes % cycle; ++step) source = rotation[source];
    slots_[slot] = before[source];
  }
}

void MergedRun::give_results(std::span<BufferPtr> arrays) {
  for (std::size_t k = 0; k < slots_.size(); ++k) {
    for (const Id id : merged_.slots[k].gives) arrays[id] = slots_[k];
    workspace_.release(slots_[k]);
  }
  workspace_.release(partials_);
  workspace_.release(progress_);
}

}  // namespace steep::detail::jit
