// Gives all the draws of one generator, in and around the loops of a trace, the same instruction for their seed. A
// kernel then works out the generator's round keys once. Several copies of them would crowd a GPU's registers.
//
//     %1 = random seed(7) 0                %0 = constant 7
//     %2 = loop %1                 ->      %1 = random %0 0
//       %2.3 = random seed(7) pass         %2 = loop %1 %0
//                                            %2.3 = random %0 pass
//
// A trace without loops is left alone, so that its Program does not depend on its seeds.
#include <functional>
#include <map>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// Gives the instruction for a seed, in the trace or body that is being written.
using SeedSource = std::function<Id(std::uint64_t bits)>;

void copy_with_seeds(Rewriter& rewriter, const SeedSource& seed) {
  const Trace& trace = rewriter.from;
  for (Id id = 0; id < trace.program.size(); ++id) {
    const InstructionView at{trace, id};
    if (is_replayed_loop(at.op())) {
      rewriter.copy_with_body(id, applied(share_seeds, trace.body(id)));
    } else if (at.op().is<prim::Loop>()) {
      LoopRewriter loop(rewriter, id);
      copy_with_seeds(loop.inside, [&](std::uint64_t bits) { return loop.builder.capture(seed(bits)); });
      loop.finish();
    } else if (at.op().is<prim::Random>() && at.number(0)) {
      rewriter[at.operand(0)] = seed(trace.bindings.values[at.operand(0)]);
    }
    rewriter.copy(id);
  }
}

}  // namespace

std::optional<Trace> share_seeds(const Trace& trace) {
  if (!trace.program.contains<prim::Loop>() || !trace.program.contains<prim::Random>()) return {};
  TraceBuilder out(trace.program.size());
  Rewriter rewriter(trace, out);
  std::map<std::uint64_t, Id> seeds;
  copy_with_seeds(rewriter, [&](std::uint64_t bits) {
    const auto [entry, added] = seeds.try_emplace(bits);
    if (added) entry->second = out.constant(bits);
    return entry->second;
  });
  return rewriter.finish();
}

}  // namespace steep::detail::passes
