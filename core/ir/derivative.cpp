// Arithmetic on Symbols, and its writing into a trace.
#include "core/ir/derivative.hpp"

#include <algorithm>

#include "core/ir/builder.hpp"

namespace steep::detail {
namespace {

template <class... Symbols>
Symbol applied(const Function& function, const Symbols&... symbols) {
  const std::array<Symbol, sizeof...(symbols)> operands{symbols...};
  return std::ranges::find_if(operands, &Symbol::algebra)->algebra->call(function, operands);
}

}  // namespace

Symbol flat(const Dual&) { return 0; }

Id Algebra::differentiate(const Function& function, Type domain, bool fast, Id result, std::span<const Id> operands,
                          std::span<const Id> tangents) {
  compute_in(domain, fast);
  const auto symbol = [&](std::span<const Id> ids, std::size_t k, bool is_tangent = false) {
    return k < ids.size() && ids[k] != kNone ? Symbol(*this, ids[k], is_tangent) : Symbol(0);
  };
  const Symbol derivative = function.derivative(
      {symbol(operands, 0), symbol(operands, 1), symbol(operands, 2), symbol(operands, 3), Symbol(*this, result),
       symbol(tangents, 0, true), symbol(tangents, 1, true), symbol(tangents, 2, true), symbol(tangents, 3, true)});
  return derivative.is_zero() ? kNone : out_.convert(written(derivative), out_.type(result));
}

void Algebra::compute_in(Type domain, bool fast) {
  domain_ = domain;
  fast_ = fast;
}

Symbol Algebra::call(const Function& function, std::span<const Symbol> operands) {
  Call next{&function, {operands.begin(), operands.end()}, 0};
  for (const Call& known : calls_) {
    if (known.function == &function && known.operands == next.operands) return known.result;
  }
  std::array<Id, kMostFunctionOperands> ids{};
  for (std::size_t k = 0; k < operands.size(); ++k) ids[k] = written(operands[k]);
  const Type domain = function.on(domain_).loop != nullptr ? domain_ : Type::Bool;
  next.result = {*this, out_.call(function, domain, fast_, std::span(ids).first(operands.size())),
                 std::ranges::any_of(operands, &Symbol::is_tangent)};
  return calls_.emplace_back(next).result;
}

Id Algebra::written(const Symbol& symbol) {
  return symbol.algebra != nullptr ? symbol.id : out_.constant(domain_, symbol.number);
}

namespace symbolic {

Symbol f(std::string_view function, const Symbol& a) { return applied(find_function(function), a); }
Symbol f(std::string_view function, const Symbol& a, const Symbol& b) { return applied(find_function(function), a, b); }
Symbol f(std::string_view function, const Symbol& a, const Symbol& b, const Symbol& c) {
  return applied(find_function(function), a, b, c);
}
Symbol f(std::string_view function, const Symbol& a, const Symbol& b, const Symbol& c, const Symbol& d) {
  return applied(find_function(function), a, b, c, d);
}

Symbol select(const Symbol& mask, const Symbol& yes, const Symbol& no) {
  return yes == no ? yes : applied(fn::cond, mask, yes, no);
}

Symbol guarded(const Symbol& d, const Symbol& slope) { return d.is_zero() ? d : applied(fn::scaled, d, slope); }

}  // namespace symbolic

Symbol operator-(const Symbol& a) { return a.algebra != nullptr ? applied(fn::negate, a) : -a.number; }

Symbol operator+(const Symbol& a, const Symbol& b) {
  if (a.is_zero()) return b;
  return b.is_zero() ? a : applied(fn::add, a, b);
}

Symbol operator-(const Symbol& a, const Symbol& b) {
  if (b.is_zero()) return a;
  return a.is_zero() ? -b : applied(fn::subtract, a, b);
}

Symbol operator*(const Symbol& a, const Symbol& b) {
  if (a.is_zero() || b.is_zero()) return 0;
  const bool scales_tangent = (a.is_tangent || b.is_tangent) && a.algebra != nullptr && b.algebra != nullptr;
  return applied(scales_tangent ? fn::times : fn::multiply, a, b);
}

Symbol operator/(const Symbol& a, const Symbol& b) {
  return a.is_zero() ? a : applied(a.is_tangent && b.algebra != nullptr ? fn::over : fn::divide, a, b);
}

Symbol operator&&(const Symbol& a, const Symbol& b) { return applied(fn::bit_and, a, b); }
Symbol operator||(const Symbol& a, const Symbol& b) { return applied(fn::bit_or, a, b); }

}  // namespace steep::detail
