// Drops the instructions that no output needs, and the carries and operands of a loop that no result needs.
//
//     %2 = loop %a %b, 9 passes            %1 = loop %a, 9 passes
//       next 0 = exp(carry 0)      ->        next 0 = exp(carry 0)
//       next 1 = carry 1 + 1               %2 = result 0 of %1, output
//     %3 = result 0 of %2, output
//     %4 = result 1 of %2
#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "core/passes/liveness.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

void copy_live(Rewriter&, const std::vector<bool>& live);

void prune_loop(Rewriter& outer, Id id, const std::vector<bool>& live) {
  const Program& program = outer.from.program;
  const LoopView parts(program, id);
  const std::vector<Id> results = live_results(program, id, live);
  const std::vector<Need> needs = needs_of_operands(program, id, results);
  Trace body = outer.from.body(id);

  LoopBuilder loop(outer.out(), passes_of(outer, id));
  std::vector<Id> parameters(needs.size(), kNone), kept_carries, outputs;
  for (Id k = 0; k < parts.firsts.size(); ++k) {
    if (needs[k] == Need::None) continue;
    parameters[k] = loop.carry(outer[parts.firsts[k]]);
    kept_carries.push_back(k);
    outputs.push_back(parts.nexts[k]);
  }
  if (parts.test != kNone) outputs.push_back(parts.test);
  body.program.outputs = outputs;

  const std::vector<bool> live_inside = find_live(body.program);
  for (Id inner = 0; inner < body.program.size(); ++inner) {
    if (!live_inside[inner] || !body.program[inner].op.is<prim::Parameter>()) continue;
    const std::size_t position = body.program[inner].op.as<prim::Parameter>().position;
    if (position >= parts.firsts.size()) parameters[position] = loop.capture(outer[parts.arrays[position]]);
  }
  Rewriter inside(body, loop.body);
  inside.bind_parameters(parameters);
  copy_live(inside, live_inside);
  loop.take_outputs(inside);
  outer[id] = loop.add_loop();
  for (const Id result : results) {
    const auto place = std::ranges::find(kept_carries, program[result].op.as<prim::Result>().index);
    outer[result] = outer.out().add_result(outer[id], static_cast<std::size_t>(place - kept_carries.begin()));
  }
}

void copy_live(Rewriter& rewriter, const std::vector<bool>& live) {
  for (Id id = 0; id < live.size(); ++id) {
    if (!live[id]) continue;
    if (rewriter.from.program[id].op.is<prim::Loop>()) prune_loop(rewriter, id, live);
    rewriter.copy(id);
  }
}

}  // namespace

std::optional<Trace> prune(const Trace& trace) {
  const std::vector<bool> live = find_live(trace.program);
  if (trace.program.bodies.empty() && std::ranges::find(live, false) == live.end()) return {};
  TraceBuilder out(trace.program.size());
  Rewriter rewriter(trace, out);
  copy_live(rewriter, live);
  return rewriter.finish();
}

}  // namespace steep::detail::passes
