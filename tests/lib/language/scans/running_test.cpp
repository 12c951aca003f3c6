// cumprod, cummin and cummax, and their derivatives.
#include <algorithm>
#include <steep/numeric.hpp>

#include "tests/lib/language/gradient/agreement.hpp"
#include "tests/lib/language/scans/in_order.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

class Running : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Running);

TEST_P(Running, ProductsAndExtremesFollowTheOrderOfSums) {
  for (const std::size_t size : {2U, 33U, 1025U, 40'001U}) {
    const std::vector<float> values = around<float>(1, 0.01, size);
    const Arrayf32 a = make(values);
    expect_all(is(cumprod(a), scanned(values, std::multiplies())),
               is(cummin(a), scanned(values, [](float x, float y) { return std::min(x, y); })),
               is(cummax(a), scanned(values, [](float x, float y) { return std::max(x, y); })));
  }
}

TEST_P(Running, ExtremesRunAlongOtherAxes) {
  const Shape shape(19, 70, 3);
  const auto greatest_above = [](int x, int y, int z, int) {
    int greatest = jumbled(x, y, z);
    while (y-- > 0) greatest = std::max(greatest, jumbled(x, y, z));
    return greatest;
  };
  expect_all(is(cummax(jumbled_array<int>(shape), Y), shape, tabulate(shape, greatest_above)));
}

TEST_P(Running, NanPropagatesAndZerosKeepTheirOrder) {
  const Arrayf32 a = make({0.0F, -0.0F, kInf, kNan, 1.0F});
  expect_all(is(cummin(a), {0.0F, -0.0F, -0.0F, kNan, kNan}), is(cummax(a), {0.0F, 0.0F, kInf, kNan, kNan}),
             is(cumprod(a), {0.0F, -0.0F, kNan, kNan, kNan}), is(cumprod(zeros_f32(0)), {}),
             is(cummin(a, Y), {0.0F, -0.0F, kInf, kNan, 1.0F}));
}

TEST_P(Running, ProductsOfIntegersWrapAndExtremesKeepTheirType) {
  expect_all(is(cumprod(make({100'000, 100'000, -3})), {100'000, 1'410'065'408, 64'771'072}),
             is(cummax(make({false, true, false})), {false, true, true}),
             is(cummin(make(std::vector<std::int8_t>{5, -128, 127})), {5, -128, -128}));
}

TEST_P(Running, AProductsGradientIsRightAmongZerosAndAfterAnUnderflow) {
  const auto by = [](const A& x) { return gradient([](const A& a) { return sum(cumprod(a)); }, x).by[0]; };
  // The sum is a + ab + abc + abcd.
  const A two_zeros = make({2.0, 0.0, 3.0, 0.0});
  expect_all(is(by(make({2.0, 0.0, 3.0, 5.0})), {1, 38, 0, 0}), is(by(two_zeros), {1, 8, 0, 0}));
  expect_all(is(by(make({0x1p-600, 0x1p-600, 1.0, 1.0})), {1, 0x3p-600, 0, 0}));
  expect_all(is(jvp(by, two_zeros, make({0.0, 1.0, 0.0, 0.0})).by[0], {4, 0, 2, 6}));
}

TEST_P(Running, TiesSoFarShareTheDerivativeOfAnExtreme) {
  const A x = make({1.0, 1.0, 0.0, 4.0, 4.0, 2.0}), weights = make({1e300, 3e300, 8.0, 2.0, 4.0, 16.0});
  const auto greatest = [](const A& a) { return cummax(a); };
  expect_all(is(jvp(greatest, x, weights).by[0], {1e300, 2e300, 2e300, 2, 3, 3}),
             is(vjp(greatest, make({1.0, 2.0, 4.0, 8.0, 16.0, 32.0}), x).by[0], {4, 3, 0, 32, 24, 0}));
}

TEST(RunningDerivatives, MatchDifferencesToSecondOrder) {
  STEEP_DERIVATIVES(Shape(70, 2), cumprod(0.9 + x / 7) * cumprod(x, Y));
  STEEP_DERIVATIVES(Shape(3, 1100), cummin(x * x, Y) + cummax(x * cumprod(1 + (x - 0.7) / 100, Y)));
  expect_second_order([](const A& x) { return cumprod(x); }, make({0.5, 0.0, 2.0, 0.0, 0.0, 3.0}));
}

TEST(RunningDerivatives, KeepTheirBitsInEachWayThatALoopRuns) {
  const auto evolved = [](const A& start) {
    A rates = start;
    for_range(0, 3, [&](auto) { rates = cumprod(1 + sin(rates) / 50, Y) - cummin(rates, Y) / 3; }, rates);
    return rates;
  };
  const A x = scattered_numbers({21, 37});
  for (const LoopWay way : {LoopWay::InWorkItem, LoopWay::InOneLaunch, LoopWay::Replayed}) {
    const UseLoopSettings settings({way});
    expect_same_bits([&] { return gradient_of_sum(evolved, x); });
  }
}

TEST(RunningInTiles, RowsThatPassTheMemoryLimitKeepTheirBits) {
  const Arrayf32 a = make({300, 2000}, around<float>(1, 0.01, 600'000));
  const MemoryLimit limit(1 << 20);
  expect_same_bits([&] { return cumprod(a); });
}

}  // namespace
}  // namespace steep::test
