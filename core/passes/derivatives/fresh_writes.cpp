// The boxes of two passes are apart if their start moves by at least their extent along some axis.
#include "core/passes/derivatives/fresh_writes.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"

namespace steep::detail::passes {
namespace {

/// By how much an integer grows in each pass, if that is plain to see.
std::optional<std::int64_t> step_of(const InstructionView& at) {
  const Operation& op = at.op();
  const auto of_operand = [&](std::size_t k) { return step_of({at.trace, at.operand(k)}); };
  if (op.is<prim::Counter>()) return 1;
  if (!is_signed_integer(op.type) || at.arity() == 0) return {};
  if (op.is(cast_function(op.type))) return of_operand(0);
  if (op.is<prim::Affine>()) {
    const std::size_t first = op.as<prim::Affine>().first_counter();
    return at.arity() == first + 3 && of_operand(first) == 1 ? at.number(first + 1) : std::nullopt;
  }
  if (!op.is(fn::add) && !op.is(fn::multiply)) return {};
  const std::size_t moving = at.number(0) ? 1 : 0;
  const std::optional<std::int64_t> number = at.number(1 - moving), step = number ? of_operand(moving) : std::nullopt;
  return step && number && op.is(fn::multiply) ? *step * *number : step;
}

bool moves_clear(const InstructionView& at) {
  const auto update = at.op().as<prim::Update>();
  return std::ranges::any_of(kAxes, [&](Axis axis) {
    const auto step =
        has(update.axes, axis) ? step_of({at.trace, at.operand(update.start_operand(axis))}) : std::nullopt;
    return static_cast<std::size_t>(std::abs(step.value_or(0))) >= at.shape(1)[axis];
  });
}

}  // namespace

std::vector<Id> find_fresh_writes(const Trace& around, Id loop, const Trace& body, const std::vector<bool>& active) {
  const LoopView parts(around.program, loop);
  const Program& program = body.program;
  const auto readers = [&](Id id) {
    return std::ranges::count(program.all_operands, id) + std::ranges::count(program.outputs, id);
  };
  std::vector<Id> writes;
  for (std::uint32_t k = 0; k < parts.nexts.size(); ++k) {
    const InstructionView at{body, parts.nexts[k]};
    if (active[parts.firsts[k]] || !at.op().is<prim::Update>()) continue;
    const bool only_collects = program[at.operand(0)].op == Operation(prim::Parameter{k}, at.type()) &&
                               readers(at.operand(0)) == 1 && readers(at.id) == 1;
    if (only_collects && moves_clear(at)) writes.push_back(at.id);
  }
  return writes;
}

}  // namespace steep::detail::passes
