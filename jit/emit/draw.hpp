// Computes elements of a random array, in place of a load.
#pragma once

#include "core/ir/primitives.hpp"
#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

Value draw(Code&, const Lanes&, prim::Random, Type, std::span<const Value> operands, const Index&);

}  // namespace steep::detail::jit
