// Lets the kernels of a loop know the small offsets along X that every pass shares. See jit/emit/assumptions.hpp.
#pragma once

#include "jit/plan/piece.hpp"

namespace steep::detail::jit {

/// Both bind the piece to its passes, one after another.
void add_hints(Piece&, const Trace& whole);
bool hints_hold(Piece&, const Trace& whole);

}  // namespace steep::detail::jit
