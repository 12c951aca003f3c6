// Every function of real numbers against long double. Tiny, huge and special values stand side by side, because
// one lane of a vector can spoil another.
#include <numbers>
#include <span>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

using Wide = long double;

/// References with OpenCL C's names and meanings.
namespace reference {

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cbrt, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1, std::fabs, std::fdim,
    std::floor, std::fmod, std::hypot, std::isfinite, std::isgreater, std::isgreaterequal, std::isinf, std::isless,
    std::islessequal, std::islessgreater, std::isnan, std::isnormal, std::isunordered, std::ldexp, std::log, std::log10,
    std::log1p, std::log2, std::logb, std::pow, std::remainder, std::rint, std::round, std::signbit, std::sin,
    std::sinh, std::sqrt, std::tan, std::tanh, std::tgamma, std::trunc;

constexpr Wide kPi = std::numbers::pi_v<Wide>;

Wide acospi(Wide x) { return acos(x) / kPi; }
Wide asinpi(Wide x) { return asin(x) / kPi; }
Wide atanpi(Wide x) { return atan(x) / kPi; }
Wide atan2pi(Wide y, Wide x) { return atan2(y, x) / kPi; }
Wide exp10(Wide x) { return ::exp10l(x); }
Wide sinpi(Wide x) {
  const Wide whole = round(x);
  if (x == whole && isfinite(x)) return copysign(0.0L, x);
  return (fmod(whole, 2) == 0 ? 1 : -1) * sin(kPi * (x - whole));
}
Wide cospi(Wide x) { return sinpi(fmod(x, 2) + 0.5L) + 0; }
Wide tanpi(Wide x) { return sinpi(x) / cospi(x); }
Wide rsqrt(Wide x) { return 1 / sqrt(x); }
Wide degrees(Wide x) { return x * 180 / kPi; }
Wide radians(Wide x) { return x * kPi / 180; }
Wide sign(Wide x) { return isnan(x) ? 0 : x == 0 ? x : copysign(1.0L, x); }
Wide normal_cdf(Wide x) { return erfc(-x / sqrt(2.0L)) / 2; }
Wide normal_icdf(Wide p) {
  if (!(p > 0 && p < 1)) return p == 0 ? -HUGE_VALL : p == 1 ? HUGE_VALL : std::nanl("");
  if (p >= 0.5L) return p == 0.5L ? 0 : -normal_icdf(1 - p);
  Wide low = -40, high = 0;
  for (int step = 0; step < 200; ++step) {
    const Wide middle = (low + high) / 2;
    const bool below = p > 0.25L ? erf(middle / sqrt(2.0L)) < 2 * p - 1 : normal_cdf(middle) < p;
    (below ? low : high) = middle;
  }
  return low;
}
Wide powr(Wide x, Wide y) { return exp(y * log(x)); }
Wide pown(Wide x, int n) { return pow(x, n); }
Wide rootn(Wide x, int n) {
  if (n == 0) return kNan;
  return n % 2 == 0 ? exp(log(x) / n) : copysign(exp(log(fabs(x)) / n), x);
}
Wide step(Wide edge, Wide x) { return x < edge ? 0 : 1; }
Wide fmin(Wide a, Wide b) { return a == b && signbit(b) ? b : a == b ? a : std::fmin(a, b); }
Wide fmax(Wide a, Wide b) { return -fmin(-a, -b); }
Wide maxmag(Wide a, Wide b) { return fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b); }
Wide minmag(Wide a, Wide b) { return fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b); }
bool isequal(Wide a, Wide b) { return a == b; }
bool isnotequal(Wide a, Wide b) { return a != b; }
bool isordered(Wide a, Wide b) { return !isunordered(a, b); }

}  // namespace reference

/// Every pair of awkward values, as `a` and `b`. Neighbours in `a` differ widely. `n` holds awkward integers.
template <class T>
struct Inputs {
  Inputs() {
    using Limits = std::numeric_limits<T>;
    const std::vector<Wide> sizes{1e-10L,
                                  1e8L,
                                  0,
                                  0.3L,
                                  kInf,
                                  1,
                                  Limits::denorm_min(),
                                  2.5L,
                                  Limits::max(),
                                  0.5L,
                                  kNan,
                                  3,
                                  Limits::min(),
                                  88.5L,
                                  1 - Limits::epsilon() / 2,
                                  1e20L,
                                  0.75L,
                                  709.5L,
                                  1e-30L,
                                  2,
                                  1 + Limits::epsilon(),
                                  30.25L,
                                  1e-4L,
                                  8388607.5L,
                                  0.5L - Limits::epsilon() / 4,
                                  1.5L,
                                  reference::kPi,
                                  12345.678L,
                                  Limits::min() / 3,
                                  7.1L,
                                  150};
    const std::vector<int> whole{0, 1, -1, 2, -2, 3, -3, 7, 24, -130, 200, -1074, 2100, INT32_MAX, INT32_MIN, 10, -5};
    const std::size_t count = 2 * sizes.size();
    const auto value = [&](std::size_t k) {
      return static_cast<T>(k % 2 == 0 ? 1 : -1) * static_cast<T>(sizes[k % sizes.size()]);
    };
    for (std::size_t k = 0; k < count * count; ++k) {
      as.push_back(value(k));
      bs.push_back(value(k + k / count));
      ns.push_back(whole[k % whole.size()]);
    }
    a = make(as), b = make(bs), n = make(ns);
  }

  /// Within `ulps` of `expected(a, b, n)`. An exact zero must have the right sign.
  template <class Expected>
  Check<T> near(const char* name, const Array<T>& result, double ulps, Expected expected) const {
    const auto objection = [=, this](std::size_t k, T element) {
      const Wide wanted = expected(as[k], bs[k], ns[k]);
      // Rounding the reference to T takes half a unit from a correctly rounded result.
      const bool close = ulps_between(element, ulps == 0 ? static_cast<T>(wanted) : wanted) <= ulps;
      if (close && (wanted != 0 || element != 0 || std::signbit(element) == std::signbit(wanted))) return std::string();
      return fmt::format("{}: {} with a = {}, b = {}, n = {}", wanted, name, as[k], bs[k], ns[k]);
    };
    return {result, as.size(), objection, detail::Site()};
  }

  template <class R, class Expected>
  Check<R> equal(const Array<R>& result, Expected expected, Place place = detail::Site()) const {
    std::vector<R> values;
    values.reserve(as.size());
    for (std::size_t k = 0; k < as.size(); ++k) values.push_back(expected(as[k], bs[k]));
    return is(result, values, place);
  }

  std::vector<T> as, bs;
  std::vector<int> ns;
  Array<T> a, b;
  Arrayi32 n;
};

#define STEEP_1(name, ulps) in.near(#name, name(in.a), ulps, [](Wide a, Wide, int) { return reference::name(a); }),
#define STEEP_2(name, ulps) \
  in.near(#name, name(in.a, in.b), ulps, [](Wide a, Wide b, int) { return reference::name(a, b); }),
#define STEEP_N(name, ulps) \
  in.near(#name, name(in.a, in.n), ulps, [](Wide a, Wide, int n) { return reference::name(a, n); }),
#define STEEP_TEST_1(name) in.equal(name(in.a), [](T a, T) { return reference::name(a); })
#define STEEP_TEST_2(name) in.equal(name(in.a, in.b), [](T a, T b) { return reference::name(a, b); })

template <class T>
void expect_unary_functions() {
  const Inputs<T> in;
  // lgamma has only an absolute bound near its negative zeros, so it stays away from them.
  const auto lgamma_of = [](T a, T, int) { return std::lgamma(Wide{std::fabs(a)}); };
  // clang-format off
  expect_all(STEEP_1(acos, 4) STEEP_1(acosh, 4) STEEP_1(acospi, 4) STEEP_1(asin, 4) STEEP_1(asinh, 4) STEEP_1(asinpi, 4)
             STEEP_1(atan, 4) STEEP_1(atanh, 4) STEEP_1(atanpi, 4) STEEP_1(cbrt, 1) STEEP_1(cos, 4) STEEP_1(cosh, 4)
             STEEP_1(cospi, 4) STEEP_1(exp2, 3) STEEP_1(exp10, 3) STEEP_1(expm1, 3) STEEP_1(log2, 3) STEEP_1(log10, 3)
             STEEP_1(log1p, 2) STEEP_1(logb, 0) STEEP_1(sin, 4) STEEP_1(sinh, 4) STEEP_1(sinpi, 4) STEEP_1(tan, 4)
             STEEP_1(tanh, 4) STEEP_1(tanpi, 4) STEEP_1(tgamma, 4) in.near("lgamma", lgamma(abs(in.a)), 4, lgamma_of));
  // clang-format on
}

template <class T>
void expect_binary_functions() {
  const Inputs<T> in;
  // clang-format off
  expect_all(STEEP_2(atan2, 4) STEEP_2(atan2pi, 4) STEEP_2(fmod, 0) STEEP_2(hypot, 4) STEEP_2(pow, 4) STEEP_2(powr, 4)
             STEEP_2(remainder, 0) STEEP_N(pown, 4) STEEP_N(rootn, 4)
             in.equal(nextafter(in.a, in.b), [](T a, T b) { return std::nextafter(a, b); }));
  // clang-format on
}

template <class T>
void expect_other_functions() {
  const Inputs<T> in;
  // clang-format off
  expect_all(STEEP_1(exp, 4) STEEP_1(log, 4) STEEP_1(erf, 4) STEEP_1(erfc, 4) STEEP_1(normal_cdf, 4)
             STEEP_1(normal_icdf, 4) STEEP_1(rsqrt, 2) STEEP_1(degrees, 2) STEEP_1(radians, 2) STEEP_1(sign, 0)
             STEEP_1(fabs, 0) STEEP_1(floor, 0) STEEP_1(ceil, 0) STEEP_1(trunc, 0) STEEP_1(rint, 0) STEEP_1(round, 0)
             STEEP_2(step, 0) STEEP_2(fmin, 0) STEEP_2(fmax, 0) STEEP_2(minmag, 0) STEEP_2(maxmag, 0) STEEP_N(ldexp, 0)
             in.equal(sqrt(in.a), [](T a, T) { return std::sqrt(a); }));
  // clang-format on
}

template <class T>
void expect_arithmetic() {
  const Inputs<T> in;
  const auto ilogb_of = [](T a, T) { return std::isnan(a) ? INT32_MAX : a == 0 ? INT32_MIN : std::ilogb(a); };
  expect_all(
      in.equal(in.a + in.b, std::plus()), in.equal(in.a - in.b, std::minus()), in.equal(in.a * in.b, std::multiplies()),
      in.equal(in.a / in.b, std::divides()), in.equal(in.a % in.b, [](T a, T b) { return std::fmod(a, b); }),
      in.equal(fma(in.a, in.b, in.a), [](T a, T b) { return std::fma(a, b, a); }), in.equal(ilogb(in.a), ilogb_of),
      STEEP_TEST_2(fdim), STEEP_TEST_2(copysign), STEEP_TEST_1(isnan), STEEP_TEST_1(isinf), STEEP_TEST_1(isfinite),
      STEEP_TEST_1(isnormal), STEEP_TEST_1(signbit), STEEP_TEST_2(isequal), STEEP_TEST_2(isnotequal),
      STEEP_TEST_2(isless), STEEP_TEST_2(islessequal), STEEP_TEST_2(isgreater), STEEP_TEST_2(isgreaterequal),
      STEEP_TEST_2(islessgreater), STEEP_TEST_2(isordered), STEEP_TEST_2(isunordered));
}

class RealFunctions : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(RealFunctions);

TEST_P(RealFunctions, UnaryFunctionsKeepTheirBoundsInF32) { expect_unary_functions<float>(); }
TEST_P(RealFunctions, UnaryFunctionsKeepTheirBoundsInF64) { expect_unary_functions<double>(); }
TEST_P(RealFunctions, BinaryFunctionsKeepTheirBoundsInF32) { expect_binary_functions<float>(); }
TEST_P(RealFunctions, BinaryFunctionsKeepTheirBoundsInF64) { expect_binary_functions<double>(); }

TEST_P(RealFunctions, ErrorFunctionsAndRoundingsKeepTheirBounds) {
  expect_other_functions<float>();
  expect_other_functions<double>();
}

TEST_P(RealFunctions, ArithmeticAndTestsFollowIeee) {
  expect_arithmetic<float>();
  expect_arithmetic<double>();
}

TEST_P(RealFunctions, InterpolationsFollowTheirFormulas) {
  const auto t = make({-1.0F, 0.0F, 0.25F, 1.0F, 2.0F, kNan});
  expect_all(is(mix(2, 6, t), {-2, 2, 3, 6, 10, kNan}), is(mad(t, 4, 1), {-3, 1, 2, 5, 9, kNan}),
             is(smoothstep(0, 1, t), {0, 0, 0.15625, 1, 1, kNan}), is(nan(make({1U, 2U})), {kNan, kNan}));
}

TEST_P(RealFunctions, AWideExponentKeepsItsSize) {
  const auto x = make({1.5, -1.0});
  const auto n = make<std::int64_t>({(1L << 32) + 1, -(1L << 40) - 1});
  expect_all(is(ldexp(x, n), {HUGE_VAL, -0.0}), is(pown(x, n), {HUGE_VAL, -1}),
             is(ldexp(x, Arrayu32(UINT32_MAX)), {HUGE_VAL, -HUGE_VAL}));
}

TEST_P(RealFunctions, FastMathStaysCloseAndExplainSaysSo) {
  const auto x = make({0.5F, 1.25F, 3.0F});
  const Arrayf32 exact = exp(x) * sin(x) + pow(x, x) / sqrt(x);
  const UseMath fast(Math::Fast);
  const Arrayf32 rough = exp(x) * x + log(x) / sqrt(x);
  EXPECT_THAT(explain(exact), testing::HasSubstr("the same on every engine"));
  EXPECT_THAT(explain(rough), testing::HasSubstr("because of Math::Fast"));
  EXPECT_THAT(rough.to_vector(), testing::Pointwise(testing::FloatNear(1e-3F), {-0.155897F, 4.562514F, 60.890895F}));
}

}  // namespace
}  // namespace steep::test
