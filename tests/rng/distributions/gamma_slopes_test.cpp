// The derivatives of gamma draws, against differences of the distribution function.
#include <algorithm>
#include <steep/distributions.hpp>
#include <steep/gradient.hpp>

#include "reference.hpp"
#include "tests/lib/language/slopes/modes.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

/// One draw for each row's k.
template <class T>
Array<T> gamma_of(const Array<T>& k) {
  RNG<T> rng(5);
  return rng_gamma_make(rng, k.shape(), k);
}

/// A column that has each k so many times.
template <class T>
Array<T> repeated_shapes(const std::vector<double>& shapes, std::size_t times) {
  std::vector<T> all;
  for (const double k : shapes) all.insert(all.end(), times, static_cast<T>(k));
  return make({1, all.size()}, all);
}

/// Of each `times` draws in turn, the places of some from every part of their range, with the least and the greatest.
template <class T>
std::vector<std::size_t> places_across_range(const std::vector<T>& draws, std::size_t times) {
  std::vector<std::size_t> chosen;
  for (std::size_t first = 0; first < draws.size(); first += times) {
    std::vector<std::size_t> order;
    for (std::size_t place = first; place < first + times; ++place) {
      if (draws[place] >= std::numeric_limits<T>::min()) order.push_back(place);
    }
    std::ranges::sort(order, {}, [&](std::size_t place) { return draws[place]; });
    for (std::size_t rank = 0; rank < order.size(); rank = 2 * rank + 1)
      chosen.insert(chosen.end(), {order[rank], order[order.size() - 1 - rank]});
  }
  return chosen;
}

template <class T>
void expect_accurate_slopes() {
  const UseEngine engine(Engine::Jit);
  constexpr std::size_t kTimes = 1 << 14;
  const Array<T> shapes = repeated_shapes<T>(
      {1e-4, 0.01, 0.1, 0.5, 0.99, 1, 1.5, 3, 9.9, 10, 17.3, 100, 1023.7, 1e5, 1e12, 1e20, 1e30, 3e38}, kTimes);
  const std::vector<T> k = shapes.to_vector(), x = gamma_of(shapes).to_vector();
  const std::vector<T> slopes = partial<T>(Way::Forward, gamma_of<T>, 0)(shapes).to_vector();
  for (const std::size_t at : places_across_range(x, kTimes))
    EXPECT_LE(ulps_between(slopes[at], gamma_slope(k[at], x[at])), 32) << "k " << k[at] << ", x " << x[at];
}

TEST(GammaSlopes, AreAccurateForEveryShapeInF32) { expect_accurate_slopes<float>(); }
TEST(GammaSlopes, AreAccurateForEveryShapeInF64) { expect_accurate_slopes<double>(); }

template <class T>
void expect_higher_slopes(int order, double tolerance) {
  constexpr std::size_t kTimes = 12;
  const Array<T> shapes = repeated_shapes<T>({0.05, 0.5, 1, 2.5, 9.5, 10, 60, 2000}, kTimes);
  const std::vector<T> k = shapes.to_vector(), x = gamma_of(shapes).to_vector();
  std::vector<std::vector<T>> results;
  for (unsigned ways = 0; ways < 1U << order; ++ways) {
    Problems<T> f = gamma_of<T>;
    for (int n = 0; n < order; ++n) f = partial(kWays.at((ways >> n) % 2), f, 0);
    results.push_back(f(shapes).to_vector());
  }
  for (std::size_t at = 0; at < k.size(); ++at) {
    if (x[at] < std::numeric_limits<T>::min()) continue;
    const auto expected = static_cast<double>(gamma_higher_slope(k[at], x[at], order));
    // For a large k they are small differences of terms of this size.
    const double terms = x[at] * std::pow(k[at], -0.5 * (order + 1));
    for (const std::vector<T>& result : results)
      EXPECT_NEAR(result[at], expected, tolerance * (std::fabs(expected) + terms)) << "k " << k[at] << ", x " << x[at];
  }
}

TEST(GammaSlopes, NestInEveryOrderOfModes) {
  const UseEngine engine(Engine::Interpreter);
  expect_higher_slopes<float>(2, 1e-5);
  expect_higher_slopes<double>(2, 1e-8);
  expect_higher_slopes<double>(3, 1e-7);
}

template <class T>
void expect_finite_slopes_near_underflow() {
  using Limits = std::numeric_limits<T>;
  const Array<T> k = repeated_shapes<T>({Limits::denorm_min(), 1e-30, -1 / std::log(Limits::min())}, 200);
  const Array<T> x = gamma_of(k);
  ASSERT_TRUE(any_of(x > 0 && x < Limits::min()).read_scalar());
  for (const Way way : kWays) {
    const Problems<T> slope = partial<T>(way, gamma_of<T>, 0);
    EXPECT_TRUE(all_of(cond(x == 0, slope(k) == 0, slope(k) > 0 && isfinite(slope(k)))).read_scalar());
    for (const Way outer : kWays) EXPECT_TRUE(all_of(isfinite(partial(outer, slope, 0)(k))).read_scalar());
  }
}

TEST(GammaSlopes, AreFiniteWhereADrawIsDenormalAndZeroWhereItUnderflows) {
  const UseEngine engine(Engine::Interpreter);
  expect_finite_slopes_near_underflow<float>();
  expect_finite_slopes_near_underflow<double>();
}

TEST(GammaSlopes, HaveTheSameBitsOnBothEngines) {
  expect_same_bits([] {
    const Arrayf32 k = exp(index_f32(1, 1, 333) / 20 - 5);
    return partial(Way::Reverse, partial<float>(Way::Forward, gamma_of<float>, 0), 0)(k);
  });
  expect_same_bits(
      [] { return partial<double>(Way::Forward, gamma_of<double>, 0)(exp(index_f64(1, 1, 333) / 9 - 7)); });
}

TEST(GammaSlopes, AgreeInBothModesThroughALoop) {
  const UseEngine engine(Engine::Interpreter);
  const auto chain = [](const Arrayf64& start) {
    RNGf64 rng(4);
    Arrayf64 x = start;
    for_range(0, 9, [&](auto) { x = rng_gamma_make(rng, 20, 0.5 + x, 0.8); }, x);
    return sum(x);
  };
  const double forward = derivatives(chain, Arrayf64(2)).by[0].read_scalar();
  EXPECT_GT(forward, 0);
  EXPECT_NEAR(gradient(chain, Arrayf64(2)).by[0].read_scalar() / forward, 1, 1e-13);
}

// The mean of x^2 is k (k + 1) scale^2.
TEST(GammaSlopes, GiveTheGradientOfAMomentInBothModes) {
  const UseEngine engine(Engine::Jit);
  const auto moment = [](const Arrayf64& k, const Arrayf64& scale) {
    RNGf64 rng(2);
    const Arrayf64 x = rng_gamma_make(rng, 1 << 18, k, scale);
    return mean(x * x);
  };
  const auto forward = derivatives(moment, Arrayf64(0.7), 3.0).by, reverse = gradient(moment, Arrayf64(0.7), 3.0).by;
  eval(forward[0], forward[1], reverse[0], reverse[1]);
  // Five standard errors.
  EXPECT_NEAR(forward[0].read_scalar(), (2 * 0.7 + 1) * 9, 0.5);
  EXPECT_NEAR(forward[1].read_scalar(), 0.7 * 1.7 * 6, 0.2);
  for (const std::size_t k : {0U, 1U}) EXPECT_NEAR(reverse[k].read_scalar(), forward[k].read_scalar(), 1e-12);
}

}  // namespace
}  // namespace steep::test
