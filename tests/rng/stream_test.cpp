// Random arrays follow Random123's published answers, agree on every engine, and look random.
#include <algorithm>
#include <cmath>

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using Streams = OnEachEngine;
using testing::ElementsAre;

// These two are from Random123's file of known answers, for a counter and a key of all zeros.
TEST_P(Streams, PhiloxGivesThePublishedWords) {
  RNGu32 narrow;
  RNG<std::uint64_t> wide;
  EXPECT_THAT(rng_uniform_make(narrow, 4).to_vector(), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(rng_uniform_make(wide, 2).to_vector(), ElementsAre(0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c));
}

TEST_P(Streams, ThreefryGivesThePublishedWords) {
  RNGu32 rng(RNG_THREEFRY);
  EXPECT_THAT(rng_uniform_make(rng, 4).to_vector(), ElementsAre(0x9c6ca96a, 0xe17eae66, 0xfc10ecd4, 0x5256a7d8));
}

// The interpreter calls Random123, while a CPU's kernel has rounds of its own.
TEST(Counters, AgreeWhereEveryWordOfThemIsInUse) {
  for (const RNGVariant variant : {RNG_PHILOX, RNG_THREEFRY}) {
    expect_same_bits([&] {
      // The low word of the block's number overflows within a vector.
      detail::Stream stream{variant, 0x0123456789abcdef, 0xfedcba9876543210, (std::uint64_t{3} << 34) - 40};
      return Arrayu32(detail::draw_uniform(stream, detail::Type::U32, 100));
    });
  }
}

TEST_P(Streams, AUniformIsTheTopBitsOfItsWord) {
  RNGf32 narrow;
  RNGf64 wide;
  EXPECT_EQ(rng_uniform_make(narrow, 2).to_vector()[1], 0xe169c5 * 0x1p-24f);
  EXPECT_EQ(rng_uniform_make(wide, 2).to_vector()[0], static_cast<double>(0xe169c58d6627e8d5 >> 11) * 0x1p-53);
}

TEST_P(Streams, AnElementDoesNotDependOnTheShape) {
  RNGf32 rng(7), replay = rng;
  std::vector<float> whole = rng_normal_make(rng, 1000).to_vector();
  whole.resize(77);
  EXPECT_EQ(rng_normal_make(replay, 7, 11).to_vector(), whole);
  EXPECT_EQ(rng.position(), 1U);
}

TEST_P(Streams, EachCallIsANewDrawAndEachArrayOnlyOne) {
  RNGf32 rng;
  const Arrayf32 first = rng_uniform_make(rng, 100), second = rng_uniform_make(rng, 100);
  Arrayf32 again;
  again = first;
  rng.seek(1);
  const Arrayf32 replayed = rng_uniform_make(rng, 100);
  eval(first, second, replayed);
  EXPECT_EQ(again.to_vector(), first.to_vector());
  EXPECT_NE(first.to_vector(), second.to_vector());
  EXPECT_EQ(replayed.to_vector(), second.to_vector());
}

TEST_P(Streams, ARangeNeverReachesItsTop) {
  RNGf32 rng;
  // Only two floats lie in this range, so a quarter of the draws would round up to its top.
  const float low = 1, high = 1 + 0x1p-22f;
  EXPECT_THAT(rng_uniform_make(rng, 1000, low, high).to_vector(), testing::Each(testing::AnyOf(low, 1 + 0x1p-23f)));
  expect_error<ArgumentError>([&] { return rng_uniform_make(rng, 10, 2.0, 1.0); }, "empty");
}

STEEP_ON_BOTH_ENGINES(Streams);

class Variants : public testing::TestWithParam<RNGVariant> {
 protected:
  template <class T>
  static void expect_engines_agree() {
    expect_same_bits([] {
      RNG<T> rng(GetParam(), 0x0123456789ABCDEF);
      rng.seek(0xFEDCBA9876543210);
      const Array<T> normal = rng_normal_make(rng, 10'007);
      return normal + rng_uniform_make(rng, 10'007);
    });
  }

  /// A CPU draws for eight passes at a time, and makes normals for two at a time.
  template <class T>
  static void expect_loops_agree() {
    for (const int passes : {0, 1, 2, 7, 8, 9, 19}) {
      SCOPED_TRACE(passes);
      expect_same_bits([&] {
        RNG<T> rng(GetParam(), 5);
        Array<T> walk = Array<T>::zeros(37);
        const auto step = [&](auto) { walk = walk / 2 + rng_normal_make(rng, 37) * rng_uniform_make(rng, 37); };
        for_range(0, 2, [&](auto) { for_range(3, 3 + passes, step, walk); }, walk);
        return walk + rng_normal_make(rng, 37);
      });
    }
  }

  /// Each limit is about four and a half standard errors, or for Kolmogorov's test, p = 1e-5.
  template <class T>
  static void expect_normal() {
    constexpr std::size_t kCount = 1 << 20;
    const double error = 4.5 / std::sqrt(kCount);
    const auto draw = [](std::uint64_t seed, std::uint64_t number) {
      const UseEngine jit(Engine::Jit);
      RNG<T> rng(GetParam(), seed);
      rng.seek(number);
      const std::vector<T> values = rng_normal_make(rng, kCount).to_vector();
      return std::vector<double>(values.begin(), values.end());
    };
    std::vector<double> z = draw(1, 0);
    const auto mean_of = [&](auto term) {
      double total = 0;
      for (std::size_t i = 0; i < kCount; ++i) total += term(i);
      return total / kCount;
    };
    EXPECT_NEAR(mean_of([&](std::size_t i) { return z[i]; }), 0, error);
    EXPECT_NEAR(mean_of([&](std::size_t i) { return std::pow(z[i], 2); }), 1, std::sqrt(2) * error);
    EXPECT_NEAR(mean_of([&](std::size_t i) { return std::pow(z[i], 3); }), 0, std::sqrt(15) * error);
    EXPECT_NEAR(mean_of([&](std::size_t i) { return std::pow(z[i], 4); }), 3, std::sqrt(96) * error);
    EXPECT_NEAR(mean_of([&](std::size_t i) { return std::fabs(z[i]) > 3.5; }), 4.6526e-4, std::sqrt(4.6526e-4) * error);

    // Neighbouring lanes, the next draw and the next seed are uncorrelated, in their values and in their sizes.
    std::vector<double> neighbours = z;
    std::ranges::rotate(neighbours, neighbours.begin() + 1);
    for (const std::vector<double>& other : {neighbours, draw(1, 1), draw(2, 0)}) {
      EXPECT_NEAR(mean_of([&](std::size_t i) { return z[i] * other[i]; }), 0, error);
      EXPECT_NEAR(mean_of([&](std::size_t i) { return (z[i] * z[i] - 1) * (other[i] * other[i] - 1); }), 0, 2 * error);
    }

    std::sort(z.begin(), z.end());
    double distance = 0;
    for (std::size_t i = 0; i < kCount; ++i) {
      distance = std::max(distance,
                          std::fabs(0.5 * std::erfc(-z[i] / std::sqrt(2)) - (static_cast<double>(i) + 0.5) / kCount));
    }
    EXPECT_LT(distance * std::sqrt(kCount), 2.47);
  }
};

TEST_P(Variants, EveryEngineDrawsTheSameF32) { expect_engines_agree<float>(); }
TEST_P(Variants, EveryEngineDrawsTheSameF64) { expect_engines_agree<double>(); }
TEST_P(Variants, LoopsOfAnyLengthDrawTheSameF32) { expect_loops_agree<float>(); }
TEST_P(Variants, LoopsOfAnyLengthDrawTheSameF64) { expect_loops_agree<double>(); }
TEST_P(Variants, F32NormalsPassStatisticalTests) { expect_normal<float>(); }
TEST_P(Variants, F64NormalsPassStatisticalTests) { expect_normal<double>(); }

INSTANTIATE_TEST_SUITE_P(, Variants, testing::Values(RNG_PHILOX, RNG_THREEFRY),
                         [](const auto& test) { return test.param == RNG_PHILOX ? "Philox" : "Threefry"; });

TEST(FastMath, DrawsNearlyTheSameNormals) {
  const UseEngine jit(Engine::Jit);
  RNGf32 rng, replay;
  const Arrayf32 exact = rng_normal_make(rng, 100'000);
  const UseMath fast(Math::Fast);
  EXPECT_LT(max(abs(rng_normal_make(replay, 100'000) - exact)).read_scalar(), 2e-3f);
}

}  // namespace
}  // namespace steep::test
