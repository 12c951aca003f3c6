// Turns a scan between two reversals, as in the gradient of a cumsum, into one that runs from the other end. A work
// item can then do it in the same sweep as the work before and after it.
//
//     %1 = stride %x, backwards along Y
//     %2 = cumsum %1 along Y               ->      %1 = cumsum %x along Y, from the end
//     %3 = stride %2, backwards along Y
//
// A kernel's vectors must lie across such a scan, so it is only for lines with a faster axis beside them.
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// A strided slice that keeps every element can only be a reversal, whatever its bindings.
bool reverses(const Program& program, Id id, Axis axis) {
  return program[id].op == Operation(prim::Slice{axis, true}, program[id].op.type) &&
         program[id].shape == program[program.operand(id, 0)].shape;
}

Trace folded(const Trace& trace) {
  const Program& program = trace.program;
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (program[id].has_body()) rewriter.copy_with_body(id, folded(trace.body(id)));
    if (!program[id].op.is<prim::Slice>() || !program[program.operand(id, 0)].op.is<prim::Scan>()) return;
    const Id scan = program.operand(id, 0);
    auto attributes = program[scan].op.as<prim::Scan>();
    const bool is_across = (program.axes(id) & axes_below(only(attributes.axis))) != 0;
    if (!is_across || !reverses(program, id, attributes.axis)) return;
    std::vector<Id> operands;
    for (const Id operand : program.operands(scan)) {
      if (!reverses(program, operand, attributes.axis)) return;
      operands.push_back(rewriter[program.operand(operand, 0)]);
    }
    attributes.is_from_end = true;
    rewriter[id] = rewriter.out().add({attributes, trace.type(id)}, trace.shape(id), operands);
  });
}

}  // namespace

std::optional<Trace> fold_reversals(const Trace& trace) {
  // Only a loop runs in a work item.
  if (!has_replayed_loop(trace.program) || !trace.program.contains<prim::Scan>()) return {};
  return applied(prune, folded(trace));
}

}  // namespace steep::detail::passes
