// The tape of an mpi::gradient, which has each global reduction as the reduction of this process's part.
#pragma once

#include "lib/trace/tape.hpp"
#include "mpi/group.hpp"

namespace steep::detail::mpi {

class GradientTape {
 public:
  GradientTape(std::span<const Value> parameters, const Layout&);
  GradientTape(const GradientTape&) = delete;
  GradientTape& operator=(const GradientTape&) = delete;
  ~GradientTape() { innermost_ = outer_; }

  /// Whether this thread's innermost tape is one of these, for the same stretches.
  static bool is_innermost(const Layout&);
  /// If so, lets the result of a global reduction stand there for that of the part.
  static void note_reduction(const Value& result, Reducer, const Value& part, const Layout&);

  Tape tape;

 private:
  static inline thread_local constinit GradientTape* innermost_ = nullptr;
  GradientTape* outer_;
  const Layout& layout_;
};

/// The operand of such a reduction is marked by a Reshape to its own shape, which nothing else records.
bool marks_part(const Trace&, Id);

/// The same elements, as an array that no tape has met.
Value off_tapes(const Value&);

}  // namespace steep::detail::mpi
