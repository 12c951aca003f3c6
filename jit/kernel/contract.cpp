// Finds a fast product in the definition of an operand, and makes one fma of it and the sum.
#include "jit/kernel/contract.hpp"

#include <array>

namespace steep::detail::jit {
namespace {

bool is_fast_product(const Value& definition) {
  const auto* const root = definition.empty() ? nullptr : definition.root_if<node::Apply>();
  return root != nullptr && root->function == &fn::multiply && root->fast;
}

}  // namespace

Value apply_contracted(Code& code, const Function& function, Type domain, std::span<const Value> operands) {
  for (std::size_t k = 0; k < 2 && (&function == &fn::add || &function == &fn::subtract); ++k) {
    const Value product = code.definition_of(operands[k]);
    if (!is_fast_product(product)) continue;
    std::array terms{product.operands()[0], product.operands()[1], operands[1 - k]};
    if (&function == &fn::subtract) {
      const std::size_t subtracted = k == 0 ? 2 : 0;
      terms[subtracted] = code.apply(fn::negate, {terms[subtracted]});
    }
    return code.apply(fn::fma, domain, terms);
  }
  return code.apply(function, domain, operands, true);
}

}  // namespace steep::detail::jit
