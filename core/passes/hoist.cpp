// Moves the work that is the same in every pass out of its loop.
//
// Recording leaves such work outside by itself. This finds what lowering has put inside, such as the slope
// of an operand that does not change.
//
//     %2 = loop %x %rate                   %2 = exp %rate
//       %2.2 = exp(rate)          ->       %3 = loop %x %2
//       next 0 = x * %2.2                    next 0 = x * %2
//
// It is more than a saving: a loop that runs by element could not compute an invariant reduction.
//
// Constants and positions stay inside, where the rules of primitives can see them. But a loop that reads one at other
// positions gets it as an operand, like any array. A Blank stays inside too, since each pass would copy one from
// outside.
#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

std::vector<bool> find_invariants(const Program& body, std::size_t carries) {
  std::vector<bool> invariant(body.size());
  for (Id id = 0; id < body.size(); ++id) {
    const Operation& op = body[id].op;
    invariant[id] = !is_carry(op, carries) && !op.is<prim::Counter>() &&
                    std::ranges::all_of(body.operands(id), [&](Id operand) { return bool{invariant[operand]}; });
  }
  return invariant;
}

/// For each instruction, whether the body must have it: as its own, or from outside.
enum class Place : std::uint8_t { Unused, Inside, Outside };

std::vector<Place> find_places(const Program& body, const std::vector<bool>& invariant) {
  std::vector<Place> places(body.size());
  const auto use = [&](Id id, Access access) {
    const Operation& op = body[id].op;
    const bool is_free = op.is<prim::Blank>() || (op.traits().nature == Nature::Position && access == Access::InPlace);
    places[id] = std::max(places[id], invariant[id] && !is_free ? Place::Outside : Place::Inside);
  };
  for (const Id output : body.outputs) use(output, Access::InPlace);
  for (Id id = body.size(); id-- > 0;) {
    if (invariant[id] && places[id] != Place::Inside) continue;
    places[id] = Place::Inside;
    for (const Id operand : body.operands(id)) use(operand, Access::InPlace);
    each_read(body, id, use);
  }
  return places;
}

void hoist_from(Rewriter& outer, Id id) {
  const LoopView parts(outer.from.program, id);
  const Trace body = applied(hoist, outer.from.body(id));
  const std::vector<bool> invariant = find_invariants(body.program, parts.firsts.size());
  const std::vector<Place> places = find_places(body.program, invariant);

  LoopBuilder loop(outer.out(), passes_of(outer, id));
  Rewriter before(body, outer.out()), inside(body, loop.body);
  std::vector<Id> parameters(outer.from.program[id].arity, kNone);
  for (std::size_t k = 0; k < parts.firsts.size(); ++k) parameters[k] = loop.carry(outer[parts.firsts[k]]);
  before.bind_parameters(outer.operands(id));
  inside.bind_parameters(parameters);
  for (Id inner = 0; inner < body.program.size(); ++inner) {
    if (invariant[inner]) before.copy(inner);
    if (places[inner] == Place::Outside) inside[inner] = loop.capture(before[inner]);
    if (places[inner] == Place::Inside) inside.copy(inner);
  }
  loop.take_outputs(inside);
  outer.bind_results(id, loop.finish());
}

}  // namespace

std::optional<Trace> hoist(const Trace& trace) {
  if (trace.program.bodies.empty()) return {};
  return applied(prune, rewritten(trace, [&](Rewriter& rewriter, Id id) {
                   if (trace.program[id].op.is<prim::Loop>()) hoist_from(rewriter, id);
                 }));
}

}  // namespace steep::detail::passes
