// Finds the work that each path does by itself. Paths lie along X.
#pragma once

#include <vector>

#include "core/ir/rules.hpp"

namespace steep::detail::passes {

enum class Share : std::uint8_t {
  Whole,    ///< It has no paths, or it needs several at once.
  ByPath,   ///< Any block of its paths can be computed from that block of its operands.
  Reduced,  ///< It reduces the paths. The results of the blocks join in its own order.
  Added,    ///< It is a scatter or a product over the paths. The results of the blocks add up, but in another order.
};
inline bool joins_paths(Share share) { return share >= Share::Reduced; }

/// For each instruction. In a body, each Parameter with paths is by path.
std::vector<Share> find_shares(const Trace&, std::size_t paths, bool is_body = false);
/// What joins the paths for a Reduced or Added value: itself, or for a loop's Result what each pass stacks there.
Operation joining_operation(const Trace&, Id);

/// Frees what joins the paths from what follows, so that it can be done block by block. A scatter gets a base of zeros.
/// A loop only stacks such results, and a second loop does the rest.
Trace with_joins_apart(const Trace&, std::size_t paths);

}  // namespace steep::detail::passes
