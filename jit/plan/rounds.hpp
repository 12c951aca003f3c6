// Finds the host loops that cannot run by element. One pass of each is planned, and replayed for all.
#pragma once

#include <vector>

#include "core/passes/periods.hpp"

namespace steep::detail::jit {

using passes::Repetition;

/// Repetitions in order. Their passes may differ in numbers, in extents and in the arrays that they read, and any of
/// their values may be needed later. The second pass is the model, if there are several: operands or shapes that are
/// the same in it are so in every pass. `last_use` is from last_uses().
std::vector<Repetition> find_rounds(const Trace&, const std::vector<Id>& last_use, unsigned most_weight);

/// What an instruction adds to a piece: its code, and its array if it has one.
unsigned weight_of(const Program&, Id, bool is_output, unsigned most_weight);
inline constexpr unsigned kArrayWeight = 12;

}  // namespace steep::detail::jit
