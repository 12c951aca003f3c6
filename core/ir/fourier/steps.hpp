// The order of operations in a Fourier transform. Results depend on it, so it is a format.
//
// A transform of length n takes one *step* of Stockham's algorithm for each factor of n: the odd primes in rising
// order, each 5 or 7 with a 2 after it while there is one, then the 4s, and then any 2 that is left. Before a step, the
// line holds transforms of the length `span`, and the step joins them `radix` at a time. For each j below n / radix,
// with k = j % span:
//
//     v[t] = in[j + t * n / radix] * root(k * t, span * radix)        the *twiddle*, which the first step leaves out
//     v    = the transform of v                                       the *butterfly*
//     out[(j - k) * radix + k + t * span] = v[t]
//
// Consecutive steps whose radices multiply to m act on separate sets of m elements, in just this pattern. So an engine
// may take any group of steps as one, in registers or in one kernel, and no bit changes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/ir/fourier/roots.hpp"

namespace steep::detail::fourier {

/// A butterfly's work grows with the square of its radix. Bluestein's algorithm, for larger primes, is less accurate
/// than a butterfly up to here.
inline constexpr std::size_t kLargestRadix = 31;

/// The twiddles lie in a table. It has one row for each step, each t from 1 on, and each of the two parts.
///
/// A long step would need as many twiddles as it has elements. So its row has `fine` roots less 1, for k % fine, and
/// then one root for each k / fine. Its twiddle is `coarse + coarse * fine`.
struct Step {
  std::size_t radix, span;
  std::size_t table;  ///< where its first row begins
  std::size_t fine;   ///< a power of two, or 0 if its rows have an entry for each k

  bool has_twiddles() const { return span > 1; }
  std::size_t row_length() const { return fine == 0 ? span : fine + (span - 1) / fine + 1; }
  std::size_t row(std::size_t t, std::size_t part) const { return table + (2 * (t - 1) + part) * row_length(); }
};
using Steps = std::span<const Step>;

/// Whether no prime factor is above kLargestRadix.
bool has_steps(std::size_t length);
std::vector<Step> steps_of(std::size_t length);
/// The product of the radices.
std::size_t radix_of(Steps);
/// Cuts steps into groups whose radices multiply to at most `most`, or that have only one step. Takes the fewest
/// groups, and keeps the largest of them small.
std::vector<Steps> in_groups(Steps, std::size_t most);

/// A kernel may load a whole vector that begins at any entry.
std::vector<double> twiddle_table(Steps);

/// root(k, radix) for each k.
std::span<const Pair<double>> roots_of_radix(std::size_t radix);

}  // namespace steep::detail::fourier
