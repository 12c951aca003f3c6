// Arithmetic on Symbols.
#include "core/ir/derivative.hpp"

#include <algorithm>
#include <numbers>

namespace steep::detail {
namespace symbolic {
namespace {

Symbol call(std::string_view function, std::span<const Symbol> operands) {
  return std::ranges::find_if(operands, &Symbol::algebra)->algebra->call(function, operands);
}

}  // namespace

Symbol f(std::string_view function, const Symbol& a) { return call(function, std::array{a}); }
Symbol f(std::string_view function, const Symbol& a, const Symbol& b) { return call(function, std::array{a, b}); }
Symbol f(std::string_view function, const Symbol& a, const Symbol& b, const Symbol& c) {
  return call(function, std::array{a, b, c});
}

Symbol select(const Symbol& mask, const Symbol& yes, const Symbol& no) {
  return yes == no ? yes : f("cond", mask, yes, no);
}

Symbol guarded(const Symbol& d, const Symbol& slope) {
  return d.is_zero() ? d : select(f("isequal", d, 0), 0, d * slope);
}

/// The asymptotic series, after a reflection and ten steps of the recurrence.
Symbol digamma(const Symbol& a) {
  const Symbol reflected = f("isless", a, 0.5);
  Symbol x = select(reflected, 1 - a, a), total = select(reflected, -std::numbers::pi / f("tanpi", a), 0);
  for (int step = 0; step < 10; ++step, x = x + 1) total = total - 1 / x;
  const Symbol square = 1 / (x * x);
  Symbol series = 0;
  for (const double term : {-691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
    series = (series + term) * square;
  return total + f("log", x) - 0.5 / x - series;
}

}  // namespace symbolic

using symbolic::f;

Symbol operator-(const Symbol& a) { return a.algebra != nullptr ? f("negate", a) : -a.number; }
Symbol operator+(const Symbol& a, const Symbol& b) { return a.is_zero() ? b : b.is_zero() ? a : f("add", a, b); }
Symbol operator-(const Symbol& a, const Symbol& b) { return b.is_zero() ? a : a.is_zero() ? -b : f("subtract", a, b); }
Symbol operator*(const Symbol& a, const Symbol& b) { return a.is_zero() || b.is_zero() ? 0 : f("multiply", a, b); }
Symbol operator/(const Symbol& a, const Symbol& b) { return a.is_zero() ? a : f("divide", a, b); }

}  // namespace steep::detail
