// One walk goes forwards from the parameters, and one backwards from the outputs. A carry may hand its movement to
// another, so a body is walked until nothing changes.
#include "core/passes/derivatives/activity.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

#include "core/ir/loops.hpp"

namespace steep::detail::passes {
namespace {

using Flags = std::vector<bool>;

Flags find_moving(const Program&, const Flags& parameters);
Flags find_useful(const Program&, const Flags& outputs);

/// Whether an instruction's tangent follows from that of an operand. What users' slopes and pullbacks read is constant.
bool takes_tangent(const Operation& op, std::size_t operand) {
  if (op.is<prim::OwnGradient>())
    return operand < std::size_t{prim::OwnGradient::kFirstOperand} + op.as<prim::OwnGradient>().operands;
  return operand < 2 || !op.is(fn::with_slope);
}

std::size_t result_index(const Program& program, Id result) { return program[result].op.as<prim::Result>().index; }

/// For each operand of a loop, whether its Parameter moves in some pass.
Flags moving_in_loop(const Program& program, Id loop, const Flags& moves) {
  const LoopView parts(program, loop);
  Flags parameters;
  for (const Id operand : parts.arrays) parameters.push_back(moves[operand]);
  for (Flags before(parameters.size()); before != parameters;) {
    before = parameters;
    const Flags inside = find_moving(parts.body, parameters);
    for (std::size_t k = 0; k < parts.nexts.size(); ++k) parameters[k] = parameters[k] || inside[parts.nexts[k]];
  }
  return parameters;
}

/// Likewise, whether it reaches a useful Result.
Flags useful_in_loop(const Program& program, Id loop, const Flags& is_useful) {
  const LoopView parts(program, loop);
  Flags parameters(parts.arrays.size());
  for (Id result = loop + 1, end = end_of_results(program, loop); result < end; ++result)
    parameters[result_index(program, result)] = is_useful[result];
  for (Flags before(parameters.size()); before != parameters;) {
    before = parameters;
    const Flags inside = find_useful(parts.body, {parameters.begin(), parameters.begin() + parts.attributes.carries});
    for (Id id = 0; id < parts.body.size(); ++id) {
      const Operation& op = parts.body[id].op;
      if (inside[id] && op.is<prim::Parameter>()) parameters[op.as<prim::Parameter>().position] = true;
    }
  }
  return parameters;
}

Flags find_moving(const Program& program, const Flags& parameters) {
  Flags moves(program.size()), of_loop;
  for (Id id = 0; id < program.size(); ++id) {
    const Operation& op = program[id].op;
    if (op.is<prim::Parameter>()) {
      const std::size_t position = op.as<prim::Parameter>().position;
      moves[id] = position < parameters.size() && parameters[position];
    } else if (op.is<prim::Result>() && program[program.operand(id, 0)].op.is<prim::Loop>()) {
      moves[id] = of_loop[result_index(program, id)];
    } else if (program[id].has_body() || may_have_tangent(op)) {
      for (std::size_t k = 0; k < program[id].arity && !moves[id]; ++k)
        moves[id] = moves[program.operand(id, k)] && takes_tangent(op, k);
    }
    if (op.is<prim::Loop>()) of_loop = moving_in_loop(program, id, moves);
  }
  return moves;
}

Flags find_useful(const Program& program, const Flags& outputs) {
  Flags is_useful(program.size());
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    if (outputs[k]) is_useful[program.outputs[k]] = true;
  }
  for (Id id = program.size(); id-- > 0;) {
    if (!is_useful[id] || !(program[id].has_body() || may_have_tangent(program[id].op))) continue;
    const std::span<const Id> operands = program.operands(id);
    const Flags reached =
        program[id].op.is<prim::Loop>() ? useful_in_loop(program, id, is_useful) : Flags(operands.size(), true);
    for (std::size_t k = 0; k < reached.size(); ++k) {
      if (reached[k] && takes_tangent(program[id].op, k)) is_useful[operands[k]] = true;
    }
  }
  return is_useful;
}

Flags in_both(Flags a, const Flags& b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] = a[k] && b[k];
  return a;
}

}  // namespace

Flags find_active(const Program& program, const Ends& ends) {
  return in_both(find_moving(program, ends.parameters), find_useful(program, ends.outputs));
}

void require_derivatives(const Program& program, const Ends& ends) {
  if (!program.contains<prim::UserCall, prim::OwnGradient>()) return;
  const Flags active = find_active(program, ends);
  // From the end, so that a pullback is blamed before anything in its own function.
  for (Id id = program.size(); id-- > 0;) {
    const Operation& op = program[id].op;
    if (!active[id]) continue;
    if (op.is<prim::UserCall>()) {
      throw ArgumentError(fmt::format(
          "derivatives: the function {} has no slopes; give define_function one for each operand, or use stop_gradient",
          name_of(op)));
    }
    if (op.is<prim::OwnGradient>() && active[program.operand(id, prim::OwnGradient::kResult)])
      throw_for_unseen_operand();
    if (op.is<prim::Loop>()) require_derivatives(program.body(id), ends_of_body(program, id, active));
    if (op.is<prim::Solve>()) {
      Ends of_product{{}, {true}};
      for (const Id operand : program.operands(id))
        of_product.parameters.push_back(of_product.parameters.size() > prim::Solve::kSolution && active[operand]);
      require_derivatives(program.body(id), of_product);
    }
  }
}

void throw_for_unseen_operand() {
  throw ArgumentError(
      "with_gradient: the function uses an array that depends on a parameter, but is not among its operands; pass it "
      "as one, so that the pullback can give its gradient");
}

Ends ends_of_body(const Program& program, Id loop, const Flags& active) {
  const Flags parameters = in_both(moving_in_loop(program, loop, active), useful_in_loop(program, loop, active));
  return {parameters, {parameters.begin(), parameters.begin() + program[loop].op.as<prim::Loop>().carries}};
}

}  // namespace steep::detail::passes
