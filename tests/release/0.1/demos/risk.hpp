// A call's sensitivities by derivatives(), and the tail of a holding's losses by quantile().
#pragma once

#include "finance.hpp"

namespace demo {

/// The discounted payoff of each path. The parameters are arrays of one element, or host numbers.
template <class T, class Parameter>
steep::Array<T> call_payoff(const Market& m, double strike, PhiloxNormals<T> next, int steps, const Parameter& spot,
                            const Parameter& volatility, const Parameter& rate) {
  using std::exp;
  const double dt = m.years / steps;
  const Parameter drift = (rate - m.dividend - 0.5 * volatility * volatility) * dt, spread = volatility * std::sqrt(dt);
  steep::Array<T> x = 0;
  for (int step = 0; step < steps; ++step) x += drift + spread * next();
  return exp(-m.years * rate) * max(0, spot * exp(x) - strike);
}

/// The price, delta, vega and rho.
template <class T>
std::vector<Estimate> greeks(const Market& m, double strike, const PhiloxNormals<T>& normals, int steps = 8) {
  const auto payoff = [&](const auto&... parameters) { return call_payoff(m, strike, normals, steps, parameters...); };
  const auto [value, by] = steep::derivatives(payoff, steep::Array<T>(m.spot), m.volatility, m.rate);
  return estimates<T>({value, by[0], by[1], by[2]});
}

/// Value at risk and expected shortfall at 99%, of holding one share. Their errors come from independent batches.
template <class T>
std::vector<Estimate> tail_losses(const Market& m, std::size_t paths, std::uint64_t seed) {
  using namespace steep;
  constexpr std::size_t kBatches = 32;
  RNG<T> rng(seed);
  const Array<T> z = rng_normal_make(rng, {(paths + kBatches - 1) / kBatches, 1, 1, kBatches});
  const Array<T> loss = m.spot * (1 - exp(m.drift() * m.years + m.volatility * std::sqrt(m.years) * z));
  const Array<T> at_risk = quantile(loss, 0.99);
  const Array<T> shortfall = at_risk + mean(max(loss - at_risk, 0)) / 0.01;
  return estimates<T>({reshape(at_risk, kBatches), reshape(shortfall, kBatches)});
}

/// Haug gives the delta of the first, with a strike of 100, and the vega of the second, with 60.
inline constexpr Market kDeltaMarket{105, 0.1, 0.1, 0.36, 0.5}, kVegaMarket{55, 0.1, 0, 0.3, 0.75};
inline constexpr double kDelta = 0.5946, kVega = 18.9358;
/// Ten trading days.
inline constexpr Market kHoldingMarket{100, 0.05, 0, 0.3, 0.04};

inline double normal_below(double x) { return 0.5 * std::erfc(-x / std::sqrt(2)); }

inline double rho_by_formula(const Market& m, double strike) {
  const double d2 = (std::log(m.spot / strike) + m.drift() * m.years) / (m.volatility * std::sqrt(m.years));
  return strike * m.years * m.discount() * normal_below(d2);
}

inline std::pair<double, double> tail_losses_by_formula(const Market& m) {
  constexpr double kFirstPercentile = -2.3263478740408408;
  const double spread = m.volatility * std::sqrt(m.years), forward = std::exp((m.rate - m.dividend) * m.years);
  return {m.spot * (1 - std::exp(m.drift() * m.years + spread * kFirstPercentile)),
          m.spot * (1 - forward * normal_below(kFirstPercentile - spread) / 0.01)};
}

}  // namespace demo
