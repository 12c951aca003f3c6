// Lists the functions, and judges a result against MPFR's.
#include "catalogue.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/math/exact.hpp"
#include "tests/support/ulps.hpp"

namespace steep::test {
namespace {

namespace exact = detail::exact;

int reference_lgamma(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, a, rounding);
}

// IEEE 754 makes powr(1, NaN) a NaN, and MPFR 4.2.0 does not.
int reference_powr(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding) {
  return mpfr_nan_p(b) ? mpfr_set(result, b, rounding) : mpfr_powr(result, a, b, rounding);
}

int reference_logb(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  if (mpfr_regular_p(a)) return mpfr_set_si(result, mpfr_get_exp(a) - 1, rounding);
  mpfr_abs(result, a, rounding);
  return mpfr_log2(result, result, rounding);
}

/// The bits of intermediate results. The normal functions lose up to 53 of them.
constexpr mpfr_prec_t kWorkingBits = 160;

int reference_normal_cdf(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  MPFR_DECL_INIT(z, kWorkingBits);
  mpfr_sqrt_ui(z, 2, rounding);
  mpfr_div(z, a, z, rounding);
  mpfr_neg(z, z, rounding);
  const int inexact = mpfr_erfc(result, z, rounding);
  mpfr_div_ui(result, result, 2, rounding);
  return inexact;
}

// One step of Newton's method from the f64 function's result. It doubles the correct digits, so an error shows in full.
int reference_normal_icdf(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  const double p = mpfr_get_d(a, rounding);
  if (!(p > 0 && p < 1)) return mpfr_set_d(result, p == 0 ? -HUGE_VAL : p == 1 ? HUGE_VAL : std::nan(""), rounding);
  const long double start = exact::normal_icdf(p);
  const long double density = std::exp(-start * start / 2) / std::sqrt(2 * std::numbers::pi_v<long double>);
  MPFR_DECL_INIT(miss, kWorkingBits);
  mpfr_set_ld(result, start, rounding);
  reference_normal_cdf(miss, result, rounding);
  mpfr_sub(miss, miss, a, rounding);
  mpfr_set_ld(result, start - mpfr_get_ld(miss, rounding) / density, rounding);
  return p == 0.5 ? 0 : 1;
}

int reference_sigmoid(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  mpfr_t sum;
  mpfr_init2(sum, mpfr_get_prec(result) + kWorkingBits);
  mpfr_neg(sum, a, rounding);
  mpfr_exp(sum, sum, rounding);
  mpfr_add_ui(sum, sum, 1, rounding);
  const int inexact = mpfr_ui_div(result, 1, sum, rounding);
  mpfr_clear(sum);
  return inexact;
}

// Above 0 it is a + softplus(-a), since even MPFR's exp overflows in the end.
int reference_softplus(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  mpfr_t rest;
  mpfr_init2(rest, mpfr_get_prec(result) + kWorkingBits);
  mpfr_setsign(rest, a, 1, rounding);
  mpfr_exp(rest, rest, rounding);
  mpfr_log1p(rest, rest, rounding);
  const int inexact = mpfr_signbit(a) ? mpfr_set(result, rest, rounding) : mpfr_add(result, a, rest, rounding);
  mpfr_clear(rest);
  return inexact;
}

#define STEEP_ROW(name, operands, is_exact, single, twice, ...)                               \
  RealFunction {                                                                              \
    #name, Operands::operands, is_exact, [](Arguments x) { return exact::name single; },      \
        [](Arguments x) { return exact::name twice; },                                        \
        [](mpfr_ptr y, mpfr_srcptr a, [[maybe_unused]] mpfr_srcptr b) { return __VA_ARGS__; } \
  }
#define STEEP_ONE(name, is_exact, reference) \
  STEEP_ROW(name, One, is_exact, (static_cast<float>(x.a)), (x.a), reference(y, a, MPFR_RNDN))
#define STEEP_TWO(name, is_exact, reference)                                                     \
  STEEP_ROW(name, Two, is_exact, (static_cast<float>(x.a), static_cast<float>(x.b)), (x.a, x.b), \
            reference(y, a, b, MPFR_RNDN))
#define STEEP_INTEGER(name, is_exact, reference)                                                       \
  STEEP_ROW(name, RealAndInteger, is_exact, (static_cast<float>(x.a), static_cast<std::int32_t>(x.b)), \
            (x.a, static_cast<std::int64_t>(x.b)), reference(y, a, mpfr_get_si(b, MPFR_RNDN), MPFR_RNDN))

// clang-format off
constexpr RealFunction kCatalogue[] = {
    STEEP_ONE(sin, false, mpfr_sin),       STEEP_ONE(cos, false, mpfr_cos),       STEEP_ONE(tan, false, mpfr_tan),
    STEEP_ONE(sinpi, true, mpfr_sinpi),    STEEP_ONE(cospi, true, mpfr_cospi),    STEEP_ONE(tanpi, true, mpfr_tanpi),
    STEEP_ONE(asin, false, mpfr_asin),     STEEP_ONE(acos, false, mpfr_acos),     STEEP_ONE(atan, false, mpfr_atan),
    STEEP_ONE(asinpi, true, mpfr_asinpi),  STEEP_ONE(acospi, true, mpfr_acospi),  STEEP_ONE(atanpi, true, mpfr_atanpi),
    STEEP_TWO(atan2, false, mpfr_atan2),   STEEP_TWO(atan2pi, true, mpfr_atan2pi),
    STEEP_ONE(sinh, false, mpfr_sinh),     STEEP_ONE(cosh, false, mpfr_cosh),     STEEP_ONE(tanh, false, mpfr_tanh),
    STEEP_ONE(asinh, false, mpfr_asinh),   STEEP_ONE(acosh, false, mpfr_acosh),   STEEP_ONE(atanh, false, mpfr_atanh),
    STEEP_ONE(exp2, true, mpfr_exp2),      STEEP_ONE(exp10, true, mpfr_exp10),    STEEP_ONE(expm1, false, mpfr_expm1),
    STEEP_ONE(log2, true, mpfr_log2),      STEEP_ONE(log10, true, mpfr_log10),    STEEP_ONE(log1p, false, mpfr_log1p),
    STEEP_TWO(pow, true, mpfr_pow),        STEEP_TWO(powr, true, reference_powr),
    STEEP_INTEGER(pown, true, mpfr_pow_si), STEEP_INTEGER(rootn, true, mpfr_rootn_si),
    STEEP_ONE(cbrt, true, mpfr_cbrt),      STEEP_TWO(hypot, true, mpfr_hypot),
    STEEP_ONE(tgamma, true, mpfr_gamma),   STEEP_ONE(lgamma, true, reference_lgamma),
    STEEP_TWO(fmod, true, mpfr_fmod),      STEEP_TWO(remainder, true, mpfr_remainder),
    STEEP_ONE(exp, false, mpfr_exp),       STEEP_ONE(log, false, mpfr_log),       STEEP_ONE(logb, true, reference_logb),
    STEEP_ONE(erf, false, mpfr_erf),       STEEP_ONE(erfc, false, mpfr_erfc),
    STEEP_ONE(normal_cdf, false, reference_normal_cdf), STEEP_ONE(normal_icdf, false, reference_normal_icdf),
    STEEP_ONE(sigmoid, false, reference_sigmoid),       STEEP_ONE(softplus, false, reference_softplus)};
// clang-format on

#undef STEEP_ROW
#undef STEEP_ONE
#undef STEEP_TWO
#undef STEEP_INTEGER

struct Truth {
  long double value;
  bool is_exact;
};

Truth truth_of(const RealFunction& function, Arguments arguments) {
  static_assert(std::numeric_limits<long double>::digits >= 64, "an error in f64 needs more bits to measure");
  mpfr_t a, b, result;
  mpfr_inits2(64, a, b, result, nullptr);
  mpfr_set_d(a, arguments.a, MPFR_RNDN);
  mpfr_set_d(b, arguments.b, MPFR_RNDN);
  const bool is_exact = function.reference(result, a, b) == 0;
  const long double value = mpfr_get_ld(result, MPFR_RNDN);
  mpfr_clears(a, b, result, nullptr);
  return {value, is_exact};
}

bool is_special(long double x) { return x == 0 || std::isinf(x); }

}  // namespace

std::span<const RealFunction> real_functions() { return kCatalogue; }

template <class T>
double error_of(const RealFunction& function, Arguments arguments) {
  const T actual = function(T{}, arguments);
  const auto [value, is_exact] = truth_of(function, arguments);
  const T rounded = static_cast<T>(value);
  const bool has_special_operand =
      is_special(arguments.a) || (function.operands == Operands::Two && is_special(arguments.b));
  const bool must_match =
      has_special_operand || is_special(value) || (function.keeps_exact_results && is_exact && rounded == value);
  const bool is_wrong = (must_match && actual != rounded) || std::signbit(actual) != std::signbit(value);
  const bool is_near_zero = function.name == "lgamma" && arguments.a < -2 && std::fabs(value) < 0.5L;
  if (is_near_zero) return static_cast<double>(std::ldexp(std::fabs(actual - value), std::numeric_limits<T>::digits));
  return is_wrong && !std::isnan(value) ? HUGE_VAL : ulps_between(actual, value);
}

template double error_of<float>(const RealFunction&, Arguments);
template double error_of<double>(const RealFunction&, Arguments);

}  // namespace steep::test
