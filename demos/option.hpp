// Prices a European call by Monte Carlo, with antithetic paths. The host loop becomes a loop in one kernel.
#pragma once

#include <cmath>
#include <steep/steep.hpp>
#include <utility>

namespace demo {

struct Call {
  double spot = 60, strike = 65, volatility = 0.3, rate = 0.08, years = 0.25;

  double discount() const { return std::exp(-rate * years); }
};

/// The prices at the end of each path and of its mirror image. M is a number of pairs, or an mpi::Partition of them.
template <class Count>
std::pair<steep::Arrayf32, steep::Arrayf32> final_prices(const Call& call, const Count& M, int steps,
                                                         std::uint64_t seed) {
  using namespace steep;
  const double drift = std::log(call.spot) + (call.rate - 0.5 * call.volatility * call.volatility) * call.years;
  const double vol = call.volatility * std::sqrt(call.years / steps);

  RNGf32 rng(RNG_PHILOX, seed);
  Arrayf32 U = 0;
  for (int step = 0; step < steps; ++step) U += rng_normal_make(rng, M);

  return {exp(drift + vol * U), exp(drift - vol * U)};
}

template <class Count>
steep::Arrayf32 payoffs(const Call& call, const Count& M, int steps, std::uint64_t seed) {
  const auto [S1, S2] = final_prices(call, M, steps, seed);
  return 0.5 * (max(0, S1 - call.strike) + max(0, S2 - call.strike));
}

inline steep::Arrayf32 price(const Call& call, std::size_t M, int steps, std::uint64_t seed) {
  return call.discount() * mean(payoffs(call, M, steps, seed));
}

}  // namespace demo
