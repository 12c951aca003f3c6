// The exact functions against the C library's long double ones, over their whole domains.
#include "core/math/exact.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

namespace steep::detail {
namespace {

using Wide = long double;

constexpr double kMaxUlps = 4;
constexpr int kSamples = 40'000;
constexpr Wide kSqrtHalf = std::numbers::sqrt2_v<Wide> / 2;

template <class T>
using Limits = std::numeric_limits<T>;
template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

Wide normal_density(Wide x) { return std::exp(-x * x / 2) * kSqrtHalf * std::numbers::inv_sqrtpi_v<Wide>; }

Wide reference_cdf(Wide x) {
  if (std::abs(x) > 100) return x > 0 ? 1 : 0;
  // In a far tail the rounding of x / sqrt(2) is worth most of a double's ULP, so it is taken back.
  static const Wide sqrt_half_low = std::fma(-kSqrtHalf, kSqrtHalf, 0.5L) * kSqrtHalf;
  const Wide z = x * kSqrtHalf;
  const Wide lost = std::fma(x, kSqrtHalf, -z) + x * sqrt_half_low;
  return std::erfc(-z) / 2 + lost / kSqrtHalf * normal_density(x);
}

// Newton's method, from a start on the side where it converges.
Wide reference_icdf(Wide p) {
  if (p > 0.5L) return -reference_icdf(1 - p);
  if (p == 0) return -Limits<Wide>::infinity();
  const bool middle = p > 0.25L;
  Wide x = middle ? 0 : -std::sqrt(-2 * std::log(p));
  for (int i = 0; i < 6; ++i) {
    const Wide cdf = reference_cdf(x);
    const Wide miss = middle ? std::erf(x * kSqrtHalf) / 2 - (p - 0.5L) : std::log(cdf / p) * cdf;
    x -= miss / normal_density(x);
  }
  return x;
}

template <class T>
Wide ulps(T actual, Wide expected) {
  if (std::isinf(static_cast<T>(expected)) && actual == static_cast<T>(expected)) return 0;
  if (!std::isfinite(actual) || !std::isfinite(expected)) return Limits<Wide>::infinity();
  const int exponent = std::ilogb(std::max<Wide>(std::abs(expected), Limits<T>::min()));
  return std::ldexp(std::abs(actual - expected), Limits<T>::digits - 1 - exponent);
}

// Evenly spread fractions of 2^64, whose low bits vary too.
std::uint64_t spread(int i) { return static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15u; }

template <class T>
class Exact : public ::testing::Test {
 protected:
  // Arguments spread evenly between two numbers.
  void add_interval(Wide low, Wide high) {
    for (int i = 0; i < kSamples; ++i) {
      arguments_.push_back(static_cast<T>(low + (high - low) * std::ldexp(static_cast<Wide>(spread(i)), -64)));
    }
  }

  // Arguments of every exponent from 0 to `last`, which may be negative.
  void add_magnitudes(T last) {
    const auto end = std::bit_cast<Bits<T>>(std::abs(last));
    for (int i = 0; i < kSamples; ++i) {
      arguments_.push_back(std::copysign(std::bit_cast<T>(static_cast<Bits<T>>(spread(i) % end)), last));
    }
    // NOLINTNEXTLINE(bugprone-float-loop-counter): doubling is exact.
    for (T x = std::copysign(Limits<T>::denorm_min(), last); std::abs(x) < std::abs(last); x *= 2) {
      arguments_.push_back(x);
    }
    arguments_.push_back(last);
  }

  void add_all_finite() {
    add_magnitudes(Limits<T>::max());
    add_magnitudes(Limits<T>::lowest());
  }

  // The numbers next to a place where a formula changes or cancels.
  void add_neighbours(Wide place) {
    const auto middle = std::bit_cast<Bits<T>>(static_cast<T>(place));
    for (Bits<T> bits = middle - 200; bits < middle + 200; ++bits) arguments_.push_back(std::bit_cast<T>(bits));
  }

  void expect_accurate(T (*function)(T), Wide (*reference)(Wide)) const {
    if (Limits<Wide>::digits < Limits<T>::digits + 8) GTEST_SKIP() << "long double is too short to be a reference";
    Wide worst = 0;
    T worst_argument = 0;
    for (const T x : arguments_) {
      const Wide error = ulps(function(x), reference(x));
      if (error > worst) {
        worst = error;
        worst_argument = x;
      }
    }
    EXPECT_LE(worst, kMaxUlps) << "at " << std::hexfloat << worst_argument;
  }

 private:
  std::vector<T> arguments_;
};

using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Exact, Precisions, );

TYPED_TEST(Exact, ExpIsWithinFourUlpsFromUnderflowToOverflow) {
  const Wide underflow = std::log(Wide{Limits<TypeParam>::denorm_min()} / 2);
  const Wide overflow = std::log(Wide{Limits<TypeParam>::max()});
  this->add_all_finite();
  this->add_interval(underflow - 5, overflow + 5);
  this->add_interval(-2, 2);
  this->add_neighbours(underflow);
  this->add_neighbours(overflow);
  this->expect_accurate(exact::exp, [](Wide x) { return std::exp(x); });
}

TYPED_TEST(Exact, LogIsWithinFourUlpsForEveryMagnitude) {
  this->add_magnitudes(Limits<TypeParam>::max());
  this->add_magnitudes(Limits<TypeParam>::min());
  this->add_interval(0.25, 4);
  for (const Wide place : {kSqrtHalf, 1.0L, 2 * kSqrtHalf}) this->add_neighbours(place);
  this->expect_accurate(exact::log, [](Wide x) { return std::log(x); });
}

TYPED_TEST(Exact, ErfIsWithinFourUlpsEverywhere) {
  this->add_all_finite();
  this->add_interval(-7, 7);
  this->add_interval(-0.5, 0.5);
  this->expect_accurate(exact::erf, [](Wide x) { return std::erf(x); });
}

TYPED_TEST(Exact, ErfcIsWithinFourUlpsDownToDenormalResults) {
  this->add_all_finite();
  this->add_interval(0, 28);
  this->add_interval(-6, 6);
  this->add_interval(-0.1, 0.1);
  this->expect_accurate(exact::erfc, [](Wide x) { return std::erfc(x); });
}

TYPED_TEST(Exact, NormalCdfIsWithinFourUlpsDownToDenormalResults) {
  this->add_all_finite();
  this->add_interval(-40, 0);
  this->add_interval(-9, 9);
  this->add_interval(-0.1, 0.1);
  this->expect_accurate(exact::normal_cdf, reference_cdf);
}

TYPED_TEST(Exact, NormalIcdfIsWithinFourUlpsInTheMiddleAndBothTails) {
  this->add_magnitudes(1);
  this->add_interval(0, 1);
  this->add_interval(0.98, 1);
  for (const Wide place : {1 / 64.0L, 0.5L, 63 / 64.0L, 1 - Wide{100} * Limits<TypeParam>::epsilon()}) {
    this->add_neighbours(place);
  }
  this->expect_accurate(exact::normal_icdf, reference_icdf);
}

// Tells the two zeros apart.
template <class T>
::testing::AssertionResult is_exactly(T actual, double expected) {
  if (actual == expected && std::signbit(actual) == std::signbit(expected)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "got " << ::testing::PrintToString(actual) << ", not " << expected;
}

constexpr double kInfinity = Limits<double>::infinity();

TYPED_TEST(Exact, BothZerosGiveExactResults) {
  for (const TypeParam zero : {TypeParam{0}, -TypeParam{0}}) {
    EXPECT_TRUE(is_exactly(exact::exp(zero), 1));
    EXPECT_TRUE(is_exactly(exact::log(zero), -kInfinity));
    EXPECT_TRUE(is_exactly(exact::erf(zero), zero));
    EXPECT_TRUE(is_exactly(exact::erfc(zero), 1));
    EXPECT_TRUE(is_exactly(exact::normal_cdf(zero), 0.5));
    EXPECT_TRUE(is_exactly(exact::normal_icdf(zero), -kInfinity));
  }
}

TYPED_TEST(Exact, RootsAndPolesAreExact) {
  EXPECT_TRUE(is_exactly(exact::log(TypeParam{1}), 0));
  EXPECT_TRUE(is_exactly(exact::normal_icdf(TypeParam{0.5}), 0));
  EXPECT_TRUE(is_exactly(exact::normal_icdf(TypeParam{1}), kInfinity));
}

TYPED_TEST(Exact, HugeAndInfiniteArgumentsGiveTheLimits) {
  EXPECT_TRUE(is_exactly(exact::log(Limits<TypeParam>::infinity()), kInfinity));
  for (const TypeParam huge : {TypeParam{1000}, Limits<TypeParam>::max(), Limits<TypeParam>::infinity()}) {
    EXPECT_TRUE(is_exactly(exact::exp(huge), kInfinity));
    EXPECT_TRUE(is_exactly(exact::exp(-huge), 0));
    EXPECT_TRUE(is_exactly(exact::erf(huge), 1));
    EXPECT_TRUE(is_exactly(exact::erf(-huge), -1));
    EXPECT_TRUE(is_exactly(exact::erfc(huge), 0));
    EXPECT_TRUE(is_exactly(exact::erfc(-huge), 2));
    EXPECT_TRUE(is_exactly(exact::normal_cdf(huge), 1));
    EXPECT_TRUE(is_exactly(exact::normal_cdf(-huge), 0));
  }
}

TYPED_TEST(Exact, NanPropagatesWhateverItsSignAndPayload) {
  const auto quiet = Limits<TypeParam>::quiet_NaN();
  for (const TypeParam nan : {quiet, -quiet, std::bit_cast<TypeParam>(~Bits<TypeParam>{0})}) {
    EXPECT_TRUE(std::isnan(exact::exp(nan)));
    EXPECT_TRUE(std::isnan(exact::log(nan)));
    EXPECT_TRUE(std::isnan(exact::erf(nan)));
    EXPECT_TRUE(std::isnan(exact::erfc(nan)));
    EXPECT_TRUE(std::isnan(exact::normal_cdf(nan)));
    EXPECT_TRUE(std::isnan(exact::normal_icdf(nan)));
  }
}

TYPED_TEST(Exact, ArgumentsOutsideTheDomainGiveNan) {
  using L = Limits<TypeParam>;
  for (const TypeParam x : {L::denorm_min(), TypeParam{1}, L::max(), L::infinity()}) {
    EXPECT_TRUE(std::isnan(exact::log(-x))) << -x;
    EXPECT_TRUE(std::isnan(exact::normal_icdf(-x))) << -x;
  }
  for (const TypeParam x : {1 + L::epsilon(), TypeParam{2}, L::max(), L::infinity()}) {
    EXPECT_TRUE(std::isnan(exact::normal_icdf(x))) << x;
  }
}

}  // namespace
}  // namespace steep::detail
