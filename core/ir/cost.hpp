// The one cost model. Its unit is an addition, and it starts from the cost in each primitive's traits.
#pragma once

#include "core/ir/program.hpp"

namespace steep::detail {

/// A Program does not say how often its loops run, and nothing says so for a loop with a test.
inline constexpr std::size_t kAssumedPasses = 128;

/// An element that streams through a kernel, which can compute meanwhile.
inline constexpr unsigned kStreamCost = 2;
/// An element that would not have to be in memory at all: its load, and its share of the store.
inline constexpr unsigned kLoadCost = 8;

/// The work for each element.
inline unsigned cost_of(const Operation& op) { return op.traits().cost; }
/// The work for each element in one pass of a body. An inner loop counts as one of its passes.
std::size_t cost_of_pass(const Program& body);

/// How much an instruction adds to a kernel's code, in simple operations.
unsigned code_size(const Program&, Id);

/// The work of all elements and passes, as the interpreter would do it. It stops counting once it has reached `enough`.
double interpreted_work(const Trace&, double enough);
/// Whether that had to assume the number of a loop's passes.
bool has_unknown_passes(const Trace&);

}  // namespace steep::detail
