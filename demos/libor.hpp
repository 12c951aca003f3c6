// Fifteen swaptions in Giles and Glasserman's LIBOR market model. Paths run along X, and the forward rates along Y.
#pragma once

#include <cmath>
#include <cstddef>
#include <steep/gradient.hpp>
#include <steep/steep.hpp>
#include <type_traits>

namespace demo::libor {

using namespace steep;

inline constexpr int kRates = 80, kSteps = 40;
/// The years between two rates, which is also the length of a step.
inline constexpr double kAccrual = 0.25;
template <class T>
inline constexpr T kFirstRate = static_cast<T>(0.05);
template <class T>
inline constexpr T kVolatility = static_cast<T>(0.2);

/// The published value of a path whose every draw is 0.3, and its delta by the last rate.
inline constexpr double kCheckDraw = 0.3, kCheckValue = 224.323, kCheckDelta = 21.348;
/// From 2^18 Sobol paths in NumPy, with a standard error of 0.003.
inline constexpr double kPrice = 47.635;

/// The type of a source's draws.
template <class Normals>
using Drawn = typename std::invoke_result_t<Normals&>::value_type;

/// The rates after step n, whose draws are z. Rate i has the volatility lambda[i - n - 1], and none once it has
/// expired.
template <class T, class Step>
Array<T> advance(const Array<T>& L, const Array<T>& lambda, const Step& n, const Array<T>& z) {
  const double d = kAccrual;
  const Array<T> padded = concat({Array<T>::zeros(1, kSteps), lambda}, Axis::Y);
  const Array<T> s = padded[index_i32(1, 1, kRates) + (kSteps - 1 - n)];
  const Array<T> m = cumsum(d * s * L / (1 + d * L), Axis::Y);
  return L * exp(s * (d * m - d / 2 * s + std::sqrt(d) * z));
}

/// What the swaptions pay on each path, discounted to today. L holds the rates at their expiry.
template <class T>
Array<T> swaptions(const Array<T>& L) {
  const Array<T> growth = 1 + kAccrual * L;
  const Array<T> bond = exp(-cumsum(log(growth.slice(Axis::Y, kSteps, kRates)), Axis::Y));
  const Array<T> annuity = kAccrual * cumsum(bond, Axis::Y);
  const auto payer = [&](double strike) { return 100 * max(0, 1 - bond - strike * annuity); };

  const Arrayi32 periods = index_i32(1, 1, kRates - kSteps) + 1;
  const Mask held = periods == 4 || periods == 8 || periods == 20 || periods == 28 || periods == 40;
  const Array<T> payoff = sum(cond(held, payer(0.045) + payer(0.05) + payer(0.055), 0), Axis::Y);
  return payoff / product(growth.slice(Axis::Y, 0, kSteps), Axis::Y);
}

/// The value of each path, from today's rates L. `next()` gives one step's draws. The rates die here, so nothing has to
/// store them.
template <class Normals, class T>
Array<T> values(Normals next, Array<T> L, const Array<T>& lambda) {
  for_range(0, kSteps, [&](auto n) { L = advance(L, lambda, n, next()); }, L);
  return swaptions(L);
}

template <class Normals>
auto values(const Normals& next) {
  using T = Drawn<Normals>;
  return values(next, Array<T>::full({next.paths, kRates}, kFirstRate<T>), Array<T>::full({1, kRates}, kVolatility<T>));
}

template <class Normals>
auto price(const Normals& next) {
  return mean(values(next));
}

/// The price, with its deltas by today's rates in `by[0]`, and its vegas by the volatilities in `by[1]`.
template <class Normals>
auto greeks(const Normals& next) {
  using T = Drawn<Normals>;
  const auto price_at = [&](const Array<T>& today, const Array<T>& lambda) {
    return mean(values(next, spread(today, {next.paths, kRates}), lambda));
  };
  return gradient(price_at, Array<T>::full({1, kRates}, kFirstRate<T>), Array<T>::full({1, kRates}, kVolatility<T>));
}

/// The draws of the published check.
template <class T>
struct CheckDraws {
  Array<T> operator()() const { return static_cast<T>(kCheckDraw); }

  std::size_t paths = 1;
};

}  // namespace demo::libor
