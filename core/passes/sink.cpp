// Moves the operands of a replayed loop that are not worth storing into its body.
//
// Each operand of such a loop is an array in memory. That would be a waste for a view, and worse for an N x N broadcast
// of two vectors. core/ir/materialise.hpp decides which are computed again in each pass.
//
//     %1 = swap_axes %a                    %1 = loop %x %a
//     %2 = loop %x %1             ->         %1.2 = swap_axes(a)
//       next 0 = sum(x * %1)                 next 0 = sum(x * %1.2)
#include <algorithm>
#include <set>

#include "core/ir/materialise.hpp"
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// For each instruction, whether a pass should compute it rather than load it.
std::vector<bool> find_recomputed(const Program& program) {
  std::vector<bool> stored = always_stored(program);
  // A body would take it for its own.
  for (Id id = 0; id < program.size(); ++id) stored[id] = stored[id] || program[id].op.is<prim::Counter>();
  const std::vector<Recipe> recipes = recipes_of(program, stored);
  std::vector<bool> recomputed(program.size());
  for (Id id = 0; id < program.size(); ++id)
    recomputed[id] = !stored[id] && !should_store(recipes[id], Reuse::InEachPass, program.axes(id) == 0);
  return recomputed;
}

void sink_into(Rewriter& outer, Id id, std::vector<bool> recomputed) {
  const Program& program = outer.from.program;
  const LoopView parts(program, id);
  // Each pass would have to store the matrix of a product.
  for (Id reader = 0; reader < parts.body.size(); ++reader) {
    if (parts.body[reader].has_body()) continue;
    each_read(parts.body, reader, [&](Id operand, Access access) {
      const Operation& op = parts.body[operand].op;
      if (access == Access::Whole && op.is<prim::Parameter>())
        recomputed[parts.arrays[op.as<prim::Parameter>().position]] = false;
    });
  }
  std::set<Id> needed(parts.captures.begin(), parts.captures.end());
  for (auto each = needed.rbegin(); each != needed.rend(); ++each) {
    if (recomputed[*each]) needed.insert(program.operands(*each).begin(), program.operands(*each).end());
  }

  LoopBuilder loop(outer.out(), passes_of(outer, id));
  std::vector<Id> parameters;
  for (const Id first : parts.firsts) parameters.push_back(loop.carry(outer[first]));
  Rewriter sunk(outer.from, loop.body);
  for (const Id each : needed) sunk[each] = recomputed[each] ? sunk.copy(each) : loop.capture(outer[each]);
  for (const Id operand : parts.captures) parameters.push_back(sunk[operand]);

  const Trace body = outer.from.body(id);
  Rewriter inside(body, loop.body);
  inside.bind_parameters(parameters);
  inside.copy_rest();
  loop.take_outputs(inside);
  outer.bind_results(id, loop.finish());
}

}  // namespace

std::optional<Trace> sink(const Trace& trace) {
  if (!has_replayed_loop(trace.program)) return {};
  const std::vector<bool> recomputed = find_recomputed(trace.program);
  const Trace sunk = rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (is_replayed_loop(trace.program[id].op)) sink_into(rewriter, id, recomputed);
  });
  // What has sunk into a body may sink further, into a loop inside it.
  return applied(prune, rewritten(sunk, [&](Rewriter& rewriter, Id id) {
                   if (is_replayed_loop(sunk.program[id].op)) rewriter.copy_with_body(id, applied(sink, sunk.body(id)));
                 }));
}

}  // namespace steep::detail::passes
