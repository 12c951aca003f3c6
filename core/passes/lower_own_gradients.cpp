// Drops users' slopes and pullbacks, which stay in a trace only until all its derivatives are written.
//
//     %2 = with_slope %1 %x %slope    ->    %3 = exp %1
//     %3 = exp %2
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {

std::optional<Trace> lower_own_gradients(const Trace& trace) {
  using prim::OwnGradient;
  if (!trace.program.contains<OwnGradient, prim::UserCall>()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    const Operation& op = trace.program[id].op;
    if (op.is(fn::with_slope) || op.is(fn::stop_gradient)) rewriter[id] = rewriter.operands(id)[0];
    if (!trace.program[id].has_body()) return;
    Trace body = applied(lower_own_gradients, trace.body(id));
    if (!op.is<OwnGradient>()) {
      rewriter.copy_with_body(id, std::move(body));
      return;
    }
    // Pruning leaves nothing of the pullback, unless it checks indices.
    std::vector<Id> results = inlined(body, rewriter.out(), rewriter.operands(id));
    results.erase(results.begin() + 1, results.begin() + 1 + op.as<OwnGradient>().operands);
    rewriter.bind_results(id, results);
  });
}

}  // namespace steep::detail::passes
