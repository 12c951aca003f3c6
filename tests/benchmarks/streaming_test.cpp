// The checks of the maps, sums, scan, filter, sorts, migration and transfers pass the right result, and fail planted
// faults.
#include <cmath>
#include <steep/numeric.hpp>

#include "demos/black_scholes.hpp"
#include "demos/kirchhoff.hpp"
#include "verdicts.hpp"

namespace bench {
namespace {

using namespace steep;

TEST_F(BenchmarkCheck, AWrongSizeOrANanFails) {
  const checks::Check check = checks::numbers({{1, 0.1}, {2, 0.1}});
  EXPECT_THAT(make({1.05, 2.0}), Passes(check));
  EXPECT_THAT(make({1.15, 2.0}), Fails(check));
  EXPECT_THAT(make({1.0, 2.0, 3.0}), Fails(check));
  EXPECT_THAT(make({std::nan(""), 2.0}), Fails(check));
  EXPECT_THAT(make({1.0, std::nan("")}), Fails(checks::close_to({1, 2}, 0.1)));
}

TEST_F(BenchmarkCheck, SamplesReachBothEndsAndEveryLane) {
  const checks::Check check = checks::elements(4096, 256, [](std::size_t) { return checks::Expected{0, 0}; });
  const Arrayi32 i = index_i32(0, 4096);
  EXPECT_THAT(zeros_f32(4096), Passes(check));
  for (const int end : {0, 4095}) EXPECT_THAT(cast<float>(i == end), Fails(check));
  for (int lane = 0; lane < 16; ++lane) EXPECT_THAT(cast<float>(i % 16 == lane), Fails(check));
}

TEST_F(BenchmarkCheck, TriadFailsOnMisplacedOperands) {
  const checks::Floats b = noise(256, 1), c = noise(256, 2);
  const checks::Check check = checks::triad(b, c);
  EXPECT_THAT(make(b) + 3 * make(c), Passes(check));
  EXPECT_THAT(make(c) + 3 * make(b), Fails(check));
  EXPECT_THAT(make(b) + 3 * shift(make(c), Axis::X, 1), Fails(check));
}

TEST_F(BenchmarkCheck, BlackScholesFailsOnMisplacedPricesOrAWrongRate) {
  const checks::Floats spot = ramp(256, 50, 70), strike = ramp(256, 65, 55), years = ramp(256, 0.25f, 2);
  const checks::Check check = checks::black_scholes(spot, strike, years);
  const Arrayf32 prices = demo::call_price(make(spot), make(strike), make(years));
  EXPECT_THAT(prices, Passes(check));
  EXPECT_THAT(reverse(prices, Axis::X), Fails(check));
  EXPECT_THAT(demo::call_price(make(spot), make(strike), make(years), 0.0801), Fails(check));
}

TEST_F(BenchmarkCheck, SumsFailAlongTheWrongAxisOrOverAPart) {
  const checks::Floats values = sloping_noise(64);
  const Arrayf32 a = make({64, 64}, values);
  EXPECT_THAT(mean(a), Passes(checks::mean(values)));
  EXPECT_THAT(mean(a.slice(Axis::Y, 0, 63)), Fails(checks::mean(values)));
  EXPECT_THAT(mean(a, Axis::X), Passes(checks::row_means(values, 64)));
  EXPECT_THAT(mean(a, Axis::Y), Fails(checks::row_means(values, 64)));
  EXPECT_THAT(mean(a, Axis::Y), Passes(checks::column_means(values, 64)));
  EXPECT_THAT(mean(a, Axis::X), Fails(checks::column_means(values, 64)));
}

TEST_F(BenchmarkCheck, TheStencilFailsWithNoShiftOrAWrongOne) {
  const checks::Floats values = sloping_noise(32);
  const Arrayf32 a = make({32, 32}, values);
  const auto stencil = [&](int by, Axis second, Edge edge) {
    return 0.2f * (a + shift(a, Axis::X, by, edge) + shift(a, Axis::X, -by, edge) + shift(a, second, by, edge) +
                   shift(a, second, -by, edge));
  };
  const checks::Check check = checks::stencil(values, 32);
  EXPECT_THAT(stencil(1, Axis::Y, Edge::Wrap), Passes(check));
  EXPECT_THAT(stencil(0, Axis::Y, Edge::Wrap), Fails(check));
  EXPECT_THAT(stencil(2, Axis::Y, Edge::Wrap), Fails(check));
  EXPECT_THAT(stencil(1, Axis::X, Edge::Wrap), Fails(check));
  EXPECT_THAT(stencil(1, Axis::Y, Edge::Clamp), Fails(check));
}

TEST_F(BenchmarkCheck, TheSortFailsWithoutSortingOrWithOtherKeys) {
  const checks::Floats keys = noise(1024, 1);
  const checks::Check check = checks::sorted(keys);
  EXPECT_THAT(sort(make(keys)), Passes(check));
  EXPECT_THAT(make(keys), Fails(check));
  EXPECT_THAT(sort(make(noise(1024, 2))), Fails(check));
}

TEST_F(BenchmarkCheck, TheOrderFailsIfItIsNotStable) {
  const checks::Floats keys{0.5f, 0.25f, 0.5f, 0};
  const checks::Check check = checks::stable_order(keys);
  EXPECT_THAT(Arrayf64(argsort(make(keys))), Passes(check));
  EXPECT_THAT(make({3.0, 1.0, 2.0, 0.0}), Fails(check));
}

TEST_F(BenchmarkCheck, TheScanAndTheFilterFailWhenShiftedOrOutOfOrder) {
  const checks::Floats values = noise(4096, 1, -0.5f);
  const Arrayf32 a = make(values);
  EXPECT_THAT(cumsum(a), Passes(checks::running_sums(values)));
  EXPECT_THAT(cumsum(a) - a, Fails(checks::running_sums(values)));
  EXPECT_THAT(cumsum(reshape(a, {2048, 2})), Fails(checks::running_sums(values)));
  EXPECT_THAT(filter(a, a < 0), Passes(checks::negative_ones(values)));
  EXPECT_THAT(reverse(filter(a, a < 0), Axis::X), Fails(checks::negative_ones(values)));
}

TEST_F(BenchmarkCheck, KirchhoffFailsWhenPointsReadTheWrongSamples) {
  const checks::Floats values = noise(64 * 16, 1);
  const Arrayf32 data = make({64, 16}, values);
  const checks::Check check = checks::kirchhoff(values, 64);
  EXPECT_THAT(demo::migrate(data), Passes(check));
  // One fixed sample of each trace, the sample after the right one, and all traces but the last.
  EXPECT_THAT(spread(sum(data.slice(Axis::X, 32, 33)), data.shape()), Fails(check));
  EXPECT_THAT(demo::migrate(shift(data, Axis::X, -1)), Fails(check));
  EXPECT_THAT(demo::migrate(data) - demo::echoes_in(data)(15), Fails(check));
}

TEST_F(BenchmarkCheck, ATransferFailsWhenItStopsShort) {
  checks::Floats values = noise(256, 1);
  const checks::Check check = checks::same_as(values);
  EXPECT_THAT(make(values), Passes(check));
  values.back() = 0;
  EXPECT_THAT(make(values), Fails(check));
}

}  // namespace
}  // namespace bench
