// The Fourier demo against a published price, the Black-Scholes formula, and the parameters behind its quotes.
#include "demos/heston_fourier.hpp"

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

namespace fourier = demo::heston_fourier;

TEST(HestonFourier, MeetsThePublishedPriceWithTheSameBitsOnBothEngines) {
  const auto strip = [] {
    return calls(fourier::model_of(fourier::published_parameters()), fourier::surface(8), 1024);
  };
  expect_same_bits(strip);
  const UseEngine engine(Engine::Interpreter);
  // The fourth strike is 100, and the third maturity is a year.
  EXPECT_NEAR(strip()(0, 3, 2).read_scalar(), 16.070154917, 1e-8);
}

TEST(HestonFourier, HasAFlatSmileWhenTheVarianceStaysPut) {
  const UseEngine engine(Engine::Interpreter);
  const fourier::Contracts contracts = fourier::surface(8);
  const Arrayf64 prices = calls(fourier::Model{0.09, 1, 0.09, 1e-3, 0}, contracts, 256);
  EXPECT_THAT(implied_volatilities(prices, contracts).to_vector(), testing::Each(testing::DoubleNear(0.3, 1e-6)));
}

TEST(HestonFourier, RecoversTheParametersBehindItsQuotes) {
  const UseEngine engine(Engine::Interpreter);
  const fourier::Contracts contracts = fourier::surface(8);
  for (const fourier::Parameters& truth :
       {fourier::published_parameters(), fourier::Parameters(0.09, 1.5, 0.05, 0.4, -0.8)}) {
    const Arrayf64 quotes = calls(fourier::model_of(truth), contracts, 256);
    eval(quotes);
    EXPECT_LT((calibrate(contracts, quotes, 256, 60, [](const fourier::Fit&) {}).parameters - truth).norm(), 1e-7);
  }
}

}  // namespace
}  // namespace steep::test
