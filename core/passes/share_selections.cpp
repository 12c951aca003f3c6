// Lets all the selections from one array take their passes over it together.
//
//     %1 = select %a, rank 10              %1 = select %a, ranks 10 and 90
//     %2 = select %a, rank 90     ->       %2 = slice %1, at 0
//                                          %3 = slice %1, at 1
#include <algorithm>
#include <map>

#include "core/ir/patches.hpp"
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

void select_together(Rewriter& rewriter, std::span<const Id> selections) {
  TraceBuilder& out = rewriter.out();
  const Trace& trace = rewriter.from;
  std::vector<Id> operands{rewriter[trace.program.operand(selections[0], 0)]};
  for (const Id selection : selections) {
    for (const Id rank : trace.program.operands(selection).subspan(1))
      operands.push_back(out.constant({trace.type(rank), trace.bindings.values[rank]}));
  }
  const Shape shape = with_extent(trace.shape(selections[0]), Axis::X, operands.size() - 1);
  const Id all = out.add(trace.program[selections[0]].op, shape, operands);
  std::size_t first = 0;
  for (const Id selection : selections) {
    rewriter[selection] = out.slice(all, Axis::X, first, trace.shape(selection).width);
    first += trace.shape(selection).width;
  }
}

}  // namespace

std::optional<Trace> share_selections(const Trace& trace) {
  const Program& program = trace.program;
  if (!program.contains<prim::Select>()) return {};
  const auto rows_of = [&](Id selection) {
    const Id rows = program.operand(selection, 0);
    return std::pair(behind_reshapes(program, rows), program[rows].shape);
  };
  std::map<std::pair<Id, std::uint32_t>, std::vector<Id>> selections;
  for (Id id = 0; id < program.size(); ++id) {
    if (program[id].op.is<prim::Select>()) selections[rows_of(id)].push_back(id);
  }
  const auto are_several = [](const auto& entry) { return entry.second.size() > 1; };
  if (program.bodies.empty() && std::ranges::none_of(selections, are_several)) return {};
  return applied(prune, rewritten(trace, [&](Rewriter& rewriter, Id id) {
                   if (program[id].has_body()) rewriter.copy_with_body(id, applied(share_selections, trace.body(id)));
                   if (program[id].op.is<prim::Select>() && rewriter[id] == kNone)
                     select_together(rewriter, selections.at(rows_of(id)));
                 }));
}

}  // namespace steep::detail::passes
