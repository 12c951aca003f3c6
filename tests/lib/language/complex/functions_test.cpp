// Complex arithmetic and functions beside the C library's, which follows Annex G, in long double.
#include <random>

#include "tests/lib/language/complex/numbers.hpp"

namespace steep::test {
namespace {

using Long = std::complex<long double>;

template <class T>
struct Unary {
  const char* name;
  ComplexArray<T> (*ours)(const ComplexArray<T>&);
  Long (*reference)(const Long&);
};

template <class T>
std::vector<Unary<T>> unary_functions() {
#define FUNCTION(name)                                                                             \
  {                                                                                                \
    #name, [](const ComplexArray<T>& z) { return name(z); }, [](const Long& z) { return name(z); } \
  }
  return {FUNCTION(exp),  FUNCTION(log),   FUNCTION(log10), FUNCTION(sqrt), FUNCTION(sin),  FUNCTION(cos),
          FUNCTION(tan),  FUNCTION(asin),  FUNCTION(acos),  FUNCTION(atan), FUNCTION(sinh), FUNCTION(cosh),
          FUNCTION(tanh), FUNCTION(asinh), FUNCTION(acosh), FUNCTION(atanh)};
#undef FUNCTION
}

/// Every pair of some parts and their negatives.
template <class T>
std::vector<std::complex<T>> grid_of(const std::vector<T>& parts) {
  std::vector<std::complex<T>> grid;
  for (const T x : parts) {
    for (const T y : parts) grid.insert(grid.end(), {{x, y}, {-x, y}, {x, -y}, {-x, -y}});
  }
  return grid;
}

template <class T>
std::vector<std::complex<T>> special_numbers() {
  return grid_of<T>({0, 0.5, 1, 2, kInf, kNan});
}

/// Of all sizes, and near the poles, the branch points and the unit circle.
template <class T>
std::vector<std::complex<T>> hard_numbers() {
  using Limits = std::numeric_limits<T>;
  const T eps = Limits::epsilon(), overflows = std::log(Limits::max()) + T(0.25);
  std::vector<std::complex<T>> numbers =
      grid_of<T>({Limits::denorm_min(), Limits::min(), eps * eps, eps, T(0.6), T(0.8), 1 - eps, 1, 1 + eps, 9, 30,
                  overflows, 1 / eps, 4 / eps, std::sqrt(Limits::max()) * 2, Limits::max()});
  std::mt19937 random(1);
  std::normal_distribution<T> normal;
  for (int k = 0; k < 2000; ++k) numbers.emplace_back(normal(random), normal(random));
  for (int k = 0; k < 200; ++k) numbers.push_back(std::polar(T(1), normal(random)));
  return numbers;
}

/// In units of the last place of each part by itself.
template <class T>
double error_of(std::complex<T> found, Long exact) {
  const auto of_part = [](T part, long double wanted) {
    return part == static_cast<T>(wanted) ? 0 : ulps_between(part, wanted);
  };
  return std::max(of_part(found.real(), exact.real()), of_part(found.imag(), exact.imag()));
}

/// Annex G leaves some signs open, but only for an argument that has an infinity or a NaN.
template <class T>
bool is_alike(T found, long double exact, bool may_differ_in_sign) {
  if (std::isnan(exact) || std::isnan(found)) return std::isnan(exact) && std::isnan(found);
  const bool has_sign = may_differ_in_sign || std::signbit(found) == std::signbit(exact);
  return has_sign && (std::abs(found) == std::abs(exact) || ulps_between(std::abs(found), std::abs(exact)) < 8);
}

template <class T>
void expect_special_values() {
  const std::vector<std::complex<T>> numbers = special_numbers<T>();
  for (const auto& [name, ours, reference] : unary_functions<T>()) {
    const std::vector<std::complex<T>> found = ours(make(numbers)).to_vector();
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const Long z = numbers[k], exact = reference(z);
      const bool has_nan = std::isnan(z.real()) || std::isnan(z.imag()) || std::isnan(exact.real() + exact.imag());
      const bool is_open = has_nan || (std::isinf(z.real()) && std::isinf(z.imag()) && !std::isinf(std::abs(exact)));
      EXPECT_TRUE(is_alike(found[k].real(), exact.real(), is_open) && is_alike(found[k].imag(), exact.imag(), is_open))
          << name << z << " is " << found[k] << ", not " << exact;
    }
  }
}

template <class T>
void expect_accuracy() {
  const std::vector<std::complex<T>> numbers = hard_numbers<T>();
  for (const auto& [name, ours, reference] : unary_functions<T>()) {
    const std::vector<std::complex<T>> found = ours(make(numbers)).to_vector();
    for (std::size_t k = 0, wrong = 0; k < numbers.size() && wrong < 3; ++k) {
      const Long exact = reference(numbers[k]);
      if (error_of(found[k], exact) <= 8) continue;
      ADD_FAILURE() << name << numbers[k] << " is " << found[k] << ", not " << exact << ' '
                    << error_of(found[k], exact);
      ++wrong;
    }
  }
}

TEST(ComplexFunctions, HaveTheSpecialValuesAndBranchCutsOfAnnexG) {
  const UseEngine engine(Engine::Interpreter);
  expect_special_values<float>();
  expect_special_values<double>();
}

TEST(ComplexFunctions, AreWithinEightUlpInEachPart) {
  const UseEngine engine(Engine::Interpreter);
  expect_accuracy<float>();
  expect_accuracy<double>();
}

TEST(ComplexFunctions, HaveTheSameBitsOnBothEngines) {
  std::vector<std::complex<float>> numbers = hard_numbers<float>();
  for (const auto z : special_numbers<float>()) numbers.push_back(z);
  const Arrayc64 z = make(numbers);
  const auto results_on = [&](Engine engine) {
    const UseEngine scope(engine);
    std::vector<Arrayc64> all{exp(z), log(z), sqrt(z), tanh(z), asin(z), atanh(z), cosh(z), z * z, (z + 1) / z};
    eval(all);
    return all;
  };
  const std::vector<Arrayc64> expected = results_on(Engine::Interpreter), found = results_on(Engine::Jit);
  for (std::size_t k = 0; k < found.size(); ++k) {
    SCOPED_TRACE(k);
    expect_all(is(real(found[k]), real(expected[k]).to_vector()), is(imag(found[k]), imag(expected[k]).to_vector()));
  }
}

class ComplexArithmetic : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(ComplexArithmetic);

/// Annex G says only which kind of number such a product or quotient is.
char kind_of(Long z) {
  if (std::isinf(z.real()) || std::isinf(z.imag())) return 'i';
  if (std::isnan(z.real()) || std::isnan(z.imag())) return 'n';
  return z == Long() ? '0' : 'f';
}

TEST_P(ComplexArithmetic, KeepsInfinitiesAndZerosAsAnnexGSays) {
  const std::vector<C> numbers = special_numbers<double>();
  const CA a = make(numbers), b = make(Shape(1, numbers.size()), numbers), product = a * b, quotient = a / b;
  eval(product, quotient);
  const std::vector<C> products = product.to_vector(), quotients = quotient.to_vector();
  for (std::size_t k = 0; k < products.size(); ++k) {
    const Long left = numbers[k % numbers.size()], right = numbers[k / numbers.size()];
    ASSERT_EQ(kind_of(products[k]), kind_of(left * right)) << left << " * " << right;
    ASSERT_EQ(kind_of(quotients[k]), kind_of(left / right)) << left << " / " << right;
  }
}

TEST_P(ComplexArithmetic, DividesAndTakesMagnitudesWithNoNeedlessOverflow) {
  const std::vector<std::complex<float>> numbers = grid_of<float>({0x1p-149F, 3e-38F, 1e-20F, 3, 1e20F, 2e38F});
  const Arrayc64 a = make(numbers), b = make(Shape(1, numbers.size()), numbers), quotient = a / b;
  const Arrayf32 magnitude = abs(a);
  eval(quotient, magnitude);
  const std::vector<std::complex<float>> found = quotient.to_vector();
  for (std::size_t k = 0; k < found.size(); ++k) {
    const Long exact = Long(numbers[k % numbers.size()]) / Long(numbers[k / numbers.size()]);
    if (std::abs(exact) > 3e38L) continue;
    ASSERT_LE(std::abs(Long(found[k]) - exact), 4e-7L * std::abs(exact) + 0x1p-148L) << exact << " " << found[k];
  }
  for (std::size_t k = 0; const float each : magnitude.to_vector())
    EXPECT_LE(ulps_between(each, std::abs(Long(numbers[k++]))), 1);
}

TEST(ComplexQuotients, KeepAPartThatIsFarSmallerThanTheOther) {
  // From Baudin and Smith, "A robust complex division in Scilab".
  EXPECT_EQ((CA(C(0x1p1023, 0x1p-1023)) / C(0x1p677, 0x1p-677)).read_scalar(), C(0x1p346, -0x1p-1008));
  EXPECT_EQ((CA(C(0x1p1020, 0x1p-844)) / C(0x1p656, 0x1p-780)).read_scalar(), C(0x1p364, -0x1p-1072));
}

TEST(ComplexPowers, AreExactForSmallWholeExponentsAndOtherwiseFollowTheLogarithm) {
  const std::vector<C> numbers{{1, 2}, {-3, 0.5}, {-2, 0}, {0, 0}};
  const CA z = make(numbers);
  EXPECT_EQ(pow(z, 3).to_vector(), (std::vector<C>{{-11, -2}, {-24.75, 13.375}, {-8, 0}, {0, 0}}));
  EXPECT_EQ(pow(CA(C(1, 1)), -2).read_scalar(), C(0, -0.5));
  EXPECT_EQ(pow(z, CA(0)).to_vector(), std::vector<C>(4, 1));
  const C w(0.5, -1.5);
  expect_near(pow(z, w), {pow(numbers[0], w), pow(numbers[1], w), pow(numbers[2], w), 0});
  expect_near(pow(z, 0.5), {sqrt(numbers[0]), sqrt(numbers[1]), sqrt(numbers[2]), 0});
  expect_near(pow(2, CA(w)), {pow(2.0, w)});
}

}  // namespace
}  // namespace steep::test
