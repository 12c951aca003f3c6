// Reverse mode for one body: a trace that computes its values, and then goes back through them.
#pragma once

#include <optional>
#include <vector>

#include "core/ir/rewriter.hpp"
#include "core/passes/derivatives/activity.hpp"
#include "core/passes/derivatives/kept.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {

struct PullbackRequest {
  Ends ends;  ///< The body must have each Parameter that moves.
  /// How many of the first Parameters get their complete cotangent as an output. In a loop's body they are the carries.
  std::size_t totals;
  bool is_loop_body = false;
  /// Of the first output's cotangent, if that is not the output's own.
  std::optional<Shape> seed_shape = {};
  std::vector<Id> fresh_writes = {};  ///< see fresh_writes.hpp
};

/// A trace that computes a body's values and then its cotangents.
///
///     Parameters                                    Outputs
///     the body's own                                the body's own
///     the number of the pass, or 0 outside a loop
///     a cotangent for each of `ends.outputs`        a cotangent for each of `ends.parameters` below `totals`
///     each of `sums`, so far                        each of `sums`, with this pass added
struct Pullback {
  /// A part of the cotangent of an array that a loop reads in each pass.
  struct Sum {
    std::size_t position;  ///< of that array among the Parameters
    Shape shape;
  };

  Trace trace;
  std::vector<Id> values;       ///< what stands there for each instruction of the body
  Id first_going_back = kNone;  ///< the instructions before it compute those values
  std::vector<Sum> sums;
  Kept kept;

  /// For each instruction of the body, whether the way back reads its value.
  std::vector<bool> find_read_going_back() const;
};

/// The budget changes what is computed twice, and never a result.
Pullback pull_back(const Trace& body, const PullbackRequest&, Budget);

}  // namespace steep::detail::passes
