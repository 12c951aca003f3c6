// Lets the kernels of a loop know the small offsets along X that every pass shares. See jit/emit/assumptions.hpp.
#pragma once

#include "jit/plan/piece.hpp"

namespace steep::detail::jit {

/// The Constants of a loop's body that are such offsets.
std::vector<Id> small_offsets(const Trace& body);

/// Both bind the piece to its passes, one after another.
void add_hints(Piece&, const Trace& whole);
bool hints_hold(Piece&, const Trace& whole);

}  // namespace steep::detail::jit
