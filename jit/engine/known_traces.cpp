// To learn where `simplify` puts each number, this runs it on a trace whose numbers are their own Ids.
#include "jit/engine/known_traces.hpp"

#include <algorithm>

#include "core/ir/primitives.hpp"
#include "core/passes/passes.hpp"
#include "jit/plan/hints.hpp"

namespace steep::detail::jit {

bool KnownTraces::can_keep(const Program& program) {
  constexpr Id kLongestKept = 1 << 14;
  return program.size() <= kLongestKept && program.bodies.empty();
}

void KnownTraces::add(const Trace& trace, const Sequence& sequence) {
  const Trace& prepared = sequence.pieces.whole;
  Trace numbered = trace;
  for (Id id = 0; id < trace.program.size(); ++id) numbered.bindings.values[id] = id;
  if (prepared.program != trace.program)
    numbered = passes::applied(passes::separate_outputs, passes::applied(passes::simplify, std::move(numbered)));
  if (numbered.program != prepared.program) return;

  auto entry = std::make_shared<Entry>(Entry{sequence, {}, {}});
  for (Id id = 0; id < prepared.program.size(); ++id) {
    const Operation& op = prepared.program[id].op;
    if (op.is<prim::Constant>() || op.is<prim::Input>() || op.is<prim::Counter>())
      entry->numbers.emplace_back(id, numbered.bindings.values[id]);
  }
  const std::vector<Shape>& shapes = trace.bindings.shapes;
  for (const Shape& shape : prepared.bindings.shapes) {
    entry->shapes.push_back(static_cast<std::size_t>(std::ranges::find(shapes, shape) - shapes.begin()));
    if (entry->shapes.back() == shapes.size()) return;
  }
  entries_.insert(trace.program, std::move(entry));
}

std::optional<Sequence> KnownTraces::find(const Trace& trace, const Target& target) {
  const std::shared_ptr<Entry> entry = entries_.find(trace.program);
  if (!entry) return {};
  Sequence sequence = entry->sequence;
  Trace& whole = sequence.pieces.whole;
  for (const auto& [own, original] : entry->numbers) whole.bindings.values[own] = trace.bindings.values[original];
  for (std::size_t k = 0; k < entry->shapes.size(); ++k)
    whole.bindings.shapes[k] = trace.bindings.shapes[entry->shapes[k]];
  if (sequence.pieces.is_uncut) sequence.pieces.list[0].trace.bindings = whole.bindings;
  for (std::size_t k = 0; k < sequence.plans.size(); ++k) {
    Piece& piece = sequence.pieces.list[k];
    const BuiltPlan& built = *sequence.plans[k];
    if (!hints_hold(piece, whole) || ways_for(*built.survey, piece, whole, target) != built.ways) return {};
  }
  return sequence;
}

}  // namespace steep::detail::jit
