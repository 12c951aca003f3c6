// Runs a loop on whole arrays, pass by pass. Each engine brings its own arrays and its own way to run the body.
#pragma once

#include <vector>

#include "core/ir/primitives.hpp"

namespace steep::detail {

/// A loop's body as a trace that stands alone. Its Inputs are bound to the positions of the loop's operands, and its
/// test is a single truth value. The test comes before all that it does not need. An output may be an Input, or the
/// same as another.
Trace replayed_body(const Trace&, Id loop);

/// The number of passes, which the host must know. For a loop with a test, more than it can run.
std::int64_t most_passes(const Trace&, Id loop);

/// Tells such a trace, or a part of it, which pass is next.
void set_pass(Trace&, std::int64_t pass);

/// Gives the last value of each carry. `arrays` has the loop's operands, but for the number of passes.
/// `run_pass(pass, arrays)` gives the body's outputs, and `holds(array)` reads a truth value.
template <class Array, class RunPass, class Holds>
std::vector<Array> replay(const Trace& trace, Id id, std::vector<Array> arrays, RunPass run_pass, Holds holds) {
  const auto loop = trace.program[id].op.as<prim::Loop>();
  const std::int64_t passes = most_passes(trace, id);
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    std::vector<Array> next = run_pass(pass, arrays);
    if (loop.has_test() && !holds(next.back())) break;
    std::move(next.begin(), next.begin() + loop.carries, arrays.begin());
  }
  arrays.resize(loop.carries);
  return arrays;
}

}  // namespace steep::detail
