// The local-volatility demo against the Black-Scholes formula, and against differences.
#include "demos/local_vol.hpp"

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using demo::local_vol::kLevels, demo::local_vol::kTimes;

class LocalVol : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(LocalVol);

TEST_P(LocalVol, TheSensitivitiesAgreeWithDifferencesOnTheSamePaths) {
  const demo::PhiloxNormals<double> draws(50, 1);
  RNGf64 rng(2);
  const Arrayf64 surface = demo::local_vol::smile<double>(), bump = rng_normal_make(rng, surface.shape());
  eval(surface, bump);
  const auto price_at = [&](double by) {
    const Arrayf64 bumped = surface + by * bump;
    eval(bumped);
    return demo::local_vol::price(bumped, draws).read_scalar();
  };
  const double found = dot_product(demo::local_vol::sensitivities(surface, draws).by[0], bump).read_scalar();
  EXPECT_NEAR(found / ((price_at(1e-8) - price_at(-1e-8)) / 2e-8), 1, 1e-5);
}

TEST(LocalVolSurface, IsBilinearBetweenItsNodesAndFlatBeyondThem) {
  // Node (i, j) holds i + 100 j + i j, which interpolation reproduces.
  const Arrayf64 i = index_f64(0, kLevels), j = index_f64(1, 1, kTimes);
  const Arrayf64 found =
      demo::local_vol::volatility<double>(i + 100 * j + i * j, make({0.0, -9.0, 9.0}), make({1.5, 0.0, 3.0}));
  EXPECT_THAT(found.to_vector(),
              testing::Pointwise(testing::DoubleNear(1e-9), {29.5 + 1450 + 29.5 * 14.5, 0.0, 59.0 + 2900 + 59 * 29}));
}

using LocalVolOnJit = OnJit;

TEST_F(LocalVolOnJit, OnAFlatSurfaceTheSensitivitiesShareOutTheVegaOfBlackAndScholes) {
  const Arrayf32 surface = Arrayf32::full({kLevels, kTimes}, 0.2F);
  const auto [price, by] = demo::local_vol::sensitivities(surface, demo::PhiloxNormals<float>(1 << 16, 0));
  eval(price, by[0]);
  // Each tolerance is about four standard errors.
  EXPECT_NEAR(price.read_scalar(), 13.7510, 0.4);
  EXPECT_NEAR(sum(by[0]).read_scalar(), 68.070, 2.5);
  // Every instant adds as much to the variance.
  EXPECT_NEAR(sum(by[0].slice(Axis::Y, 0, kTimes / 2)).read_scalar(), 68.070 / 2, 1.6);
}

}  // namespace
}  // namespace steep::test
