// Chooses what an evaluation stores beyond what was asked for. docs/evaluation.md lists the rules.
#pragma once

#include "lib/trace/walk.hpp"

namespace steep::detail {

/// What unevaluated traces may keep alive, in arrays that no user holds.
inline constexpr std::size_t kMostPinnedBytes = std::size_t{256} << 20;

/// `variables` are those that were assigned last, and `read_size` is the size of the largest array that is read. The
/// nodes that it adds to the walk stay alive through `alive`, which must outlast the graph's lock.
void keep_for_later(Walk&, std::span<const NodeRef> variables, std::size_t read_size, std::vector<NodeRef>& alive);

}  // namespace steep::detail
