// What it takes to cut a loop in two at its sums over the paths, and to join such sums from their subtrees.
#pragma once

#include <functional>

#include "core/ir/rewriter.hpp"

namespace steep::detail::passes {

/// For each instruction of a body, whether it needs one of some values, of this pass or an earlier one.
std::vector<bool> find_late(const Trace& body, std::size_t carries, const std::function<bool(Id)>& is_first_late);

/// The width of rows for so many subtrees. The rest must hold the reducer's identity.
std::size_t padded_for_tree(std::size_t subtrees);
/// Joins the subtrees along X.
Id joined_as_tree(TraceBuilder&, Reducer, Id rows);

}  // namespace steep::detail::passes
