// How often gamma and Poisson draws fall in each part of their range, tails included.
#include <steep/distributions.hpp>

#include "reference.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

constexpr std::size_t kDraws = 1 << 21;
constexpr std::array kLevels{1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 0.9999, 0.99999};

/// Within five standard errors, and two draws for the rarest events.
void expect_frequency(std::int64_t count, long double probability) {
  const auto expected = static_cast<double>(probability * kDraws);
  const auto variance = static_cast<double>(expected * (1 - probability));
  EXPECT_NEAR(static_cast<double>(count), expected, 5 * std::sqrt(variance) + 2) << "for " << probability;
}

/// How many draws are at most each bound.
template <class T>
std::vector<std::int64_t> counts_up_to(const Array<T>& draws, const std::vector<T>& bounds) {
  eval(draws);
  return Arrayi64(sum(draws <= make({1, bounds.size()}, bounds), Axis::X)).to_vector();
}

template <class T>
void expect_gamma_frequencies(const std::vector<double>& shapes) {
  RNG<T> rng(11);
  for (const double shape : shapes) {
    SCOPED_TRACE(shape);
    const auto k = static_cast<T>(shape);
    std::vector<T> bounds;
    bounds.reserve(kLevels.size());
    for (const double level : kLevels) bounds.push_back(static_cast<T>(gamma_quantile(k, level)));
    const std::vector<std::int64_t> counts = counts_up_to(rng_gamma_make(rng, kDraws, k), bounds);
    for (std::size_t n = 0; n < bounds.size(); ++n) {
      // All that rounds to the bound counts.
      const long double bound = bounds[n], next = std::nextafter(bounds[n], std::numeric_limits<T>::max());
      expect_frequency(counts[n], gamma_cdf(k, (bound + next) / 2));
    }
  }
}

class Frequencies : public OnJit {};

TEST_F(Frequencies, OfGammaDrawsInF32) {
  expect_gamma_frequencies<float>({1e-44, 1e-6, 0.02, 0.5, 0.999, 1, 2.5, 40, 1e4, 3e6, 1e10, 1e14, 1e30, 3e38});
}

TEST_F(Frequencies, OfGammaDrawsInF64) {
  expect_gamma_frequencies<double>({1e-320, 1e-6, 0.02, 0.5, 1, 1.3, 7, 1e3, 1e7, 1e16, 1e30, 1e308});
}

TEST_F(Frequencies, OfPoissonDraws) {
  RNGu32 rng(12);
  for (const double mean : {1e-300, 1e-5, 0.3, 4.0, 9.999, 10.0, 10.5, 37.2, 1e3, 1e6 + 0.5, 1e12, 1e17, 9.2e18}) {
    SCOPED_TRACE(mean);
    std::vector<std::int64_t> bounds;
    for (int step = -11; step <= 13; ++step) {
      const double spread = 0.4 * step * std::max(std::sqrt(mean), 1.5);
      bounds.push_back(std::max<std::int64_t>(std::llround(mean) + std::llround(spread), 0));
    }
    const std::vector<std::int64_t> counts = counts_up_to(rng_poisson_make(rng, kDraws, mean), bounds);
    long double below = 0;
    for (std::size_t n = 0; n < bounds.size(); ++n) {
      const long double cdf = poisson_cdf(mean, static_cast<long double>(bounds[n]));
      expect_frequency(counts[n], cdf);
      expect_frequency(counts[n] - (n == 0 ? 0 : counts[n - 1]), cdf - below);
      below = cdf;
    }
  }
}

TEST_F(Frequencies, OfTheLastBitsOfHugeCountsAreEven) {
  RNGf32 rng(13);
  const Arrayi64 counts = rng_poisson_make(rng, kDraws, 9e18);
  const std::vector<std::int64_t> found = counts_up_to(Arrayi64(counts & 1023), {0, 1, 255, 511});
  for (const auto& [count, cells] : {std::pair(found[0], 1), {found[1], 2}, {found[2], 256}, {found[3], 512}})
    expect_frequency(count, cells / 1024.0L);
}

// A sampler's later words must not be those of another element or draw.
TEST_F(Frequencies, ShowNoLinkBetweenNeighboursOrDraws) {
  RNGf32 rng(14);
  const auto median = static_cast<float>(gamma_quantile(0.5, 0.5));
  const Mask first = rng_gamma_make(rng, kDraws, 0.5) < median, second = rng_gamma_make(rng, kDraws, 0.5) < median;
  eval(first, second);
  for (const Mask& other : {second, shift(first, Axis::X, 1), shift(first, Axis::X, 2)})
    expect_frequency(Arrayi64(sum(first && other)).read_scalar(), 0.25);
}

}  // namespace
}  // namespace steep::test
