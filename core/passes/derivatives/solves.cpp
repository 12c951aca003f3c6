// A new Solve has the same operands as the first, so that it has derivatives in turn. lower_solves replaces them all.
#include "core/passes/derivatives/solves.hpp"

#include <algorithm>

#include "core/passes/passes.hpp"

namespace steep::detail::passes {

using prim::Solve;

Trace product_of(const Trace& trace, Id solve) {
  Trace body = trace.body(solve);
  body.program.outputs = {body.program.outputs[Solve::kProduct]};
  return applied(prune, std::move(body));
}

Id solve_for(Rewriter& values, Id solve, Id load, Matrix matrix) {
  std::vector<Id> operands = operands_at_solution(values, solve);
  operands[Solve::kLoad] = operands[Solve::kSolution] = load;
  Trace body = values.from.body(solve);
  std::vector<Id>& outputs = body.program.outputs;
  // A symmetric matrix has only the first two, which then stay in place.
  if (matrix == Matrix::Transposed)
    std::rotate(outputs.begin(), outputs.begin() + Solve::kTransposedProduct, outputs.end());
  TraceBuilder& out = values.out();
  return out.add_results(out.add_with_body({Solve{.is_solved = false}, Type{}}, operands, std::move(body)))[0];
}

std::vector<Id> operands_at_solution(Rewriter& values, Id solve) {
  const Id solution = values.copy(solve + 1);
  const std::span<const Id> own = values.operands(solve);
  std::vector<Id> operands(own.begin(), own.end());
  operands[Solve::kLoad] = solution;
  return operands;
}

void pull_through_solve(Rewriter& values, Backward& backward, const std::vector<bool>& active, Id solve,
                        Budget budget) {
  const std::span<const Id> operands = values.from.program.operands(solve);
  const Id adjoint = solve_for(values, solve, backward.total(solve + 1), Matrix::Transposed);
  backward.add(operands[Solve::kLoad], adjoint);

  const Trace product = product_of(values.from, solve);
  std::vector<bool> moves = has_parameters(product.program, operands.size());
  for (std::size_t k = 0; k < operands.size(); ++k) moves[k] = moves[k] && k > Solve::kSolution && active[operands[k]];
  const Pullback pullback = pull_back(product, {{moves, {true}}, operands.size()}, budget);
  std::vector<Id> parameters = operands_at_solution(values, solve);
  parameters.push_back(values.out().constant(Type::I64, 0));
  parameters.push_back(values.out().call(fn::negate, {adjoint}));
  const std::vector<Id> results = inlined(pullback.trace, values.out(), parameters);
  for (std::size_t k = 0, next = 1; k < operands.size(); ++k) {
    if (moves[k]) backward.add(operands[k], results[next++]);
  }
}

}  // namespace steep::detail::passes
