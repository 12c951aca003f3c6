// Math::Fast's contraction of a product and a sum. The driver may not contract, because other operations of the same
// program must round each step.
//
//     v0 = a * b;  v1 = v0 - c;      becomes      v1 = fma(a, b, -c);
#pragma once

#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

/// Like Code::apply with `fast`, for real numbers. A sum or difference takes in an operand that is a fast product.
Value apply_contracted(Code&, const Function&, Type domain, std::span<const Value> operands);

}  // namespace steep::detail::jit
