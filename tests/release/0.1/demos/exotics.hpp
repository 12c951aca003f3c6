// Path-dependent options. Each gives the discounted payoff of every path, and its host loop becomes one kernel.
#pragma once

#include "finance.hpp"

namespace demo {

inline constexpr double kStrike = 100;

/// A call on the geometric mean of ten fixings. Clewlow and Strickland give this price.
inline constexpr double kAsianPrice = 5.3425606635;
template <class Normals>
auto asian(Normals next) {
  constexpr int kFixings = 10;
  const Market m{100, 0.06, 0.03, 0.2, 1};
  const double dt = m.years / kFixings;
  decltype(next()) x = 0, total = 0;
  for (int fixing = 0; fixing < kFixings; ++fixing) {
    x += m.drift() * dt + m.volatility * std::sqrt(dt) * next();
    total += x;
  }
  return m.discount() * max(0, m.spot * exp(total / kFixings) - kStrike);
}

/// A call that comes alive if the price ever falls to 90. Between steps, a Brownian bridge gives the chance that it did
/// not, so any number of steps is right. Babsiri and Noel give this price.
inline constexpr double kBarrierPrice = 1.64005;
template <class Normals>
auto down_and_in(Normals next, int steps = 8) {
  constexpr double kBarrier = 90;
  const Market m{100, 0.05, 0.02, 0.2, 1};
  const double dt = m.years / steps, variance = m.volatility * m.volatility * dt;
  decltype(next()) height = std::log(m.spot / kBarrier), survival = 1;
  for (int step = 0; step < steps; ++step) {
    const auto after = height + m.drift() * dt + std::sqrt(variance) * next();
    survival *= 1 - exp(-2 / variance * max(height, 0) * max(after, 0));
    height = after;
  }
  return m.discount() * (1 - survival) * max(0, kBarrier * exp(height) - kStrike);
}

/// A call on the larger of two assets, whose correlation is 0.5.
inline constexpr double kBestOfTwoPrice = 21.619;
template <class Normals>
auto best_of_two(Normals next) {
  const Market m{100, 0.05, 0, 0.3, 1};
  const auto first = next();
  const auto second = 0.5 * first + std::sqrt(0.75) * next();
  return m.discount() *
         max(0, m.spot * exp(m.drift() * m.years + m.volatility * std::sqrt(m.years) * max(first, second)) - kStrike);
}

/// A call under Heston's stochastic variance, by Euler steps with full truncation. Lewis gives this price.
/// Exact maths never fuses a product with a sum by itself, so the step says where it wants that.
inline constexpr double kHestonPrice = 16.070154917;
template <class Normals>
auto heston(Normals next, int steps = 252) {
  constexpr double kKappa = 4, kTheta = 0.25, kSigma = 1, kRho = -0.5;
  const Market m{100, 0.01, 0.02, 0.2, 1};
  const double dt = m.years / steps;
  decltype(next()) x = 0, v = m.volatility * m.volatility;
  for (int step = 0; step < steps; ++step) {
    const auto z1 = next(), z2 = next();
    const auto variance = max(v, 0) * dt, spread = sqrt(variance);
    const auto shock = fma(kSigma * kRho, z1, kSigma * std::sqrt(1 - kRho * kRho) * z2);
    x = fma(spread, z1, fma(-0.5, variance, x));
    v = fma(spread, shock, fma(-kKappa, variance, v + kKappa * kTheta * dt));
  }
  return m.discount() * max(0, m.spot * exp(x + (m.rate - m.dividend) * m.years) - kStrike);
}

}  // namespace demo
