// Derivatives by and through complex arrays.
#include "tests/lib/language/complex/numbers.hpp"
#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

TEST(ComplexDerivatives, OfEachFunctionAreRightOnTheAxesToo) {
  const UseEngine engine(Engine::Interpreter);
  const auto check = [](const char* name, CA (*f)(const CA&), C (*slope)(C), const std::vector<C>& points) {
    SCOPED_TRACE(name);
    std::vector<C> along_real, along_imaginary, pulled_back;
    for (const C z : points) {
      along_real.push_back(slope(z));
      along_imaginary.push_back(kI * slope(z));
      pulled_back.push_back(conj(slope(z)) * C(2, 3));
    }
    const CA z = make(points);
    expect_near(jvp(f, z, CA::ones(z.size())).by[0], along_real);
    expect_near(jvp(f, z, CA::full(z.size(), kI)).by[0], along_imaginary);
    expect_near(vjp(f, C(2, 3), z).by[0], pulled_back);
  };
  const std::vector<C> away{{0.3, 0.7}, {-1.5, -2}, {0.5, 0}, {-0.5, 0}, {0, 0.5}, {0, -0.25}, {25, 1}};
  std::vector<C> with_zero = away, with_large = away;
  with_zero.emplace_back(0, 0);
  with_large.emplace_back(-3e20, 1e21);
#define CHECK(f, slope, points) check(#f, [](const CA& z) -> CA { return f; }, [](C z) -> C { return slope; }, points)
  CHECK(exp(z), exp(z), with_zero);
  CHECK(log(z), 1.0 / z, with_large);
  CHECK(sqrt(z), 0.5 / sqrt(z), with_large);
  CHECK(sin(z), cos(z), with_zero);
  CHECK(cos(z), -sin(z), with_zero);
  CHECK(tan(z), pow(cos(z), -2), with_zero);
  CHECK(tanh(z), pow(cosh(z), -2), with_zero);
  CHECK(asin(z), 1.0 / sqrt(1.0 - z * z), with_zero);
  CHECK(acos(z), -1.0 / sqrt(1.0 - z * z), with_zero);
  CHECK(atan(z), 1.0 / (1.0 + z * z), with_zero);
  CHECK(asinh(z), 1.0 / sqrt(1.0 + z * z), with_zero);
  CHECK(acosh(z), 1.0 / (sqrt(z - 1.0) * sqrt(z + 1.0)), with_large);
  CHECK(atanh(z), 1.0 / (1.0 - z * z), with_zero);
  CHECK(z / (z + kI * 2.0), 2.0 * kI / pow(z + 2.0 * kI, 2), with_zero);
  CHECK(pow(z, 3), 3.0 * z * z, with_zero);
  CHECK(pow(z, C(0.5, 1)), C(0.5, 1) * pow(z, C(-0.5, 1)), away);
#undef CHECK
}

TEST(ComplexDerivatives, FollowPyTorchsConvention) {
  const CA z = make<C>({{1, 2}, {-3, 4}});
  const auto loss = [](const CA& w, const A& scale) { return sum(scale * real(w * conj(w))); };
  const auto [value, by] = gradient(loss, z, 0.5);
  EXPECT_EQ(value.read_scalar(), C(15));
  EXPECT_EQ(by[0].to_vector(), z.to_vector());
  EXPECT_EQ(by[1].read_scalar(), C(30));
  EXPECT_EQ(gradient([](const A& x, const CA& w) { return imag(x * w * w); }, A(1), C(1, 2)).by[1].read_scalar(),
            C(4, 2));
}

TEST(ComplexDerivatives, OfAComplexResultByRealParametersAreComplex) {
  const auto wave = [](const A& size, const A& angle) { return polar(size, angle); };
  const auto [value, by] = derivatives(wave, A(2), 0.5);
  expect_near(concat({value, by[0], by[1]}, X),
              {std::polar(2.0, 0.5), std::polar(1.0, 0.5), kI * std::polar(2.0, 0.5)});
  expect_near(vjp(wave, CA(kI), A(2), 0.5).by[0], {std::sin(0.5)});
  expect_near(derivatives([](const CA& z) { return z * z; }, CA(C(1, 2))).by[0], {{2, 4}});
  expect_error<ShapeError>([] { return vjp([](const CA& z) { return z; }, CA::ones(2), CA::ones(3)); },
                           "vjp: the weights");
}

TEST(ComplexDerivatives, NestAndHaveTheSameBitsOnBothEngines) {
  const auto f = [](const A& x) {
    const CA z = make_complex(x, reverse(x) - 0.5);
    return abs(sqrt(z) / (z * z + kI));
  };
  expect_derivatives(f, scattered_numbers(5));
  const auto products = [](const A& x) { return imag(cumprod(make_complex(x, x * x)) + product(x + kI)); };
  expect_second_order(products, scattered_numbers(5));
}

}  // namespace
}  // namespace steep::test
