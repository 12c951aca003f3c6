// The real functions against MPFR. tests/system/every_float has a far longer run.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/math/exact.hpp"
#include "reference/samples.hpp"

namespace steep::test {
namespace {

template <class T>
void expect_within_bound(const RealFunction& function, const std::vector<Arguments>& cases) {
  for (const Arguments arguments : cases) {
    const double error = error_of<T>(function, arguments);
    if (error <= kMostUlps) continue;
    ADD_FAILURE() << fmt::format("{} of ({:a}, {:a}) is {:a}, with an error of {}", function.name, arguments.a,
                                 arguments.b, function(T{}, arguments), error);
    return;
  }
}

template <class T>
class Accuracy : public testing::Test {};
using AccuracyPrecisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Accuracy, AccuracyPrecisions, );

TYPED_TEST(Accuracy, SpecialValuesAreThoseOfCAndHardCasesAreWithinFourUlps) {
  for (const RealFunction& function : real_functions())
    expect_within_bound<TypeParam>(function, hard_cases<TypeParam>(function.operands));
}

TYPED_TEST(Accuracy, RandomArgumentsOfEverySizeAreWithinFourUlps) {
  for (const RealFunction& function : real_functions())
    expect_within_bound<TypeParam>(function, random_cases<TypeParam>(function.operands, 5000, 1));
}

TYPED_TEST(Accuracy, LogbAndNextafterAreThoseOfTheCLibrary) {
  const auto same = [](TypeParam a, TypeParam b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  for (const auto& cases : {hard_cases<TypeParam>(Operands::Two), random_cases<TypeParam>(Operands::Two, 5000, 2)}) {
    for (const Arguments arguments : cases) {
      const auto a = static_cast<TypeParam>(arguments.a), b = static_cast<TypeParam>(arguments.b);
      ASSERT_TRUE(same(detail::exact::logb(a), std::logb(a))) << a;
      ASSERT_TRUE(same(detail::exact::nextafter(a, b), std::nextafter(a, b))) << a << ", " << b;
    }
  }
}

TYPED_TEST(Accuracy, TheUsualWaysToWritePiGiveTheNearestNumber) {
  const TypeParam one = 1, pi = std::numbers::pi_v<TypeParam>;
  EXPECT_EQ(4 * detail::exact::atan(one), pi);
  EXPECT_EQ(4 * detail::exact::atan2(one, one), pi);
  EXPECT_EQ(2 * detail::exact::asin(one), pi);
  EXPECT_EQ(detail::exact::acos(-one), pi);
}

}  // namespace
}  // namespace steep::test
