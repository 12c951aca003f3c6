// Orders a trace into sweeps. A sweep walks one shape chunk by chunk, and keeps only what later ones need.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::interp {

struct Sweep {
  std::uint32_t shape;
  std::vector<Id> steps;
};

struct Sweeps {
  std::vector<Sweep> list;
  std::vector<bool> stored;   ///< whether the whole array is kept, rather than its current chunk
  std::vector<bool> patches;  ///< whether it is applied to its base, as one step
};

/// Inputs and single bound numbers exist whole from the start, and are in no sweep.
bool is_given(const Program&, Id);

Sweeps order_sweeps(const Trace&);

}  // namespace steep::detail::interp
