// The checks of the Monte Carlo estimates pass the right result, and fail planted faults.
#include <numbers>

#include "benchmarks/basket.hpp"
#include "demos/exotics.hpp"
#include "demos/libor.hpp"
#include "demos/option.hpp"
#include "demos/pi.hpp"
#include "demos/risk.hpp"
#include "verdicts.hpp"

namespace bench {
namespace {

using namespace steep;

TEST_F(BenchmarkCheck, PiFailsWhenBothCoordinatesAreOneDraw) {
  RNGf32 rng;
  const Arrayf32 x = rng_uniform_make(rng, 4096);
  EXPECT_THAT(demo::estimate_pi(4096, 0), Passes(checks::pi(4096)));
  EXPECT_THAT(4 * mean(cast<float>(x * x + x * x <= 1)), Fails(checks::pi(4096)));
}

TEST_F(BenchmarkCheck, TheOptionFailsWithHalfOfItsVariance) {
  EXPECT_THAT(demo::price({}, 4096, 4, 0), Passes(checks::option(4096)));
  EXPECT_THAT(demo::price({.volatility = 0.3 / std::numbers::sqrt2}, 4096, 4, 0), Fails(checks::option(4096)));
}

TEST_F(BenchmarkCheck, TheGreeksFailWhenOneIsMissingOrMisplaced) {
  const auto found = demo::greeks({60, 0.08, 0, 0.3, 0.25}, 65, demo::PhiloxNormals<float>(4096, 0), 2);
  const double price = found[0].value, delta = found[1].value, vega = found[2].value, rho = found[3].value;
  const checks::Check check = checks::plain_option(4096, true);
  EXPECT_THAT(make({price, delta, vega, rho}), Passes(check));
  EXPECT_THAT(make({price, 0.0, vega, rho}), Fails(check));
  EXPECT_THAT(make({price, delta, rho, vega}), Fails(check));
  EXPECT_THAT(make({price}), Passes(checks::plain_option(4096, false)));
}

TEST_F(BenchmarkCheck, HestonFailsWhenItsVarianceNeverMoves) {
  const demo::Market constant_variance{100, 0.01, 0.02, 0.2, 1};
  const demo::PhiloxNormals<float> normals(2048, 0);
  EXPECT_THAT(mean(demo::heston(normals)), Passes(checks::heston(2048)));
  EXPECT_THAT(mean(demo::call_payoff(constant_variance, 100, normals, 1, 100.0, 0.2, 0.01)),
              Fails(checks::heston(2048)));
}

TEST_F(BenchmarkCheck, LiborFailsWhenItsRatesNeverMove) {
  EXPECT_THAT(demo::libor::price(demo::PhiloxNormals<float>(512, 0)), Passes(checks::libor(512)));
  EXPECT_THAT(demo::libor::swaptions(Arrayf32::full({1, demo::libor::kRates}, 0.05F)), Fails(checks::libor(512)));
}

TEST_F(BenchmarkCheck, TheBasketFailsWithoutItsCorrelations) {
  const Arrayf32 cholesky = basket::cholesky_factor(), drift = basket::drifts();
  const Mask diagonal = index_i32(0, basket::kAssets) == index_i32(1, 1, basket::kAssets);
  const Arrayf32 independent = cond(diagonal, sqrt(sum(cholesky * cholesky, Axis::X)), 0);
  EXPECT_THAT(basket::price(cholesky, drift, 1024), Passes(checks::basket_call(1024)));
  EXPECT_THAT(basket::price(independent, drift, 1024), Fails(checks::basket_call(1024)));
}

}  // namespace
}  // namespace bench
