// Small programs in which a zero meets an infinity, or a derivative is taken at a stationary point.
#include <cmath>
#include <numbers>

#include "modes.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

class Programs : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Programs);

template <class T>
Problems<T> derivative(Way way, const Problems<T>& f) {
  return [=](const Array<T>& x) { return (way == Way::Forward ? derivatives(f, x) : gradient(f, x)).by[0]; };
}

/// In each of the four nestings.
void expect_second_derivative(const Problems<double>& f, double at, long double expected) {
  std::vector<Arrayf64> all;
  for (const Way inner : kWays) {
    for (const Way outer : kWays) all.push_back(derivative(outer, derivative(inner, f))(at));
  }
  expect_all(is_near(concat(all, Axis::X), std::vector(all.size(), expected), 4));
}

TEST_P(Programs, AStationaryOperandKeepsItsCurvature) {
  expect_second_derivative([](const Arrayf64& x) { return log(1 + x * x); }, 0, 2);
  const Arrayf64 v = make({1.0, 2.0, 3.0});
  expect_second_derivative([&](const Arrayf64& m) { return sqrt(mean((v - m) * (v - m))); }, 2, std::sqrt(1.5L));
}

TEST_P(Programs, AProductWithZerosKeepsItsCurvature) {
  expect_second_derivative([](const Arrayf64& x) { return product(x + make({0.0, 1.0, 2.0})); }, 0, 6);
  expect_second_derivative([](const Arrayf64& x) { return product(x * make({2.0, 3.0})); }, 0, 12);
}

TEST_P(Programs, ASmoothedDigitalHasItsGreeksThoughExpOrItsTangentOverflows) {
  RNGf32 rng(1);
  const Arrayf32 growth = exp(0.2F * rng_normal_make(rng, 1 << 20) - 0.02F);
  const auto exponent = [&](const Arrayf32& s) { return (100 - s * growth) / 0.5F; };
  const Problems<float> price = [&](const Arrayf32& s) { return mean(1 / (1 + exp(exponent(s)))); };

  // The same paths in closed form.
  double delta = 0, gamma = 0;
  std::size_t only_tangent_overflows = 0;
  for (const double g : growth.to_vector()) {
    const double e = std::exp((100 - 100 * g) / 0.5), p = 1 / (1 + e), largest = std::numeric_limits<float>::max();
    delta += 2 * g * p * (1 - p) / (1 << 20);
    gamma += 4 * g * g * p * (1 - p) * (1 - 2 * p) / (1 << 20);
    only_tangent_overflows += e < largest && 2 * g * e > largest ? 1 : 0;
  }
  ASSERT_GT(only_tangent_overflows, 0U);
  ASSERT_NEAR(delta, 0.02, 5e-4);
  for (const Way inner : kWays) {
    const Problems<float> slope = derivative(inner, price);
    EXPECT_NEAR(slope(100).read_scalar(), delta, 1e-7) << name_of(inner);
    for (const Way outer : kWays)
      EXPECT_NEAR(derivative(outer, slope)(100).read_scalar(), gamma, 1e-7)
          << name_of(outer) << " over " << name_of(inner);
  }
}

TEST_P(Programs, TanhSaturates) {
  const Problems<float> plain = [](const Arrayf32& x) { return tanh(x); };
  const Problems<float> of_exp = [](const Arrayf32& x) { return tanh(exp(x)); };
  for (const Way way : kWays) {
    expect_all(is(tanh(make({kInf, -kInf})), {1, -1}), is(derivative(way, of_exp)(30), {0}),
               is(derivative(way, of_exp)(100), {0}),
               is_near(derivative(way, plain)(8), {1 / (std::cosh(8.0L) * std::cosh(8.0L))}, 4));
  }
}

template <Way kWay, class T>
void differentiate_a_double() {
  const auto f = [](const Array<T>& x) { return Arrayf64(x) / 3; };
  const UseEngine engine(Engine::Interpreter);
  const Derivatives<T> result = kWay == Way::Forward ? derivatives(f, Array<T>(1)) : gradient(f, Array<T>(1));
  EXPECT_EQ(result.by[0].read_scalar(), T{1} / 3);
}

const Scenario kRoundsForward("rounds_forward", differentiate_a_double<Way::Forward, float>);
const Scenario kRoundsInReverse("rounds_in_reverse", differentiate_a_double<Way::Reverse, float>);
const Scenario kKeepsAllDigits("keeps_all_digits", differentiate_a_double<Way::Forward, double>);

TEST(Rounding, OfAResultToTheParametersTypeIsNoted) {
  const auto has_note = testing::HasSubstr("the function's result is f64, and is rounded to f32");
  EXPECT_THAT(run(kRoundsForward).output, has_note);
  EXPECT_THAT(run(kRoundsInReverse).output, has_note);
  EXPECT_THAT(run(kKeepsAllDigits).output, testing::Not(has_note));
}

}  // namespace
}  // namespace steep::test
