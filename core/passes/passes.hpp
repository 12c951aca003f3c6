// The passes, each of which turns a trace into another with the same results. passes.cpp lists them in their order.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "core/ir/program.hpp"

namespace steep::detail::passes {

/// What a gradient may keep for the way back.
struct Budget {
  std::size_t bytes = SIZE_MAX;
  std::size_t largest_array = SIZE_MAX;
  std::size_t most_slots = SIZE_MAX;  ///< for the checkpoints of a loop whose passes are not known

  Budget with(std::size_t other_bytes) const { return {other_bytes, largest_array, most_slots}; }
  Budget without(std::size_t used) const { return with(bytes - std::min(bytes, used)); }
};

/// How the gradients of a trace learn of the memory at hand, and tell what they did with it.
struct GradientMemory {
  /// Gives the budget for one that would like so many bytes. Without it, there is no limit.
  std::function<Budget(std::size_t wanted)> budget_for = {};
  /// Whether independent paths may run in blocks.
  bool allows_blocks = true;
  /// Gets a sentence on each choice.
  std::function<void(const std::string&)> note = {};
};

/// Replaces all that is only recorded, so that either engine can run the trace.
Trace lower(Trace, const GradientMemory& = {});
Trace drop_unused_faults(Trace);
/// These take a lowered trace, or a part of one, and make it ready for an engine.
Trace prepare_for_tiles(Trace);
Trace prepare_for_lookup(Trace);
Trace prepare_for_interpreter(Trace);
Trace prepare_for_jit(Trace);
/// Takes a trace that is one loop, and says whether that would run without a launch for each pass.
using LoopJudge = std::function<bool(const Trace&)>;
/// This comes before the last of those. It rolls the host loops that can run by element, and then those that the judge
/// accepts, if need be with their reductions deferred. Nothing if no loop has changed.
std::optional<Trace> with_rolled_loops(const Trace&, const LoopJudge& = {});

/// For tests. Only while no thread evaluates.
struct Settings {
  bool verifies = false;  ///< `verify` runs after each pass
  bool optimises = true;  ///< the passes that only save work run too
};
Settings& settings();

// A pass gives nothing if it has nothing to do. Each is explained in the file of its name.

using Pass = std::optional<Trace>(const Trace&);
Pass drop_rewrite_marks, lower_writes, lower_faults, lower_own_gradients, lower_solves, prune, hoist, sink, roll,
    share_seeds, align_axes, fold_reversals, share_selections, simplify, separate_outputs, split_transforms;

std::optional<Trace> differentiate(const Trace&, const GradientMemory&);
/// The numbers that Table instructions read.
using Table = std::vector<std::uint64_t>;
/// Rolls every host loop that is too long for one kernel, and hoists what does not change. It adds to the table.
Trace with_long_loops_rolled(Trace, Table&);
std::optional<Trace> roll_if(const Trace&, const LoopJudge&);
std::optional<Trace> defer_reductions(const Trace&, const LoopJudge&);

/// For a pass that uses another, or itself on a body.
inline Trace applied(Pass& pass, Trace trace) {
  std::optional<Trace> changed = pass(trace);
  return changed ? std::move(*changed) : std::move(trace);
}

}  // namespace steep::detail::passes
