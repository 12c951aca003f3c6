// Measures vectors by their largest elements, which cannot overflow or underflow as their squares can.
#include "lib/solve/balance.hpp"

#include <cmath>
#include <limits>
#include <optional>
#include <steep/elementwise.hpp>

namespace steep::detail {
namespace {

/// The binary exponent of the largest element. Nothing if that is 0 or not finite.
template <class T>
std::optional<int> exponent_of(const Space<T>& space, const Array<T>& a) {
  const T largest = space.size == 0 ? 0 : space.range(abs(a))[1];
  if (largest == 0 || !std::isfinite(largest)) return {};
  return std::ilogb(largest);
}

/// How many times an operator doubles a vector whose largest element is near 1.
template <class T>
int gain_of(const Space<T>& space, const Operator<T>& apply, const Array<T>& unit) {
  constexpr int kFar = std::numeric_limits<T>::max_exponent / 2;
  // The result itself may overflow or vanish, so a smaller and a larger vector are tried too.
  for (const int offset : {0, -kFar, kFar}) {
    if (const std::optional<int> exponent = exponent_of(space, apply(scaled(unit, offset)))) return *exponent - offset;
  }
  return 0;
}

}  // namespace

template <class T>
Balance balance_of_load(const Space<T>& space, const Array<T>& b) {
  return {.load = -exponent_of(space, b).value_or(0)};
}

template <class T>
Balance balance_of_system(const Space<T>& space, const Operator<T>& apply, const Operator<T>& preconditioner,
                          const Array<T>& b) {
  Balance balance = balance_of_load(space, b);
  Array<T> direction = scaled(b, balance.load);
  if (preconditioner) {
    balance.preconditioner = -gain_of(space, preconditioner, direction);
    direction = scaled(preconditioner, balance.preconditioner)(direction);
  }
  balance.matrix = -gain_of(space, apply, direction);
  return balance;
}

template <class T>
Array<T> scaled(const Array<T>& a, int exponent) {
  if (exponent == 0) return a;
  // A product is cheaper, but its factor must be in range.
  const T factor = std::ldexp(T{1}, exponent);
  return std::isnormal(factor) ? a * factor : ldexp(a, exponent);
}

template <class T>
Operator<T> scaled(const Operator<T>& apply, int exponent) {
  if (!apply || exponent == 0) return apply;
  // Half goes before and half after, so that neither the argument nor the result comes near the end of the range.
  const int before = exponent / 2;
  return [=](const Array<T>& a) { return scaled(apply(scaled(a, before)), exponent - before); };
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define STEEP_BALANCE(T)                                                                                        \
  template Balance balance_of_load(const Space<T>&, const Array<T>&);                                           \
  template Balance balance_of_system(const Space<T>&, const Operator<T>&, const Operator<T>&, const Array<T>&); \
  template Array<T> scaled(const Array<T>&, int);                                                               \
  template Operator<T> scaled(const Operator<T>&, int);
// NOLINTEND(bugprone-macro-parentheses)
STEEP_BALANCE(float)
STEEP_BALANCE(double)

}  // namespace steep::detail
