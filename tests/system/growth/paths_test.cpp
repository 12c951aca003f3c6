// Monte Carlo paths that are written as host loops take few programs and launches.
#include <utility>

#include "cost.hpp"

namespace steep::test {
namespace {

using Paths = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Paths);

/// The first uniform draws of a new generator, one vector for each step.
std::vector<Floats> draws_on_host(std::size_t steps, std::size_t paths) {
  const UseEngine engine(Engine::Interpreter);
  RNGf32 rng;
  std::vector<Floats> draws(steps);
  for (Floats& step : draws) step = rng_uniform_make(rng, paths).to_vector();
  return draws;
}

TEST_P(Paths, AreJoinedInTwoProgramsAndTwiceTheirMemory) {
  constexpr std::size_t kSteps = 250, kPaths = 10'000;
  Floats expected, position(kPaths);
  for (const Floats& draws : draws_on_host(kSteps, kPaths)) {
    for (std::size_t path = 0; path < kPaths; ++path) position[path] += draws[path] - 0.5F;
    expected.insert(expected.end(), position.begin(), position.end());
  }

  const Meter meter(GetParam());
  RNGf32 rng;
  Arrayf32 x = zeros_f32(kPaths);
  std::vector<Arrayf32> steps;
  for (std::size_t step = 0; step < kSteps; ++step) {
    x += rng_uniform_make(rng, kPaths) - 0.5F;
    steps.push_back(x);
  }
  const Arrayf32 whole = concat(steps, Axis::Y);
  eval(whole);
  EXPECT_LE(stats().kernels_built, 2U);
  EXPECT_LE(meter.extra_bytes(), 2 * expected.size() * sizeof(float) + 3 * kMegabyte);
  EXPECT_EQ(whole.to_vector(), expected);
}

void expect_exposures(std::size_t dates) {
  constexpr std::size_t kPaths = 1000;
  RNGf32 rng;
  Arrayf32 x = zeros_f32(kPaths);
  std::vector<Arrayf32> exposures;
  for (std::size_t date = 0; date < dates; ++date) {
    x += rng_uniform_make(rng, kPaths) - 0.5F;
    exposures.push_back(mean(max(0, x)));
  }
  eval(exposures);

  const std::vector<Floats> draws = draws_on_host(dates, kPaths);
  Floats position(kPaths);
  for (std::size_t date = 0; date < dates; ++date) {
    double total = 0;
    for (std::size_t path = 0; path < kPaths; ++path) {
      position[path] += draws[date][path] - 0.5F;
      total += std::max(0.0F, position[path]);
    }
    ASSERT_NEAR(exposures[date].read_scalar(), total / kPaths, 1e-5) << "on date " << date << " of " << dates;
  }
}

TEST_P(Paths, KeepAMeanForEachDateAndBuildNothingForMoreDates) {
  reset_stats();
  expect_exposures(100);
  EXPECT_LE(stats().kernels_built, 3U);
  reset_stats();
  for (const std::size_t dates : {101U, 120U, 250U}) expect_exposures(dates);
  EXPECT_EQ(stats().kernels_built, 0U);
}

/// The LIBOR market model's triangular nest, for arrays of paths or for one path. It gives the discount to the end.
template <class Number, class Draw>
Number libor_discount(std::vector<Number> rates, Draw draw) {
  using std::exp;
  constexpr float kPeriod = 0.25F, kVolatility = 0.2F;
  for (std::size_t step = 0; step + 1 < rates.size(); ++step) {
    const Number shock = draw(step) - 0.5F;
    Number drift = 0;
    for (std::size_t k = step + 1; k < rates.size(); ++k) {
      drift += kPeriod * kVolatility * rates[k] / (1 + kPeriod * rates[k]);
      rates[k] *= exp(kVolatility * (kPeriod * drift + shock));
    }
  }
  Number discount = 1;
  for (const Number& rate : rates) discount /= 1 + kPeriod * rate;
  return discount;
}

TEST_P(Paths, OfFortyRatesInATriangularNestTakeAFewPrograms) {
  constexpr std::size_t kRates = 40, kPaths = 100;
  reset_stats();
  RNGf32 rng;
  const Floats discounts = libor_discount(std::vector(kRates, Arrayf32::full(kPaths, 0.05F)), [&](std::size_t) {
                             return rng_uniform_make(rng, kPaths);
                           }).to_vector();
  EXPECT_LE(stats().kernels_built, 6U);

  const std::vector<Floats> draws = draws_on_host(kRates, kPaths);
  for (std::size_t path = 0; path < kPaths; ++path) {
    const auto draw = [&](std::size_t step) { return draws[step][path]; };
    ASSERT_NEAR(discounts[path], libor_discount(std::vector(kRates, 0.05), draw), 1e-5) << "on path " << path;
  }
}

class Surface : public OnEachEngine {
 protected:
  static constexpr std::size_t kSteps = 80, kLevels = 101, kPaths = 300;

  /// Each element is the level that a path moves to.
  static Arrayu32 walk(const Words& moves) {
    const Arrayu32 surface = make({kLevels, kSteps}, moves);
    Arrayu32 level = make(jumbled_words(kPaths)), total = zeros_u32(kPaths);
    for (std::size_t step = 0; step < kSteps; ++step) {
      level = surface(level, step);
      total += level;
    }
    return total;
  }
};
STEEP_ON_BOTH_ENGINES(Surface);

TEST_P(Surface, IsReadByACheckedIndexWithoutALaunchForEachStep) {
  const Words moves = jumbled_words({kLevels, kSteps});
  Words expected;
  for (std::uint32_t level : jumbled_words(kPaths)) {
    std::uint32_t total = 0;
    for (std::size_t step = 0; step < kSteps; ++step) {
      level = moves[step * kLevels + level];
      total += level;
    }
    expected.push_back(total);
  }
  reset_stats();
  EXPECT_EQ(walk(moves).to_vector(), expected);
  EXPECT_LE(stats().launches, 4U);
  EXPECT_LE(stats().kernels_built, 2U);
}

TEST_P(Surface, StillReportsABadIndexInOneStep) {
  Words moves = jumbled_words({kLevels, kSteps});
  std::fill_n(&moves[40 * kLevels], kLevels, static_cast<std::uint32_t>(kLevels));
  EXPECT_THROW(walk(moves).to_vector(), IndexError);
}

/// Differentiates the mean of a path's average by each coefficient of the volatility, which is a polynomial in time.
template <std::size_t... K>
void expect_derivatives_in_two_launches(std::index_sequence<K...>) {
  constexpr std::size_t kSteps = 156, kPaths = 200, kTerms = sizeof...(K) + 1;
  constexpr float kCoefficient = 0.01F;
  const auto time_of = [](std::size_t step) { return static_cast<float>(step + 1) / (kSteps + 1); };
  const auto price = [&](const auto&... coefficients) {
    RNGf32 rng;
    Arrayf32 x = ones_f32(kPaths), total = zeros_f32(kPaths);
    for (std::size_t step = 0; step < kSteps; ++step) {
      Arrayf32 volatility = 0;
      for (const Arrayf32& coefficient : {coefficients...}) volatility = volatility * time_of(step) + coefficient;
      x *= 1 + volatility * (rng_uniform_make(rng, kPaths) - 0.5F);
      total += x;
    }
    return mean(total / float{kSteps});
  };
  reset_stats();
  const auto [value, by] = derivatives(price, Arrayf32(kCoefficient), ((void)K, kCoefficient)...);
  std::vector<Arrayf32> results = by;
  results.push_back(value);
  eval(results);
  EXPECT_LE(stats().launches, 2U) << "for " << kTerms << " derivatives";

  const std::vector<Floats> draws = draws_on_host(kSteps, kPaths);
  std::vector<double> expected(kTerms + 1);
  for (std::size_t path = 0; path < kPaths; ++path) {
    double x = 1;
    std::vector<double> log_slopes(kTerms);
    for (std::size_t step = 0; step < kSteps; ++step) {
      const double time = time_of(step), shock = draws[step][path] - 0.5;
      const double growth = 1 + kCoefficient * (1 - std::pow(time, kTerms)) / (1 - time) * shock;
      x *= growth;
      for (std::size_t k = 0; k < kTerms; ++k) {
        log_slopes[k] += std::pow(time, kTerms - 1 - k) * shock / growth;
        expected[k] += x * log_slopes[k] / (kPaths * kSteps);
      }
      expected[kTerms] += x / (kPaths * kSteps);
    }
  }
  for (std::size_t k = 0; k <= kTerms; ++k) EXPECT_NEAR(results[k].read_scalar(), expected[k], 1e-4) << "result " << k;
}

TEST_P(Paths, CarryTwelveOrSixteenDerivativesInTwoLaunches) {
  expect_derivatives_in_two_launches(std::make_index_sequence<11>());
  expect_derivatives_in_two_launches(std::make_index_sequence<15>());
}

}  // namespace
}  // namespace steep::test
