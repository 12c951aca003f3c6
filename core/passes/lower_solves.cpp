// Replaces each Solve, which is needed only until all derivatives are written; see derivatives/solves.hpp.
//
// One that the user called has its solution as an operand. One that a derivative added has none yet, and becomes the
// solver's loop, which is in its body.
//
//     %2 = solve %b %x, solved        ->    %3 = exp %x
//     %3 = exp %2
#include <array>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {

std::optional<Trace> lower_solves(const Trace& trace) {
  using prim::Solve;
  if (!trace.program.contains<Solve>()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    const Operation& op = trace.program[id].op;
    if (!trace.program[id].has_body()) return;
    if (op.is<Solve>() && op.as<Solve>().is_solved)
      return rewriter.bind_results(id, std::array{rewriter.operands(id)[Solve::kSolution]});
    Trace body = applied(lower_solves, trace.body(id));
    if (op.is<Solve>()) {
      rewriter.bind_results(id, std::array{inlined(body, rewriter.out(), rewriter.operands(id))[Solve::kSolved]});
    } else {
      rewriter.copy_with_body(id, std::move(body));
    }
  });
}

}  // namespace steep::detail::passes
