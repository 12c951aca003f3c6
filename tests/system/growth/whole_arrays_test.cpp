// Row reductions, scans, scatters and quantiles do no more work, and take no more memory, than they need.
#include "cost.hpp"

namespace steep::test {
namespace {

using Softmax = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Softmax);

TEST_P(Softmax, OverRowsOf512IsOneLaunch) {
  constexpr std::size_t kWidth = 512, kRows = 300;
  const Floats scores = jumbled_floats({kWidth, kRows});
  std::vector<long double> expected;
  for (std::size_t y = 0; y < kRows; ++y) {
    const std::span row(&scores[y * kWidth], kWidth);
    const double largest = *std::ranges::max_element(row);
    double total = 0;
    for (const float score : row) total += std::exp((score - largest) / 8);
    for (const float score : row) expected.push_back(std::exp((score - largest) / 8) / total);
  }
  const auto softmax = [](const Arrayf32& x) {
    const Arrayf32 weights = exp((x - max(x, Axis::X)) / 8);
    return weights / sum(weights, Axis::X);
  };
  const Arrayf32 x = make({kWidth, kRows}, scores);
  reset_stats();
  expect_all(is_near(softmax(x), expected, 16));
  EXPECT_LE(stats().launches, 1U);
}

/// An input of 4 MB that is on the device already.
class Producers : public OnJit {
 protected:
  static constexpr std::size_t kSize = 1 << 20, kBytes = kSize * sizeof(float);

  Producers() { eval(x); }
  static std::size_t element(std::size_t k) { return k % 5; }

  const Arrayf32 x = index_i32(0, kSize) % 5;
};

TEST_F(Producers, OfAScanTakeNoMemory) {
  const Meter meter(Engine::Jit);
  const Arrayf32 totals = cumsum(exp(x));
  eval(totals);
  EXPECT_LT(meter.extra_bytes(), kBytes + kBytes / 2);
  const Floats actual = totals.to_vector();
  double total = 0;
  for (std::size_t k = 0; k < kSize; ++k) {
    total += std::exp(static_cast<double>(element(k)));
    ASSERT_NEAR(actual[k], total, 1e-4 * total) << "at " << k;
  }
}

TEST_F(Producers, OfAScattersIndicesAndValuesTakeNoMemory) {
  constexpr std::size_t kBins = 1000;
  Floats expected(kBins, 1);
  for (std::size_t k = 0; k < kSize; ++k)
    expected[(7 * k + element(k)) % kBins] += static_cast<float>(2 * element(k) + 1);
  const Arrayf32 base = make(Floats(kBins, 1));
  const Meter meter(Engine::Jit);
  const Arrayf32 totals = scatter_add(base, (7 * index_i32(0, kSize) + cast<int>(x)) % int{kBins}, 2 * x + 1);
  EXPECT_EQ(totals.to_vector(), expected);
  EXPECT_LT(meter.extra_bytes(), kBytes / 2);
}

class Quantiles : public OnEachEngine {
 protected:
  static constexpr std::size_t kSize = 20'001;

  /// The whole numbers below kSize in no order, so that each quantile is known.
  static Arrayf32 shuffled() {
    return make(tabulate(kSize, [](int k, int, int, int) { return static_cast<float>(k * 7919 % int{kSize}); }));
  }
};
STEEP_ON_BOTH_ENGINES(Quantiles);

TEST_P(Quantiles, DoNotSort) {
  const std::string text = explain(quantile(shuffled(), 0.25));
  EXPECT_THAT(text.substr(0, text.find("source:")), testing::Not(testing::HasSubstr("sort")));
}

TEST_P(Quantiles, OfOneArrayShareTheirWork) {
  reset_stats();
  EXPECT_EQ(quantile(shuffled(), 0.5).read_scalar(), 10'000);
  const std::uint64_t launches_for_one = stats().launches;

  for (const bool together : {true, false}) {
    SCOPED_TRACE(together ? "evaluated together" : "read in turn");
    const Arrayf32 x = shuffled(), low = quantile(x, 0.25), middle = quantile(x, 0.5), high = quantile(x, 0.75);
    reset_stats();
    if (together) eval(low, middle, high);
    EXPECT_EQ(low.read_scalar(), 5'000);
    EXPECT_EQ(middle.read_scalar(), 10'000);
    EXPECT_EQ(high.read_scalar(), 15'000);
    // Each further quantile may take a launch to interpolate, and one more sets their elements aside.
    EXPECT_LE(stats().launches, launches_for_one + (together ? 0 : 3));
  }
}

}  // namespace
}  // namespace steep::test
