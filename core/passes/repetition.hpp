// Finds the unrolled passes of host loops, for core/passes/roll.cpp.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::passes {

/// `passes` copies of `period` instructions that differ only in their numbers.
struct Repetition {
  Id start, period, passes;

  Id end() const { return start + period * passes; }
};

/// Repetitions that do not overlap, in order, each of which can run by itself for each element.
/// Of nested ones, it gives the inner. `last_use` is from last_uses().
std::vector<Repetition> find_repetitions(const Trace&, const std::vector<Id>& last_use);

}  // namespace steep::detail::passes
