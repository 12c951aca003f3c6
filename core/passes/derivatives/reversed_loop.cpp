// The adjoints start from the cotangents of the loop's Results, and end in those of its operands.
#include "core/passes/derivatives/reversed_loop.hpp"

namespace steep::detail::passes {

ReversedLoop::ReversedLoop(const Trace& around, Id loop, const std::vector<bool>& active, Budget budget)
    : loop_(loop), pass_(around, loop, active, budget) {
  const InstructionView at{around, loop};
  const bool has_test = at.op().as<prim::Loop>().has_test();
  const std::optional<std::int64_t> passes = has_test ? std::nullopt : at.number(at.arity() - 1);
  reversal_ = passes ? counted_reversal(pass_, static_cast<std::size_t>(*passes))
                     : open_reversal(pass_, has_test, budget.most_slots);
}

void ReversedLoop::go_forward(Rewriter& values, Budget budget, Kept& kept) {
  values.bind_results(loop_, reversal_->go_forward(values.out(), values.operands(loop_), budget, kept));
  const Kept& inside = pass_.pullback.kept;
  kept.state_bytes = std::max(kept.state_bytes, pass_.working_bytes());
  kept.note_array(inside.heaviest_bytes, inside.width);
  kept.notes.insert(kept.notes.end(), inside.notes.begin(), inside.notes.end());
}

void ReversedLoop::go_back(Rewriter& values, Backward& backward) {
  const Program& program = values.from.program;
  const LoopView parts(program, loop_);
  std::vector<Id> results(pass_.carries, kNone), adjoints, owners;
  for (Id id = loop_ + 1, end = end_of_results(program, loop_); id < end; ++id)
    results[program[id].op.as<prim::Result>().index] = id;
  for (std::size_t k = 0; k < pass_.carries; ++k) {
    if (!pass_.ends.outputs[k]) continue;
    const Id first = owners.emplace_back(parts.firsts[k]);
    adjoints.push_back(results[k] != kNone
                           ? backward.total(results[k])
                           : values.out().constant(values.from.type(first), 0, values.from.shape(first)));
  }
  for (const auto& [position, shape] : pass_.pullback.sums)
    adjoints.push_back(backward.take(owners.emplace_back(parts.arrays[position]), shape));

  adjoints = reversal_->go_back(values.out(), std::move(adjoints));
  for (std::size_t k = adjoints.size(); k-- > 0;) backward.add(owners[k], adjoints[k]);
}

}  // namespace steep::detail::passes
