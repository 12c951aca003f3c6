// Finds the unrolled passes of the host loops that can run by element, for core/passes/roll.cpp.
#pragma once

#include <vector>

#include "core/passes/periods.hpp"

namespace steep::detail::passes {

/// Repetitions that do not overlap, in order, whose passes differ only in their numbers.
/// Of nested ones, it gives the inner. `last_use` is from last_uses().
std::vector<Repetition> find_repetitions(const Trace&, const std::vector<Id>& last_use);

}  // namespace steep::detail::passes
