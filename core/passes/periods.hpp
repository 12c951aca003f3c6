// Guesses where a trace holds the unrolled passes of a host loop, and how long one pass is.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::passes {

/// `passes` stretches of `period` instructions that do the same.
struct Repetition {
  Id start, period, passes;
  Id lag = 1;  ///< how many passes back a pass reads, at most

  /// The start of the first pass that reads no starting value. The other passes are compared with it.
  Id model() const { return start + lag * period; }
  Id end() const { return start + period * passes; }
};

/// Fewer passes than this stay unrolled.
inline constexpr Id kFewestPasses = 4;

/// The instructions at `anchor` look like those one period later.
struct Guess {
  Id anchor, period;
  Id earliest;  ///< where a repetition around the anchor may start

  /// A body may look like several copies of a shorter one, as when it updates two arrays alike. These are the guess
  /// and its first few multiples, as far as its likeness lasts for two of their passes.
  std::vector<Guess> multiples(const Program&) const;
  /// Where the likeness begins, and how many passes it lasts from there, up to `most`. It ignores operands and sizes.
  Repetition extent(const Program&, Id most) const;
};

/// Offers each guess to `prove`, and goes on after the repetition that this gives, if any. Of nested loops, the inner
/// is offered first. It takes linear time for each size of period that it has to try.
void scan_for_periods(const Program&, const std::function<std::optional<Repetition>(const Guess&)>& prove);

/// Whether each pass must wait for whole arrays of the one before, so that passes cannot share a kernel. It judges by
/// the last three. `patches` is from find_patches().
bool is_serial(const Program&, const std::vector<bool>& patches, const Repetition&);
/// So many passes show how a loop goes on, after its start.
inline constexpr Id kPassesToSettle = 12;

/// Whether a cut before this instruction would part a loop from its results.
bool is_within_loop(const Program&, Id);

}  // namespace steep::detail::passes
