// Bounds how deeply users' slopes and pullbacks are recorded within each other.
#pragma once

#include "lib/trace/tape.hpp"

namespace steep::detail {

/// A slope may call its own function, as that of exp does, whose slope would then be recorded without end. But each
/// open derivative goes through one level of slopes. It goes through two of pullbacks at most, as forward mode
/// transposes one.
class DerivativeDepth {
 public:
  enum Step : unsigned { kPullback = 1, kSlope = 2 };

  explicit DerivativeDepth(Step step) : step_(step) { depth_ += step; }
  DerivativeDepth(const DerivativeDepth&) = delete;
  DerivativeDepth& operator=(const DerivativeDepth&) = delete;
  ~DerivativeDepth() { depth_ -= step_; }

  static bool has_room() { return Tape::is_open() && depth_ < kSlope * Tape::count(); }
  /// Whether a derivative may come to pass through an array. Tapes do not follow what a loop's body computes.
  static bool needs_derivative_by(const Value& array) {
    return has_room() && is_real(array.type()) && array.shape().size() != 0 &&
           (array.node().scope != 0 || Tape::has_paused() || Tape::moves(array.node()));
  }

 private:
  static inline thread_local constinit unsigned depth_ = 0;
  Step step_;
};

}  // namespace steep::detail
