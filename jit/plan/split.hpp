// Cuts a long trace into pieces, so that kernels and their argument lists stay bounded.
#pragma once

#include <cstddef>
#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// The pieces share one list of arrays: the whole trace's inputs, then each piece's outputs in turn.
/// A piece's Inputs are bound to positions in that list.
struct Pieces {
  std::vector<Trace> traces;
  std::vector<std::size_t> outputs;  ///< where the whole trace's outputs are in the list
};

/// About 500 simple operations, or 40 arrays.
inline constexpr unsigned kPieceWeight = 512;

/// A periodic trace is cut at the same point of its period, so that the pieces share a plan.
Pieces split(Trace, std::size_t input_count, unsigned most_weight = kPieceWeight);

}  // namespace steep::detail::jit
