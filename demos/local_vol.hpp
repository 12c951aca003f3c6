// A call at the money under local volatility, with no interest. x is the logarithm of the price over the strike:
//
//     dx = sigma(x, t) dW - sigma(x, t)^2 dt / 2
//
// sigma is bilinear between the nodes of a surface, which has levels of x along X, and times along Y.
#pragma once

#include <cmath>
#include <steep/gradient.hpp>
#include <steep/steep.hpp>

#include "finance.hpp"

namespace demo::local_vol {

using namespace steep;

inline constexpr int kLevels = 60, kTimes = 30, kSteps = 156;
inline constexpr double kStrike = 100, kYears = 3;
/// The levels run from -kReach to kReach. Beyond them, the surface is flat.
inline constexpr double kReach = 1.5;

/// A skewed smile, which rises with time.
template <class T>
Array<T> smile() {
  const Array<T> x = kReach * (2 * Array<T>::index(0, kLevels) / (kLevels - 1) - 1);
  return 0.2 - 0.05 * x + 0.06 * x * x + 0.001 * Array<T>::index(1, 1, kTimes);
}

template <class T>
Array<T> volatility(const Array<T>& surface, const Array<T>& x, const Array<T>& t) {
  const Array<T> level = clamp((x / kReach + 1) / 2, 0, 1) * (kLevels - 1), time = t / kYears * (kTimes - 1);
  const Arrayi32 i = clamp(cast<int>(level), 0, kLevels - 2), j = clamp(cast<int>(time), 0, kTimes - 2);
  const Array<T> a = level - i, b = time - j;
  return (1 - b) * ((1 - a) * surface(i, j) + a * surface(i + 1, j)) +
         b * ((1 - a) * surface(i, j + 1) + a * surface(i + 1, j + 1));
}

template <class T>
Array<T> price(const Array<T>& surface, PhiloxNormals<T> next) {
  const double dt = kYears / kSteps;
  Array<T> x = 0;
  const auto step = [&](auto n) {
    const Array<T> sigma = volatility(surface, x, dt * cast<T>(n));
    x += sigma * (std::sqrt(dt) * next() - dt / 2 * sigma);
  };
  for_range(0, kSteps, step, x);
  return mean(kStrike * max(0, exp(x) - 1));
}

/// The price, and in `by[0]` its derivative by each node.
template <class T>
Derivatives<T> sensitivities(const Array<T>& surface, const PhiloxNormals<T>& next) {
  return gradient([&](const Array<T>& nodes) { return price(nodes, next); }, surface);
}

}  // namespace demo::local_vol
