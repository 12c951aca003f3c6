// The body is pulled back once, and that trace is copied into each loop that goes back.
#include "core/passes/derivatives/loop_pullback.hpp"

#include <algorithm>

#include "core/ir/cost.hpp"
#include "core/passes/derivatives/fresh_writes.hpp"

namespace steep::detail::passes {

LoopPullback::LoopPullback(const Trace& around, Id loop, const std::vector<bool>& active, Budget budget)
    : body(around.body(loop)),
      carries(around.program[loop].op.as<prim::Loop>().carries),
      ends(ends_of_body(around.program, loop, active)) {
  // The loops inside get what a tape of all the carries would leave, and at least half.
  const LoopView parts(around.program, loop);
  const auto known = parts.test == kNone ? InstructionView{around, loop}.number(parts.arrays.size()) : std::nullopt;
  const auto passes = static_cast<std::size_t>(known.value_or(kAssumedPasses));
  pullback = pull_back(body, {ends, carries, true, {}, find_fresh_writes(around, loop, body, active)},
                       budget.without(std::min(budget.bytes / 2, passes * bytes_of_carries())));
}

Rewriter LoopPullback::write_pass(TraceBuilder& out, std::span<const Id> arrays, Id pass) const {
  Rewriter inside(body, out);
  inside.bind_parameters(arrays);
  for (Id id = 0; id < body.program.size(); ++id) {
    if (body.program[id].op.is<prim::Counter>()) inside[id] = pass;
  }
  inside.copy_rest();
  return inside;
}

std::vector<Id> LoopPullback::write_pullback(TraceBuilder& out, std::vector<Id> arrays, Id pass,
                                             std::span<const Id> adjoints,
                                             std::span<const std::pair<Id, Id>> known) const {
  Rewriter inside(pullback.trace, out);
  arrays.push_back(pass);
  inside.bind_parameters(concatenated(std::move(arrays), adjoints));
  for (const auto& [id, value] : known) inside[pullback.values[id]] = value;
  inside.copy_rest();
  std::vector<Id> before;
  for (const Id output : std::span(pullback.trace.program.outputs).last(adjoints.size()))
    before.push_back(inside[output]);
  return before;
}

std::size_t LoopPullback::bytes_of_carries() const {
  return body.bytes(std::span(body.program.outputs).first(carries));
}

std::size_t LoopPullback::working_bytes() const {
  // A pass holds the old and the new of each carry and adjoint.
  return 2 * pullback.trace.bytes(pullback.trace.program.outputs) + pullback.kept.bytes;
}

std::vector<Id> carry_each(LoopBuilder& loop, std::span<const Id> firsts) {
  std::vector<Id> parameters;
  for (const Id first : firsts) parameters.push_back(loop.carry(first));
  return parameters;
}

std::vector<Id> capture_each(LoopBuilder& loop, std::span<const Id> outer) {
  std::vector<Id> parameters;
  for (const Id id : outer) parameters.push_back(loop.capture(id));
  return parameters;
}

void set_each_next(LoopBuilder& loop, std::span<const Id> carries, std::span<const Id> nexts) {
  for (std::size_t k = 0; k < carries.size(); ++k) loop.set_next(carries[k], nexts[k]);
}

std::vector<Id> concatenated(std::vector<Id> first, std::span<const Id> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace steep::detail::passes
