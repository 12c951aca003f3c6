// Box-Muller against its documented formula, the normal distribution, and the bits that seeded programs rely on.
#include "rng/box_muller.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <type_traits>

namespace steep::detail {
namespace {

using Wide = long double;

template <class T>
class BoxMuller : public ::testing::Test {
 protected:
  static constexpr bool kSingle = std::is_same_v<T, float>;
  using Word = std::conditional_t<kSingle, std::uint32_t, std::uint64_t>;
  static constexpr int kWordBits = std::numeric_limits<Word>::digits;
  static constexpr Word kAllOnes = ~Word{0};
  static constexpr Word kTopBit = Word{1} << (kWordBits - 1);

  Word word() { return static_cast<Word>(engine_()); }

  static std::array<T, 2> normals(Word a, Word b) {
    std::array<T, 2> pair{};
    exact::box_muller(a, b, &pair[0], &pair[1]);
    return pair;
  }

  std::array<T, 2> draw() {
    const Word a = word();
    return normals(a, word());
  }

  static Wide radius(Word a) {
    const Wide u = kSingle ? std::ldexp(static_cast<float>(a >> 1) + 0.5f, -31)
                           : std::ldexp(static_cast<Wide>(a >> 12) + 0.5L, -52);
    return std::sqrt((kSingle ? 0x1p-100L : 0) - 2 * std::log(u));
  }

  static Wide angle(Word b) {
    constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
    const Wide x = std::ldexp(static_cast<Wide>(b % (Word{1} << kFractionBits)), -kFractionBits) - 0.5L;
    return std::numbers::pi_v<Wide> * (b >= kTopBit ? x + 1 : x);
  }

 private:
  // The standard fixes this engine's output.
  std::mt19937_64 engine_;
};

using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(BoxMuller, Precisions, );

TYPED_TEST(BoxMuller, FollowsItsFormulaForLargeAndSmallRadii) {
  for (int i = 0; i < 100'000; ++i) {
    const auto small = this->word() >> (i / 2 % this->kWordBits);
    const auto a = i % 2 == 0 ? small : ~small;
    const auto b = this->word();
    const auto [first, second] = this->normals(a, b);
    const Wide radius = this->radius(a), angle = this->angle(b);
    const Wide tolerance = 4 * radius * std::numeric_limits<TypeParam>::epsilon();
    ASSERT_LE(std::abs(first - radius * std::cos(angle)), tolerance) << "words " << a << ", " << b;
    ASSERT_LE(std::abs(second - radius * std::sin(angle)), tolerance) << "words " << a << ", " << b;
  }
}

TYPED_TEST(BoxMuller, ExtremeWordsGiveFiniteNormals) {
  const std::array<typename TestFixture::Word, 5> extremes = {0, 1, this->kTopBit - 1, this->kTopBit, this->kAllOnes};
  for (const auto a : extremes) {
    for (const auto b : extremes) {
      for (const TypeParam z : this->normals(a, b)) EXPECT_TRUE(std::isfinite(z)) << "words " << a << ", " << b;
    }
  }
}

TYPED_TEST(BoxMuller, TailsPassSixSigma) {
  const auto [first, second] = this->normals(0, this->word());
  EXPECT_GT(std::hypot(first, second), this->kSingle ? 6.6 : 8.5);
}

TYPED_TEST(BoxMuller, PairsAreIndependentStandardNormals) {
  // The exact distribution function maps such pairs evenly onto the unit square.
  constexpr std::size_t kSide = 16, kCells = kSide * kSide, kPerCell = 1000;
  const auto bin = [](double z) { return static_cast<std::size_t>(kSide * std::erfc(z / std::numbers::sqrt2) / 2); };
  std::array<double, kCells> counts{};
  for (std::size_t i = 0; i < kCells * kPerCell; ++i) {
    const auto [first, second] = this->draw();
    ++counts.at(bin(first) * kSide + bin(second));
  }
  double chi_squared = 0;
  for (const double count : counts) chi_squared += (count - kPerCell) * (count - kPerCell) / kPerCell;
  constexpr double kFreedom = kCells - 1;
  EXPECT_NEAR(chi_squared, kFreedom, 4 * std::sqrt(2 * kFreedom));
}

// A failure here means that every seeded program's results have changed. Restore the arithmetic, not the digests.
TYPED_TEST(BoxMuller, BitsNeverChange) {
  std::uint64_t digest = 0;
  for (int i = 0; i < 100'000; ++i) {
    for (const TypeParam z : this->draw()) {
      digest = (digest + std::bit_cast<typename TestFixture::Word>(z)) * 0x9e3779b97f4a7c15u;
    }
    digest ^= digest >> 32;
  }
  EXPECT_EQ(digest, this->kSingle ? 0xec3ea3ef79b3286au : 0x7a05656d6d793591u);
}

}  // namespace
}  // namespace steep::detail
