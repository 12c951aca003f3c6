// Names, costs and accuracy of operations.
#include "core/ir/operation.hpp"

namespace steep::detail {

Operation function_operation(const Function& function, Type domain) {
  return {.kind = Kind::Function,
          .type = function.on(domain).result,
          .domain = domain,
          .arity = function.arity,
          .row = row_of(function)};
}

std::string_view name_of(const Operation& op) {
  static constexpr std::array kReducers{
      "sum", "product", "min", "max", "argmin", "argmax", "squared_deviations", "running_mean"};
  static constexpr std::array kKinds{"input",  "constant", "index",   "random",  "",       "reshape",       "swap_axes",
                                     "slice",  "stride",   "wrap",    "clamp",   "gather", "sparse_matmul", "",
                                     "cumsum", "sort",     "argsort", "scatter", "matmul", "loop",          "carry",
                                     "while",  "next",     "end",     "exit",    "table",  "alias"};
  static_assert(kKinds.size() == static_cast<std::size_t>(Kind::Alias) + 1);
  if (op.kind == Kind::Function) return op.function().name;
  return op.kind == Kind::Reduce ? kReducers[op.detail] : kKinds[static_cast<std::size_t>(op.kind)];
}

unsigned cost_of(const Operation& op) {
  switch (op.kind) {
    case Kind::Function:
      return op.function().cost;
    case Kind::Random:
      return is_real(op.type) ? 40 : 16;
    case Kind::Sparse:
      return 160;
    case Kind::Sort:
    case Kind::Argsort:
      return 100;
    case Kind::Gather:
    case Kind::Scan:
    case Kind::Scatter:
      return 4;
    case Kind::Constant:
    case Kind::Reshape:
      return 0;
    default:
      return 1;
  }
}

bool is_exact(const Operation& op) {
  if (op.fast || op.kind == Kind::MatMul) return false;
  if (op.kind == Kind::Scatter) return !is_real(op.type) || op.reducer() == Reducer::Replace;
  return op.kind != Kind::Function || op.function().accuracy == Accuracy::Exact;
}

}  // namespace steep::detail
