// Orders a trace into passes. A pass walks one shape chunk by chunk, and keeps only what later ones need.
#pragma once

#include <vector>

#include "core/ir/loops.hpp"

namespace steep::detail::interp {

struct Pass {
  std::uint32_t shape;
  std::vector<Id> steps;
};

struct Passes {
  std::vector<Pass> passes;
  std::vector<bool> stored;  ///< whether the whole array is kept, rather than its current chunk
};

/// Inputs and single numbers exist whole from the start, and are in no pass.
bool is_given(const Program&, Id);
/// Whether `step` can take operand k of `reader` chunk by chunk, as that is computed.
bool streams(const Program&, Id step, Id reader, std::size_t k);

/// Calls `visit(operand, streams)` for all that a step reads. A loop is in no pass; each of its results reads for it.
template <class Visit>
void each_read(const Program& program, const Loops& loops, Id step, Visit visit) {
  if (loops.inside(step)) return;
  const bool exits = program[step].op.kind == Kind::Exit;
  const Id first = exits ? loop_of_exit(program, step) : step, last = exits ? loops.partner[first] : step;
  for (Id reader = first; reader <= last; ++reader) {
    for (std::size_t k = 0; k < program[reader].op.arity; ++k) {
      if (program[reader].in[k] < first) visit(program[reader].in[k], streams(program, step, reader, k));
    }
  }
}

Passes order_passes(const Program&, const Loops&);

}  // namespace steep::detail::interp
