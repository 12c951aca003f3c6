// Calls a row of the function table, whatever its number of operands.
#pragma once

#include "core/ir/function.hpp"

namespace steep::test {

/// `operand(k)` gives the Value for each place k that the row has.
template <class OperandAt>
detail::Value call_row(const detail::Function& function, detail::Type type, OperandAt operand) {
  static_assert(detail::kMostFunctionOperands == 4);
  if (function.arity == 1) return apply(function, type, {operand(0)});
  if (function.arity == 2) return apply(function, type, {operand(0), operand(1)});
  if (function.arity == 3) return apply(function, type, {operand(0), operand(1), operand(2)});
  return apply(function, type, {operand(0), operand(1), operand(2), operand(3)});
}

}  // namespace steep::test
