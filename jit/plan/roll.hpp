// Turns the unrolled passes of a host loop back into a loop.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// `passes` copies of `period` instructions that differ only in their numbers.
struct Repetition {
  Id start, period, passes;

  Id end() const { return start + period * passes; }
};

/// Repetitions that do not overlap, in order, each of which can run by itself for each element.
/// Of nested ones, it gives the inner. `last_use` is from last_uses().
std::vector<Repetition> find_repetitions(const Program&, const std::vector<Id>& last_use);

/// The same values from a trace with loops, which may nest. The number of passes is a binding.
Trace roll_loops(Trace);

}  // namespace steep::detail::jit
