// Drops the marks that tell `explain` where a user's rule has applied.
//
//     %1 = log1p %x            ->      %1 = log1p %x
//     %2 = rewritten %1                %2 = exp %1
//     %3 = exp %2
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {

std::optional<Trace> drop_rewrite_marks(const Trace& trace) {
  if (!trace.program.contains<prim::Rewritten>()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (trace.program[id].op.is<prim::Rewritten>()) rewriter[id] = rewriter.operands(id)[0];
    if (trace.program[id].has_body()) rewriter.copy_with_body(id, applied(drop_rewrite_marks, trace.body(id)));
  });
}

}  // namespace steep::detail::passes
