// Computes prim::Subtrees: by itself, or by the work items whose paths it reduces.
#pragma once

#include "jit/emit/element.hpp"
#include "jit/emit/sweep.hpp"
#include "jit/plan/ways.hpp"

namespace steep::detail::jit {

Value compute_subtree(prim::Subtrees, const Element&);

/// Opens the blocks that run once for each of a work item's tasks, in an order that suits the function below.
Column open_column_by_lanes(KernelWriter&, const Merge&);

/// The current stage patches `rows` with subtrees. A CPU needs `running`, a home of its own in their shape.
void write_subtrees(KernelWriter&, const Column&, const Home& rows, const std::optional<Home>& running);

}  // namespace steep::detail::jit
