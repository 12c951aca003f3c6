// Derivatives through an OwnGradient, whose body is a user's pullback.
#pragma once

#include "core/passes/derivatives/backward.hpp"

namespace steep::detail::passes {

/// Hands the cotangent of its result to its operands.
void pull_through_own_gradient(Rewriter& values, Backward&, const std::vector<bool>& active, Id);

/// The tangent of its result, for those of its operands. The pullback is linear in its weights, so this is the
/// pullback's own transpose.
Id push_through_own_gradient(Rewriter& values, Id, std::span<const Id> tangents);

}  // namespace steep::detail::passes
