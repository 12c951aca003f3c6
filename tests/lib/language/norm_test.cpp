// Norms, where the squares leave the type's range.
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Norms : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Norms);

TEST_P(Norms, AreRightWhereTheSquaresOverflowOrUnderflow) {
  const Arrayf32 rows = make({2, 3}, {3e20F, 4e20F, 3e-23F, -4e-23F, 3.0F, 4.0F});
  expect_all(is_near(norm(rows, Axis::X), {5e20L, 5e-23L, 5}, 2), is_near(norm(rows), {5e20L}, 2),
             is_near(norm(make({2, 2}, {3e200, 3e-200, 4e200, 4e-200}), Axis::Y), {5e200L, 5e-200L}, 2));
}

template <class T>
void expect_every_scale() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> legs, hypotenuses;
  for (int exponent = Limits::min_exponent - Limits::digits; exponent <= Limits::max_exponent - 3; ++exponent) {
    const T unit = std::ldexp(T{1}, exponent);
    legs.insert(legs.end(), {3 * unit, 4 * unit, 0});
    hypotenuses.push_back(5 * unit);
  }
  const Shape column(1, hypotenuses.size());
  expect_all(is(norm(make({3, hypotenuses.size()}, legs), Axis::X), column, hypotenuses));
}

TEST_P(Norms, ScaleExactlyFromTheLeastDenormalToTheLargestNumbers) {
  expect_every_scale<float>();
  expect_every_scale<double>();
}

TEST_P(Norms, CountManySmallSquaresAndKeepSpecialValues) {
  const Arrayf32 special = make({2, 4}, {0.0F, -0.0F, kInf, 1.0F, kNan, 1e30F, 3e38F, 3e38F});
  // Each square is a denormal with few digits, though their sum is a normal number.
  expect_all(is_near(norm(Arrayf32::full(1 << 20, 1.7e-22F)), {1024 * 1.7e-22L}, 2),
             is(norm(special, Axis::X), {1, 4}, {0, kInf, kNan, kInf}));
}

TEST_P(Norms, HaveDerivativesAtEveryScale) {
  const Arrayf32 rows = make({2, 3}, {3e20F, 4e20F, 3e-23F, 4e-23F, 0.0F, 0.0F});
  const Arrayf32 slopes = derivatives([&](const Arrayf32& s) { return norm(s * rows, Axis::X); }, Arrayf32(2)).by[0];
  expect_all(is_near(slopes, {5e20L, 5e-23L, 0}, 4));
}

}  // namespace
}  // namespace steep::test
