// Exponential, Bernoulli and integer draws, and Sobol points.
#include <algorithm>
#include <cmath>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

constexpr std::size_t kSamples = 1 << 22;

/// Within five standard errors.
void expect_share(const Mask& hits, double chance) {
  EXPECT_NEAR(mean(hits).read_scalar(), chance, 5 * std::sqrt(chance * (1 - chance) / kSamples));
}

class Distributions : public OnJit {};

TEST_F(Distributions, ExponentialsHaveTheirTail) {
  RNGf32 rng;
  const Arrayf32 waits = rng_exponential_make(rng, kSamples, 2);
  eval(waits);
  for (const double time : {1e-4, 0.1, 1.0, 5.0}) expect_share(waits > time, std::exp(-2 * time));
  EXPECT_TRUE(all_of(isfinite(waits) && !signbit(waits)).read_scalar());
}

TEST_F(Distributions, BernoulliDrawsMeetTheirChanceAndItsEnds) {
  RNGf32 rng;
  for (const double chance : {0.0, 1e-5, 0.3, 1.0}) expect_share(rng_bernoulli_make(rng, kSamples, chance), chance);
  EXPECT_EQ(rng.position(), 4U);
}

// A remainder or a scaling of one word would make some of these twice as likely as others.
TEST_F(Distributions, IntegersAreEvenOverAnyRange) {
  RNGu32 narrow;
  const Arrayu32 words = rng_integer_make(narrow, kSamples, 0, std::int64_t{3} << 30);
  expect_share(words < 1U << 30, 1.0 / 3);
  expect_share(words % 3 == 0, 1.0 / 3);
  RNGi64 wide;
  const Arrayi64 longs = rng_integer_make(wide, kSamples, INT64_MIN, std::int64_t{1} << 62);
  expect_share(longs >= 0, 1.0 / 3);
  expect_share((cast<std::uint64_t>(longs) ^ std::uint64_t{1} << 63) % 3 == 0, 1.0 / 3);
  RNGi32 dice;
  const Arrayi32 rolls = rng_integer_make(dice, kSamples, -2, 4);
  expect_all(is(min(rolls), {-2}), is(max(rolls), {3}));
  EXPECT_EQ(wide.position(), 1U);
}

TEST_F(Distributions, HaveTheInterpretersBits) {
  expect_same_bits([] {
    RNGf64 real;
    RNGu64 whole;
    const Arrayf64 waits = rng_exponential_make(real, 999);
    return waits + rng_bernoulli_make(real, 999, 0.4) + rng_integer_make(whole, 999, 5, 1'000'000'007);
  });
}

TEST(DistributionErrors, NameTheParameterAndTakeNoDraw) {
  RNGf32 real;
  RNGu32 whole;
  expect_error<ArgumentError>([&] { return rng_exponential_make(real, 5, 0); }, "the rate is 0");
  expect_error<ArgumentError>([&] { return rng_exponential_make(real, 5, 1e-308); }, "can overflow");
  expect_error<ArgumentError>(
      [] {
        RNGf32 narrow;
        return rng_exponential_make(narrow, 5, 1e-39);
      },
      "can overflow f32");
  expect_error<ArgumentError>([&] { return rng_bernoulli_make(real, 5, NAN); }, "the probability is nan");
  expect_error<ArgumentError>([&] { return rng_integer_make(whole, 5, 3, 3); }, "[3, 3) is empty");
  expect_error<ArgumentError>([&] { return rng_integer_make(whole, 5, -1, 3); }, "-1 does not fit u32");
  EXPECT_EQ(real.position() + whole.position(), 0U);
}

class SobolPoints : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(SobolPoints);

// From scipy.stats.qmc.Sobol(3667, scramble=False, bits=32).
TEST_P(SobolPoints, AreSciPys) {
  const Sobol plain;
  const auto far = [&](std::size_t dimension) {
    return plain.uniform<double>(dimension, 20'000'000)[19'999'999] * 0x1p25;
  };
  const auto first = [&](std::size_t dimension) { return plain.uniform<float>(dimension, 8) * 8; };
  expect_all(is(first(0), {0, 4, 6, 2, 3, 7, 5, 1}), is(first(1), {0, 4, 2, 6, 3, 7, 1, 5}),
             is(first(3666), {0, 4, 2, 6, 5, 1, 7, 3}), is(far(2), {24137923}), is(far(3666), {25380183}));
}

TEST_P(SobolPoints, StayEvenWhenScrambledAndNeverReachTheEnds) {
  const Sobol sobol(7);
  const Arrayf32 x = sobol.uniform<float>(0, 1024), y = sobol.uniform<float>(1, 1024);
  const Arrayf64 last = sobol.uniform<double>(3666, 1024);
  const Values<std::int64_t> one_each(1024, 1);
  expect_all(is(histogram(last, 1024, 0, 1), one_each),
             is(histogram(floor(32 * x) + 32 * floor(32 * y), 1024, 0, 1024), one_each));
  EXPECT_TRUE(all_of(x > 0 && x < 1 && x != Sobol(8).uniform<float>(0, 1024)).read_scalar());
}

TEST(Sobol, EachScrambledPointIsUniformOverSeeds) {
  std::vector<int> counts(8);
  for (std::uint64_t seed = 0; seed < 8000; ++seed)
    ++counts.at(static_cast<std::size_t>(8 * Sobol(seed).uniform<double>(5, 1).read_scalar()));
  EXPECT_THAT(counts, testing::Each(testing::AllOf(testing::Gt(850), testing::Lt(1150))));
}

TEST(Sobol, RefusesWhatTheSequenceLacks) {
  expect_error<ArgumentError>([] { return Sobol().uniform<float>(3667, 8); }, "no dimension 3667");
  expect_error<ArgumentError>([] { return Sobol().uniform<float>(0, (std::size_t{1} << 32) + 1); },
                              "more than the 2^32");
  EXPECT_THROW(Sobol().uniform<float>(Arrayi64(std::int64_t{1} << 54), 8).to_vector(), IndexError);
}

TEST_F(Distributions, ALoopOverSobolDimensionsRollsAndMatchesForRange) {
  const Sobol sobol(1);
  Arrayf32 total;
  for (const std::size_t dimensions : {40U, 3000U}) {
    total = 0;
    for (std::size_t k = 0; k < dimensions; ++k) total += sobol.uniform<float>(k, 512);
    eval(total);
  }
  EXPECT_EQ(stats().launches, 2U);
  EXPECT_EQ(stats().kernels_built, 1U);
  Arrayf32 looped = 0;
  for_range(0, 3000, [&](auto k) { looped += sobol.uniform<float>(k, 512); }, looped);
  EXPECT_EQ(looped.to_vector(), total.to_vector());
}

}  // namespace
}  // namespace steep::test
