// The serial loops in which one work item computes its own elements of some stages.
#pragma once

#include <functional>

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

/// The elements that a work item has to itself.
struct Column {
  AxisSet axes;  ///< the independent ones
  std::array<Index, kAxes.size()> at;
  Lanes lanes;  ///< along the first of them
  bool has_whole_vectors;
  Value is_live = {};  ///< if some work items have no elements, and run only for the barriers

  bool has_lanes(AxisSet of) const { return axes != 0 && has(of, first_axis(axes)); }
};

/// Opens the block that runs once for each of the work item's tasks, and gives the task.
Value open_own_tasks(KernelWriter&);

/// Writes `body` once, within loops over the other axes of an instruction.
void for_each_element(KernelWriter&, const Column&, Id, const std::function<void(Lowering&)>& body);

/// The stage after the last that can share its loops with `first`. None of them is a patch or a loop.
Id end_of_sweep(const Nest&, Id first, Id end);

/// Stores those results of the stages that have a Home. `homes` has theirs, and the kernel those of all that they read.
void write_sweep(KernelWriter&, const Column&, Id first, Id end, const std::map<Id, Home>& homes);

/// The current stage is a patch, whose base is in that Home already.
void write_patch_in_home(KernelWriter&, const Column&, const Home&);

}  // namespace steep::detail::jit
