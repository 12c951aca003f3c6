// Turns a process's tape into that of a run on the whole arrays.
//
// The order of a gradient's sums follows the shapes. So every process differentiates the same trace as a plain run
// would, and finds the same collectives in it. The split values have a width there that nothing else has: the total if
// that is free. An operation that needs other columns stays local, behind a Reshape to the width of the stretch, and so
// the result is no valid trace. It is only for mpi/playback.hpp.
#pragma once

#include "mpi/exchange.hpp"
#include "mpi/split_values.hpp"

namespace steep::detail::mpi {

struct Widening {
  std::size_t width;  ///< of every split value
  bool shifts_draws;  ///< each split draw starts at the stretch, and has lost the operand that says so
};

/// Collective.
Widening choose_widening(const Trace& body, const SplitValues&, const Layout&, const Exchange&);
/// Throws ArgumentError if the gradient would go through an operation that needs other processes' columns.
Trace widened(const Trace& body, const SplitValues&, Widening, const Layout&);

}  // namespace steep::detail::mpi
