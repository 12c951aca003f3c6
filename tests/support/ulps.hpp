// Errors in units in the last place.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace steep::test {

/// Any NaN matches any NaN. An infinity stands one step beyond the largest number.
template <class T>
double ulps_between(T actual, long double expected) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(actual) || std::isnan(expected))
    return std::isnan(actual) && std::isnan(expected) ? 0 : std::numeric_limits<double>::infinity();
  const long double beyond = std::ldexp(1.0L, Limits::max_exponent);
  const long double a = std::clamp<long double>(actual, -beyond, beyond), b = std::clamp(expected, -beyond, beyond);
  const int exponent = std::clamp(std::ilogb(b), Limits::min_exponent - 1, Limits::max_exponent - 1);
  return static_cast<double>(std::ldexp(std::fabs(a - b), Limits::digits - 1 - exponent));
}

}  // namespace steep::test
