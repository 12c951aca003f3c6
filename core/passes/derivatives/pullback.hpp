// Reverse mode for one body: a trace that computes its values, and then goes back through them.
#pragma once

#include <optional>
#include <string>

#include "core/ir/rewriter.hpp"
#include "core/passes/derivatives/activity.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {

/// What is kept for the way back.
struct Kept {
  std::size_t bytes = 0;
  std::size_t state_bytes = 0;  ///< what one pass or operation takes, however often it is computed again
  std::size_t heaviest_bytes = 0;
  std::size_t width = 1;           ///< of the heaviest array among them
  std::vector<std::string> notes;  ///< a sentence on each choice

  void weigh(std::size_t array_bytes, std::size_t array_width) {
    if (array_bytes > heaviest_bytes) width = array_width;
    heaviest_bytes = std::max(heaviest_bytes, array_bytes);
  }
};

struct PullbackRequest {
  Ends ends;  ///< The body must have each Parameter that moves.
  /// The Parameters below this get a whole cotangent. In a loop's body they are the carries.
  std::size_t totals;
  bool is_loop_body = false;
  /// Of the first output's cotangent, if that is not the output's own.
  std::optional<Shape> seed_shape = {};
  std::vector<Id> fresh_writes = {};  ///< see fresh_writes.hpp
};

/// The Parameters are the body's own, the pass, a cotangent for each output at its ends, and then the sums.
/// The outputs are the body's own, a cotangent for each of the `totals` at its ends, and then the sums again.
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

/// For a note, as in "1.5 GB".
std::string size_in_words(std::size_t bytes);

}  // namespace steep::detail::passes
