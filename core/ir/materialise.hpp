// The one answer to "store it, or compute it again?"
//
// A Recipe sums up what it takes to compute a value from arrays in memory. Whoever meets a second use of a value says
// what kind of use that is, and the policy here decides. For `d = x - transpose(x)` of a vector, say, the recipe is
// cheap and expands smaller arrays, so d is computed again almost anywhere. For `exp(x)` it is costly, so a second
// kernel loads it.
#pragma once

#include <algorithm>
#include <vector>

#include "core/ir/cost.hpp"
#include "core/ir/program.hpp"

namespace steep::detail {

struct Recipe {
  /// The most that stands behind a value in its own size.
  enum class Basis : std::uint8_t { SmallerArrays, Positions, Draws, Memory };
  /// An operand beside its reader.
  enum class Size : std::uint8_t { Same, Smaller, SingleNumber };

  /// Above every threshold.
  static constexpr unsigned kLoopCost = 1 << 20;
  /// A longer chain of views is stored. Otherwise s = shift(s, ...) in a loop would lengthen the trace in every pass.
  static constexpr std::uint8_t kMostTrivialViews = 8;

  unsigned cost = 0;  ///< for each element, with all of its operands
  Basis basis = Basis::SmallerArrays;
  bool loads = false;        ///< it reads an array of several elements
  bool computes = false;     ///< it does more than move or generate elements
  bool moves = false;        ///< it is itself a view or a copy
  std::uint8_t views = 0;    ///< the most of those in a row
  std::uint8_t streams = 0;  ///< its loads from arrays of its own size, counted up to 2

  static Recipe in_memory(bool single_number);
  /// Makes a new recipe that of an operation, to which its operands are then added.
  void start(const Traits&);
  void add(const Recipe& operand, Size);

  /// Whether it is as cheap to compute as to load.
  bool is_trivial() const;
};

// These are inline because each evaluation calls them for each node.

inline Recipe Recipe::in_memory(bool single_number) {
  return {.cost = kLoadCost, .basis = Basis::Memory, .loads = !single_number, .streams = 1};
}

inline void Recipe::start(const Traits& traits) {
  const Nature nature = traits.nature;
  const bool is_heavy = nature == Nature::Loop || nature == Nature::Memory;
  cost = is_heavy ? kLoopCost : traits.cost;
  if (nature == Nature::Position) basis = Basis::Positions;
  if (nature == Nature::Draw) basis = Basis::Draws;
  if (is_heavy) basis = Basis::Memory;
  computes = is_heavy || nature == Nature::Arithmetic;
  moves = nature == Nature::Move;
  views = moves ? 1 : 0;
}

inline void Recipe::add(const Recipe& operand, Size size) {
  // A single number is computed once for many elements.
  if (size != Size::SingleNumber) cost = std::min(kLoopCost, cost + operand.cost);
  if (size == Size::Same) {
    basis = std::max(basis, operand.basis);
    streams = static_cast<std::uint8_t>(std::min(streams + operand.streams, 2));
  }
  loads |= operand.loads;
  computes |= operand.computes;
  const int in_a_row = std::min(operand.views, kMostTrivialViews) + (moves ? 1 : 0);
  views = std::max({views, operand.views, static_cast<std::uint8_t>(in_a_row)});
}

inline bool Recipe::is_trivial() const { return !computes && views <= kMostTrivialViews; }

Recipe::Size size_beside(const Program&, Id reader, Id operand, Access);
/// For each instruction, its recipe from those that are `stored`.
std::vector<Recipe> recipes_of(const Program&, const std::vector<bool>& stored);
/// The outputs, and the values that always have memory.
std::vector<bool> always_stored(const Program&);

/// How a value is needed again within one evaluation.
enum class Reuse {
  InSeveralKernels,  ///< once in each
  InSeveralSweeps,   ///< of a work item
  Repeatedly,        ///< several times for each of its elements, as by a broadcast or a stencil
  InScatter,         ///< once in a scatter, and in other kernels too, such as the check of its indices
  InEachPass,        ///< of a replayed loop
  RowByRow,          ///< by an inner loop, which reads one row of it in each pass
  InLaterPiece,      ///< of a trace that is too long to be planned at once
};
bool should_store(const Recipe&, Reuse, bool single_number);

/// What is known of an array that a user holds, and so may need in a later evaluation.
struct History {
  std::size_t elements, bytes;
  unsigned runs;      ///< how often the work has been done without being stored
  bool frees_memory;  ///< storing it would free an array that is at least as large
};
bool should_store(const Recipe&, const History&);
/// No more runs than this make a difference.
inline constexpr unsigned kMostCountedRuns = 16;

}  // namespace steep::detail
