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

// What the runtime and the engines call, in the order in which a trace meets them.

/// Replaces all that is only recorded, so that either engine can run the trace.
Trace lower(Trace, const GradientMemory& = {});
/// Prunes a lowered trace, after its caller has taken the faults that it knows already off the outputs.
Trace drop_unused_faults(Trace);
/// For a trace that is about to be cut into tiles.
Trace prepare_for_tiles(Trace);
Trace prepare_for_interpreter(Trace);

/// The JIT's first step, after which it looks for a cached plan. If it finds one, it skips the next two.
Trace prepare_for_lookup(Trace);
/// Takes a trace that is one loop, and says whether that would run without a launch for each pass.
using LoopJudge = std::function<bool(const Trace&)>;
/// Rolls the host loops that can run by element, and then those that the judge accepts, if need be with their
/// reductions deferred. Nothing if no loop has changed.
std::optional<Trace> with_rolled_loops(const Trace&, const LoopJudge& = {});
/// The JIT's last step before it plans.
Trace prepare_for_jit(Trace);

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
std::optional<Trace> defer_reductions(const Trace&, const LoopJudge&);

// `roll` takes the host loops that can run by element. roll.cpp has two more ways in, for other loops.

/// Rolls the host loops whose passes need whole arrays, if the judge accepts them.
std::optional<Trace> roll_whole_array_loops(const Trace&, const LoopJudge&);
/// The numbers that Table instructions read.
using Table = std::vector<std::uint64_t>;
/// Rolls every host loop that is too long for one kernel, whatever its body does, and hoists what does not change. It
/// adds to the table.
Trace roll_for_gradient(Trace, Table&);

/// For a pass that uses another, or itself on a body.
inline Trace applied(Pass& pass, Trace trace) {
  std::optional<Trace> changed = pass(trace);
  return changed ? std::move(*changed) : std::move(trace);
}

}  // namespace steep::detail::passes
