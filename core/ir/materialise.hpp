// The one answer to "store it, or compute it again?"
//
// A Recipe sums up what it takes to compute a value from arrays in memory. Whoever meets a second use of a value says
// what kind of use that is, and the policy here decides. For `d = x - transpose(x)` of a vector, say, the recipe is
// cheap and expands smaller arrays, so d is computed again almost anywhere. For `exp(x)` it is costly, so a second
// kernel loads it.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail {

struct Recipe {
  /// The most that stands behind a value in its own size.
  enum class Basis : std::uint8_t { SmallerArrays, Positions, Draws, Memory };
  /// An operand beside its reader.
  enum class Size : std::uint8_t { Same, Smaller, SingleNumber };

  unsigned cost = 0;  ///< for each element, with all of its operands
  Basis basis = Basis::SmallerArrays;
  bool loads = false;      ///< it reads an array of several elements
  bool computes = false;   ///< it does more than move or generate elements
  bool moves = false;      ///< it is itself a view or a copy
  std::uint8_t views = 0;  ///< the most of those in a row

  static Recipe in_memory(bool single_number);
  /// An operation that is not in memory, before its operands are added.
  static Recipe of(const Traits&);
  void add(const Recipe& operand, Size);

  /// Whether it is as cheap to compute as to load.
  bool is_trivial() const;
};

/// For each instruction, its recipe from those that are `stored`.
std::vector<Recipe> recipes_of(const Program&, const std::vector<bool>& stored);
/// The outputs, and the values that always have memory.
std::vector<bool> always_stored(const Program&);

/// How a value is needed again within one evaluation.
enum class Reuse {
  InSeveralKernels,  ///< once in each
  Repeatedly,        ///< several times for each of its elements, as by a broadcast or a stencil
  InEachPass,        ///< of a replayed loop
  InLaterProgram,    ///< of a trace that is too long for one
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
