// Runs a widened trace on this process's columns, by recording it as nodes of the graph.
//
// Whatever turns split values into a whole one is a collective: a reduction along X, a scatter or a matrix product. A
// loop that holds none stays a loop. Any other is recorded and evaluated pass by pass.
#pragma once

#include "mpi/narrow.hpp"

namespace steep::detail::mpi {

/// Collective. It takes this process's arrays for the Parameters, and gives the outputs.
std::vector<Value> play_back(const Trace&, std::vector<Value> arguments, const Narrowing&, const Exchange&);

}  // namespace steep::detail::mpi
