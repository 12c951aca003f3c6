// Finds the values that a gradient passes through: those that move with a parameter, and that move a result in turn.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::passes {

/// Which Parameters of a body move, by their positions, and which of its outputs have a cotangent.
struct Ends {
  std::vector<bool> parameters, outputs;
};

/// For each instruction.
std::vector<bool> find_active(const Program&, const Ends&);
/// Throws ArgumentError if a derivative would pass through a user's function that has none.
void require_derivatives(const Program&, const Ends&);
/// For a function with a pullback of its own, which moves with more than its operands.
[[noreturn]] void throw_for_unseen_operand();
/// Those of a loop's body, given what is active around it. A carry is at both ends, or at neither.
Ends ends_of_body(const Program&, Id loop, const std::vector<bool>& active);

}  // namespace steep::detail::passes
