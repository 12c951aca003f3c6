// The list of passes.
#include "core/passes/passes.hpp"

#include <span>
#include <string_view>

#include "core/ir/primitives.hpp"
#include "core/support/log.hpp"

namespace steep::detail::passes {
namespace {

enum class Purpose {
  Needed,
  SavesWork,
  CleansUp,  ///< Recording leaves unused work only in bodies, so it is needed just for those or after a change.
};

struct Step {
  std::string_view name;
  Pass* pass;
  Purpose purpose;
};

// Every trace goes through these, before the scheduler weighs it.
constexpr Step kBeforeDerivatives[] = {
    {"drop_rewrite_marks", drop_rewrite_marks, Purpose::Needed},  // they are only for `explain`
    {"lower_writes", lower_writes, Purpose::Needed},              // parallel_for's writes become updates and scatters
    {"lower_faults", lower_faults, Purpose::Needed},              // checks become arithmetic on fault codes
};
// Here `differentiate` writes out the derivatives. It is no Step, since it also needs to know the memory at hand.
constexpr Step kAfterDerivatives[] = {
    {"lower_own_gradients", lower_own_gradients, Purpose::Needed},  // users' slopes and pullbacks have done their work
    {"lower_solves", lower_solves, Purpose::Needed},             // a solve becomes its solution, or its solver's loop
    {"split_transforms", split_transforms, Purpose::Needed},     // a long FFT becomes several, of a kernel each
    {"prune", prune, Purpose::CleansUp},                         // what those left unused goes
    {"hoist", hoist, Purpose::Needed},                           // invariant work leaves its loop
    {"share_selections", share_selections, Purpose::SavesWork},  // the quantiles of an array select together
    {"sink", sink, Purpose::SavesWork},  // but a replayed loop computes again what is not worth storing
};

// A recorded trace has the fault of each checked result as a further output. After lowering, most of those turn out to
// be known, and lib/runtime takes them off the list. This then drops what computed them.
constexpr Step kAfterFaults[] = {{"prune", prune, Purpose::Needed}};

// A trace that does not fit the device is cut into tiles at this point, while its offsets are still plain numbers.
// Equal work merges before each phase gets tiles of its own.
constexpr Step kForTiles[] = {{"simplify", simplify, Purpose::SavesWork}};

// The JIT first looks for a plan of the trace as it is, which spares a short one the passes below.
constexpr Step kForLookup[] = {{"separate_outputs", separate_outputs, Purpose::Needed}};

constexpr Step kForInterpreter[] = {
    {"simplify", simplify, Purpose::SavesWork},
    {"separate_outputs", separate_outputs, Purpose::Needed},
};

// The JIT keeps the trace from before this one, in case a loop turns out to need more arrays than a kernel takes.
constexpr Step kRolling{"roll", roll, Purpose::SavesWork};  // a host loop becomes a loop again

constexpr Step kForJit[] = {
    {"share_seeds", share_seeds, Purpose::SavesWork},         // the draws of a generator get one seed
    {"align_axes", align_axes, Purpose::SavesWork},           // a sweep computes along the axes of what it writes
    {"fold_reversals", fold_reversals, Purpose::SavesWork},   // a scan between reversals runs from the end
    {"simplify", simplify, Purpose::SavesWork},               // equal work merges, and views compose
    {"separate_outputs", separate_outputs, Purpose::Needed},  // each output gets memory of its own
};

void inspect(std::string_view heading, const Trace& trace) {
  if (logs(Topic::Passes)) {
    std::string text = to_string(trace);
    text.pop_back();
    log(Topic::Passes, "{}:\n{}", heading, text);
  }
  if (settings().verifies) verify(trace);
}

std::optional<Trace> reported(std::string_view name, std::optional<Trace> changed) {
  if (changed) {
    inspect(name, *changed);
  } else {
    log(Topic::Passes, "{}: nothing to do", name);
  }
  return changed;
}

std::optional<Trace> run_step(const Step& step, const Trace& trace, bool may_be_untidy) {
  if (step.purpose == Purpose::SavesWork && !settings().optimises) return {};
  return reported(step.name, step.purpose == Purpose::CleansUp && !may_be_untidy ? std::nullopt : step.pass(trace));
}

/// `may_be_untidy` says that an earlier change may have left unused instructions.
Trace run(std::span<const Step> steps, Trace trace, bool may_be_untidy = false) {
  may_be_untidy |= !trace.program.bodies.empty();
  for (const Step& step : steps) {
    std::optional<Trace> changed = run_step(step, trace, may_be_untidy);
    if (!changed) continue;
    may_be_untidy = true;
    trace = std::move(*changed);
  }
  return trace;
}

}  // namespace

Settings& settings() {
  static constinit Settings instance;
  return instance;
}

Trace lower(Trace trace, const GradientMemory& memory) {
  inspect("recorded", trace);
  const bool will_change =
      trace.program.contains<prim::Write, prim::Check, prim::FaultOf, prim::WithFault, prim::Derivatives>();
  trace = run(kBeforeDerivatives, std::move(trace));
  if (std::optional<Trace> written = reported("differentiate", differentiate(trace, memory)))
    trace = std::move(*written);
  return run(kAfterDerivatives, std::move(trace), will_change);
}

Trace drop_unused_faults(Trace trace) { return run(kAfterFaults, std::move(trace)); }
Trace prepare_for_tiles(Trace trace) { return run(kForTiles, std::move(trace)); }
Trace prepare_for_lookup(Trace trace) { return run(kForLookup, std::move(trace)); }
Trace prepare_for_interpreter(Trace trace) { return run(kForInterpreter, std::move(trace)); }

std::optional<Trace> with_rolled_loops(const Trace& trace, const LoopJudge& judge) {
  std::optional<Trace> rolled = run_step(kRolling, trace, true);
  if (!judge || !settings().optimises) return rolled;
  for (const auto& [name, pass] :
       {std::pair(kRolling.name, &roll_whole_array_loops), {"defer_reductions", &defer_reductions}}) {
    std::optional<Trace> further = pass(rolled ? *rolled : trace, judge);
    if (!further) continue;
    inspect(name, *further);
    rolled = std::move(further);
  }
  return rolled;
}

Trace prepare_for_jit(Trace trace) { return run(kForJit, std::move(trace)); }

}  // namespace steep::detail::passes
