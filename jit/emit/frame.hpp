// The loops around a kernel's body, for each Form.
#pragma once

#include <functional>

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

/// What a map has turned out to need: rows if a body over all axes needed coordinates, and single elements if its
/// stores do not lie side by side.
enum class Wish { None, Rows, SingleElements };

/// Gives whether the map has to be written again, with a workload that has changed.
bool grant(Wish, AxisSet domain, Workload&);

// Each of these returns with the kernel's body complete.

Wish write_map(KernelWriter&, const Workload&);
/// Sets `has_slow_edges`.
void write_stencil(KernelWriter&, Workload&);
/// With `of_partials`, it scans the totals of blocks, and not the stage's own elements.
void write_scan(KernelWriter&, const Workload&, bool of_partials);
/// Takes each row through `stages` stages, from the kernel's own on.
void write_rows(KernelWriter&, const Workload&, Id stages);
void write_along(KernelWriter&, const Workload&);
void write_across(KernelWriter&, const Workload&);
void write_short_reduction(KernelWriter&, const Workload&);
/// Joins the segments of `first`. A task is one result, or on a CPU one vector of them.
void write_finish(KernelWriter&, Form first);
void write_product_for_gpu(KernelWriter&);
void write_product_for_cpu(KernelWriter&);
void write_fourier_for_gpu(KernelWriter&);
void write_fourier_for_cpu(KernelWriter&);
/// Adds up what the kernel of a deep product has left for each block of its terms.
void write_join_of_blocks(KernelWriter&);
/// The state of one segment of the stage's reductions, for one result.
std::size_t segment_bytes(KernelWriter&);

/// Ends a kernel with the next stage, a flat map, which the calling work-group runs where `condition` holds.
void write_tail(KernelWriter&, const Value& condition = 1);

/// Ends a kernel with a small stage that does not depend on it, which its first work-group runs. In a loop, that stage
/// can then wait for the next launch, even if that is in the next pass, and needs none of its own.
void write_rider(KernelWriter&, Id stage);

// What the frames share.

/// Names a position in the current block.
Value position(KernelWriter&, std::string_view name, const Value&);
/// Declares `i`, where the vector starts. Each version of a body has its own, so that what it may
/// assume about its lanes stays within its block.
Index ramp(KernelWriter&, const Value& first);
/// In a loop, every second launch on a GPU takes its tasks backwards. It then starts with what is still in the cache.
Value in_order_of_pass(KernelWriter&, const Value& task);
/// Opens the block that runs once for each of this work item's tasks, and gives the task.
Value open_tasks(KernelWriter&);
/// Declares how many lanes of a ramp lie before `end`.
Lanes lanes_before(KernelWriter&, const Index& vector, const Value& end);

/// The work for each element of some values, in a stage that runs in tiles, without that of its product or transform.
unsigned cost_around(const KernelWriter&, std::span<const Id> roots);

/// Starts a body's first few loads at once. A GPU's compiler moves none above a branch, such as that of
/// a division, so they would otherwise wait for memory one after another.
void start_loads(KernelWriter&, Lowering&);

/// Writes a body twice, if it is small: once for whole vectors in aligned rows, with no test around
/// its loads, and once for any others. `whole` is the condition for the first, and `row` the size that
/// must be a multiple of the width if there are several rows, or else empty.
void write_versions(KernelWriter&, const Workload&, const Value& whole, const Value& row,
                    const std::function<void(bool full, bool aligned_rows)>& body);
/// If not, write_versions writes only the general one.
bool has_fast_version(const Target&, const Workload&);

}  // namespace steep::detail::jit
