// Tells the gradients of a trace how much they may keep.
#pragma once

#include "core/passes/passes.hpp"

namespace steep::detail {

/// `in_use` is what the evaluation's own inputs and results take. A large wish may open the device, to ask it.
passes::Budget budget_of_gradient(std::size_t wanted, std::size_t in_use);

}  // namespace steep::detail
