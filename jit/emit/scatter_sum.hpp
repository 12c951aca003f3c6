// Writes the frame of a scatter that takes the steps of sum_steps.hpp.
#pragma once

#include "jit/emit/lower.hpp"
#include "jit/emit/sum_steps.hpp"

namespace steep::detail::jit {

/// Opens the loop over a launch's steps, and gives the step.
Value open_sum_steps(KernelWriter&);
/// Opens the loop over the work item's tasks in a step, and gives the task. It is within a loop over the steps, which
/// it opens too unless the kernel has a `sum_step` already.
Value open_sum_tasks(KernelWriter&);
void write_sum_values(KernelWriter&, const Value& positions, const Value& values, const Lanes&);
/// Follows the loop over the tasks.
void close_sum_tasks(KernelWriter&);

}  // namespace steep::detail::jit
