// Reverse mode through pullbacks that cannot be traced, and so must be called on the way back.
#pragma once

#include "lib/trace/tape.hpp"

namespace steep::detail {

/// Gives the gradients of `sum(weights * value)` by the first `parameters.size()` Parameters of a history. Its outputs
/// are the value, and then the operands of each opaque call in turn.
std::vector<Value> staged_gradient(const Captured& history, std::span<const Value> parameters,
                                   std::span<const OpaqueCall>, const Value& weights);

}  // namespace steep::detail
