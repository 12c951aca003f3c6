// The transpose of each primitive that a derivative rule may apply to a tangent.
#pragma once

#include <variant>

#include "core/passes/derivatives/cotangent.hpp"

namespace steep::detail::passes {

using Term = std::variant<Id, BoxTerm, ScatteredTerm>;

/// What operand k of an instruction that is linear in it gets of the instruction's cotangent.
/// That has the instruction's shape, or for an elementwise one any shape to which it broadcasts.
Term transposed(TraceBuilder&, Id instruction, std::size_t k, Id cotangent);

}  // namespace steep::detail::passes
