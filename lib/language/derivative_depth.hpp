// Bounds how deeply users' slopes and pullbacks are recorded within each other.
#pragma once

#include <algorithm>
#include <span>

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

  /// Whether a derivative may come to pass through this operand. Tapes do not follow what a loop's body computes.
  static bool needs_derivative_by(const Value& operand) {
    return Tape::is_open() && depth_ < kSlope * Tape::count() && is_real(operand.type()) &&
           operand.shape().size() != 0 && (operand.node().scope != 0 || Tape::moves(operand.node()));
  }

 private:
  static inline thread_local constinit unsigned depth_ = 0;
  Step step_;
};

}  // namespace steep::detail
