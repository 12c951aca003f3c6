// Host arithmetic for the corner cases that C++ leaves undefined, and for functions that it lacks.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace steep::detail::scalar {

/// Signed integers compute as unsigned ones, so that overflow wraps.
template <class T>
constexpr auto wrapping(T x) {
  if constexpr (std::signed_integral<T>) {
    return static_cast<std::make_unsigned_t<T>>(x);
  } else {
    return x;
  }
}

template <class T>
constexpr T add(T a, T b) {
  return static_cast<T>(wrapping(a) + wrapping(b));
}
template <class T>
constexpr T subtract(T a, T b) {
  return static_cast<T>(wrapping(a) - wrapping(b));
}
template <class T>
constexpr T multiply(T a, T b) {
  return static_cast<T>(wrapping(a) * wrapping(b));
}
template <class T>
constexpr T negate(T a) {
  return static_cast<T>(-wrapping(a));
}

template <class T>
constexpr T divide(T a, T b) {
  if constexpr (std::integral<T>) {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == T(-1)) return negate(a);
  }
  return a / b;
}
template <class T>
T modulo(T a, T b) {
  if constexpr (std::integral<T>) {
    return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}
template <class T>
T absolute(T a) {
  if constexpr (std::integral<T>) {
    return a > 0 ? a : std::is_signed_v<T> ? negate(a) : a;
  } else {
    return std::fabs(a);
  }
}
template <class T>
constexpr T sign(T a) {
  return a > 0 ? T(1) : a == 0 ? a : a <= 0 ? T(-1) : T(0);
}
template <class T>
constexpr int shift_count(T count) {
  return static_cast<int>(wrapping(count) % (8 * sizeof(T)));
}

/// Whether `a` is a strictly better minimum than `b`: NaN beats numbers, and -0 beats +0.
template <class T>
bool beats_as_min(T a, T b) {
  if constexpr (std::floating_point<T>) {
    // Every test is made, so that a loop over these needs no branches and can use vectors.
    const bool is_lower_zero = (a == b) & (std::copysign(T(1), a) < std::copysign(T(1), b));
    const bool is_less_or_nan = !(a >= b), has_number = !std::isnan(b);
    return has_number & (is_less_or_nan | is_lower_zero);
  } else {
    return a < b;
  }
}
template <class T>
bool beats_as_max(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return beats_as_min(-a, -b);
  } else {
    return a > b;
  }
}
template <class T>
T minimum(T a, T b) {
  return beats_as_min(b, a) ? b : a;
}
template <class T>
T maximum(T a, T b) {
  return beats_as_max(b, a) ? b : a;
}
template <class T>
T fmin(T a, T b) {
  return std::isnan(a) ? b : std::isnan(b) ? a : minimum(a, b);
}
template <class T>
T fmax(T a, T b) {
  return -fmin(-a, -b);
}

template <class To, class From>
To convert(From x) {
  if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    if (std::isnan(x)) return 0;
    if (x <= static_cast<From>(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
    if (x >= static_cast<From>(std::numeric_limits<To>::max())) return std::numeric_limits<To>::max();
  }
  return static_cast<To>(x);
}

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;
/// Holds any product of two T, plus a third.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, Int128, Uint128>;

template <class T, class W>
constexpr T saturate(W x) {
  return static_cast<T>(std::clamp<W>(x, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}
template <class T>
constexpr T mul_hi(T a, T b) {
  return static_cast<T>((Wide<T>{a} * b) >> (8 * sizeof(T)));
}

template <class T>
std::int32_t ilogb(T x) {
  return std::isnan(x) ? INT32_MAX : x == 0 ? INT32_MIN : std::ilogb(x);
}

}  // namespace steep::detail::scalar
