// The loops around a kernel's body, for each Form.
#pragma once

#include <functional>

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

/// Each returns with the kernel's body complete.
/// Gives false if a body over all axes needed coordinates, so that walking rows would be faster.
bool write_map(KernelWriter&, const Workload&);
void write_along(KernelWriter&, const Workload&);
void write_across(KernelWriter&, const Workload&);
/// Joins the segments of `first`. A task is one result, or on a CPU one vector of them.
void write_finish(KernelWriter&, Form first);

/// Ends a kernel with the next stage, a flat map, which the calling work-group runs where `condition` holds.
void write_tail(KernelWriter&, const Value& condition = 1);

// What the frames share.

/// Names a position in the current block.
Value position(KernelWriter&, std::string_view name, const Value&);
/// Declares `i`, where the vector starts. Each version of a body has its own, so that what it may
/// assume about its lanes stays within its block.
Index ramp(KernelWriter&, const Value& first);
/// Opens the block that runs once for each of this work item's tasks, and gives the task.
Value open_tasks(KernelWriter&);
/// Declares how many lanes of a ramp lie before `end`.
Lanes lanes_before(KernelWriter&, const Index& vector, const Value& end);

/// Starts a body's first few loads at once. A GPU's compiler moves none above a branch, such as that of
/// a division, so they would otherwise wait for memory one after another.
void start_loads(KernelWriter&, Lowering&);

/// Writes a body twice, if it is small: once for whole vectors in aligned rows, with no test around
/// its loads, and once for any others. `whole` is the condition for the first, and `row` the size that
/// must be a multiple of the width if there are several rows, or else empty.
void write_versions(KernelWriter&, const Workload&, const Value& whole, const Value& row,
                    const std::function<void(bool full, bool aligned_rows)>& body);

}  // namespace steep::detail::jit
