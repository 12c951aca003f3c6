// Reverse mode inlines the user's pullback, and forward mode inlines its transpose.
#include "core/passes/derivatives/own_gradients.hpp"

#include "core/passes/derivatives/pullback.hpp"

namespace steep::detail::passes {
namespace {

using prim::OwnGradient;

/// The pullback sees the instruction's own result, so that it has derivatives in turn.
std::vector<Id> pullback_operands(Rewriter& values, Id id, Id weights) {
  const Id result = values.copy(id + 1);
  const std::span<const Id> own = values.operands(id);
  std::vector<Id> operands(own.begin(), own.end());
  operands[OwnGradient::kWeights] = weights;
  operands[OwnGradient::kResult] = result;
  return operands;
}

}  // namespace

void pull_through_own_gradient(Rewriter& values, Backward& backward, const std::vector<bool>& active, Id id) {
  const Program& program = values.from.program;
  const std::vector<Id> operands = pullback_operands(values, id, backward.total(id + 1));
  const std::vector<Id> outputs = inlined(values.from.body(id), values.out(), operands);
  for (std::size_t k = 0; k < program[id].op.as<OwnGradient>().operands; ++k) {
    const Id operand = program.operand(id, OwnGradient::kFirstOperand + k);
    if (active[operand]) backward.add(operand, outputs[1 + k]);
  }
}

Id push_through_own_gradient(Rewriter& values, Id id, std::span<const Id> tangents) {
  TraceBuilder& out = values.out();
  const Trace& from = values.from;
  std::vector<Id> parameters = pullback_operands(values, id, out.constant(from.type(id + 1), 0, from.shape(id + 1)));
  PullbackRequest request{{std::vector<bool>(parameters.size()), {}}, 1};
  request.ends.parameters[OwnGradient::kWeights] = true;
  parameters.push_back(out.constant(Type::I64, 0));

  Trace body = from.body(id);
  const std::vector<Id> all_outputs = std::exchange(body.program.outputs, {});
  for (std::size_t k = 0; k < from.program[id].op.as<OwnGradient>().operands; ++k) {
    const std::size_t position = OwnGradient::kFirstOperand + k;
    if (tangents[position] == kNone) continue;
    body.program.outputs.push_back(all_outputs[1 + k]);
    request.ends.outputs.push_back(true);
    parameters.push_back(in_full(out, tangents[position], parameters[position]));
  }
  return body.program.outputs.empty() ? kNone : inlined(pull_back(body, request, {}).trace, out, parameters).back();
}

}  // namespace steep::detail::passes
