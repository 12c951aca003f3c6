// Every elementwise function, one row each: name, cost, host function (which is the type rule too), OpenCL spelling
// and derivative. To add one, write its row, declare it in <steep/elementwise.hpp> and test it.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <steep/error.hpp>

#include "core/ir/function_row.hpp"
#include "core/ir/scalar.hpp"
#include "core/ir/slopes.hpp"
#include "core/math/exact.hpp"

namespace steep::detail {
namespace {

using scalar::Int128;
using scalar::wrapping;
using std::int32_t;
using namespace std::numbers;
using namespace symbolic;

/// The signed integer of T's size.
template <class T>
using Whole = std::conditional_t<sizeof(T) == 4, int32_t, std::int64_t>;

// A row's derivative, from the members of a Dual.
#define D(...)                                                           \
  [](const Dual& dual) -> Symbol {                                       \
    [[maybe_unused]] const auto& [a, b, c, d, y, da, db, dc, dd] = dual; \
    return __VA_ARGS__;                                                  \
  }

template <class To>
constexpr Function cast_row() {
  Spelling spelling{.all = "convert_{R}({0})", .mask = "convert_{R}({0} & 1)"};
  if (std::same_as<To, bool>) spelling = {.all = "{0} != ({T})0", .mask = "{0}"};
  if (Integer<To>)
    spelling = {"convert_{R}_sat(steep_opaque_{T}({0} == {0} ? {0} : ({T})0))", spelling.all, {}, spelling.mask};
  if (is_narrow(type_of<To>) && !std::same_as<To, bool>) {
    spelling = {"convert_{R}(convert_{S}_sat(steep_opaque_{T}({0} == {0} ? {0} : ({T})0)))",
                "convert_{R}(convert_{S}({0}))",
                {},
                spelling.mask};
  }
  return row(row_of(type_of<To>).cast_name, 1, []<class T>(T a) { return scalar::convert<To>(a); }, spelling) | D(da);
}

// clang-format off
constexpr Function kNamedRows[] = {
  row("copy", 0, []<class T>(T a) { return a; }, {"{0}"}) | D(da),
  row("cond", 1, []<class T>(bool test, T a, T b) { return test ? a : b; }, {"convert_{I}({0}) ? {1} : {2}"})
      | D(select(a, db, dc)),

  // Arithmetic. Signed overflow is undefined in OpenCL C too.
  row("negate", 1, []<Numeric T>(T a) { return scalar::negate(a); },
      {.all = "-{0}", .signed_integer = "as_{T}(-as_{U}({0}))"}) | D(-da),
  row("add", 1, []<Numeric T>(T a, T b) { return scalar::add(a, b); },
      {.all = "{0} + {1}", .signed_integer = "as_{T}(as_{U}({0}) + as_{U}({1}))"}) | D(da + db),
  row("subtract", 1, []<Numeric T>(T a, T b) { return scalar::subtract(a, b); },
      {.all = "{0} - {1}", .signed_integer = "as_{T}(as_{U}({0}) - as_{U}({1}))"}) | D(da - db),
  row("multiply", 1, []<Numeric T>(T a, T b) { return scalar::multiply(a, b); },
      {.all = "{0} * {1}", .signed_integer = "as_{T}(as_{U}({0}) * as_{U}({1}))"}) | D(da * b + a * db),
  row("divide", 4, []<Numeric T>(T a, T b) { return scalar::divide(a, b); },
      {.all = "{0} / {1}", .integer = "steep_divide_{T}({0}, {1})", .native = "native_divide({0}, {1})"})
      | quotient_tangent,
  row("modulo", 8, []<Numeric T>(T a, T b) { return scalar::modulo(a, b); },
      {.all = "steep_fmod_{T}({0}, {1})", .integer = "steep_modulo_{T}({0}, {1})"}) | D(da - f("rint", (a - y) / b) * db),
  row("abs", 1, []<Numeric T>(T a) { return scalar::absolute(a); },
      {.all = "fabs({0})", .integer = "{0}", .signed_integer = "{0} < 0 ? as_{T}(-as_{U}({0})) : {0}"})
      | D(f("sign", a) * da),
  row("sign", 2, []<Numeric T>(T a) { return scalar::sign(a); },
      {"{0} > ({T})0 ? ({T})1 : {0} == ({T})0 ? {0} : {0} < ({T})0 ? ({T})-1 : ({T})0"}) | flat,
  row("min", 2, []<class T>(T a, T b) { return scalar::minimum(a, b); },
      {.all = "steep_min_{T}({0}, {1})", .integer = "min({0}, {1})", .mask = "{0} & {1}"})
      | D(select(f("isequal", y, a), da, db)),
  row("max", 2, []<class T>(T a, T b) { return scalar::maximum(a, b); },
      {.all = "steep_max_{T}({0}, {1})", .integer = "max({0}, {1})", .mask = "{0} | {1}"})
      | D(select(f("isequal", y, a), da, db)),
  row("clamp", 4, []<class T>(T a, T low, T high) { return scalar::minimum(scalar::maximum(a, low), high); },
      {.all = "steep_min_{T}(steep_max_{T}({0}, {1}), {2})", .integer = "min(max({0}, {1}), {2})",
       .mask = "({0} | {1}) & {2}"}) | D(select(f("isequal", y, a), da, select(f("isequal", y, b), db, dc))),

  // Bits. OpenCL C takes shift counts modulo the width by itself.
  row("not", 1, []<Bits T>(T a) { if constexpr (Integer<T>) return ~a; else return !a; }, {"~{0}"}),
  row("and", 1, []<Bits T>(T a, T b) { return static_cast<T>(a & b); }, {"{0} & {1}"}),
  row("or", 1, []<Bits T>(T a, T b) { return static_cast<T>(a | b); }, {"{0} | {1}"}),
  row("xor", 1, []<Bits T>(T a, T b) { return static_cast<T>(a ^ b); }, {"{0} ^ {1}"}),
  row("shift_left", 1, []<Integer T>(T a, T b) { return a << scalar::shift_count(b); },
      {"as_{T}(as_{U}({0}) << as_{U}({1}))"}),
  row("shift_right", 1, []<Integer T>(T a, T b) { return a >> scalar::shift_count(b); }, {"{0} >> {1}"}),
  row("rotate", 1, []<Integer T>(T a, T b) { return static_cast<T>(std::rotl(wrapping(a), scalar::shift_count(b))); },
      {"as_{T}(rotate(as_{U}({0}), as_{U}({1})))"}),
  row("clz", 1, []<Integer T>(T a) { return static_cast<T>(std::countl_zero(wrapping(a))); }),
  row("popcount", 1, []<Integer T>(T a) { return static_cast<T>(std::popcount(wrapping(a))); }),

  // Comparisons.
  row("isequal", 1, []<Numeric T>(T a, T b) { return a == b; }, {"{0} == {1}"}),
  row("isnotequal", 1, []<Numeric T>(T a, T b) { return a != b; }, {"{0} != {1}"}),
  row("isless", 1, []<Numeric T>(T a, T b) { return a < b; }, {"{0} < {1}"}),
  row("islessequal", 1, []<Numeric T>(T a, T b) { return a <= b; }, {"{0} <= {1}"}),
  row("isgreater", 1, []<Numeric T>(T a, T b) { return a > b; }, {"{0} > {1}"}),
  row("isgreaterequal", 1, []<Numeric T>(T a, T b) { return a >= b; }, {"{0} >= {1}"}),
  row("islessgreater", 1, []<Numeric T>(T a, T b) { return a < b || a > b; }, {"{0} < {1} || {0} > {1}"}),
  row("isordered", 1, []<Numeric T>(T a, T b) { return a <= b || a > b; }, {"{0} == {0} && {1} == {1}"}),
  row("isunordered", 1, []<Numeric T>(T a, T b) { return !(a <= b || a > b); }, {"{0} != {0} || {1} != {1}"}),
  row("isnan", 1, []<Floating T>(T a) { return std::isnan(a); }, {"{0} != {0}"}),
  row("isfinite", 1, []<Floating T>(T a) { return std::isfinite(a); }, {"fabs({0}) < ({T})INFINITY"}),
  row("isinf", 1, []<Floating T>(T a) { return std::isinf(a); }, {"fabs({0}) == ({T})INFINITY"}),
  row("isnormal", 1, []<Floating T>(T a) { return std::isnormal(a); }),
  row("signbit", 1, []<Floating T>(T a) { return std::signbit(a); }, {"as_{I}({0}) < 0"}),

  // Real functions with the same bits everywhere.
  row("sqrt", 4, []<Floating T>(T a) { return std::sqrt(a); }, {.all = "steep_sqrt_{T}({0})", .native = "steep_fast_sqrt_{T}({0})"})
      | D(guarded(da, 0.5 / y)),
  row("rsqrt", 8, []<Floating T>(T a) { return 1 / std::sqrt(a); },
      {.all = "({T})1 / sqrt({0})", .native = "native_rsqrt({0})"}) | D(guarded(da, -0.5 * y / a)),
  row("exp", 16, []<Floating T>(T a) { return exact::exp(a); }, {.all = "steep_exp_{T}({0})", .native = "native_exp({0})"})
      | D(y * da),
  row("log", 20, []<Floating T>(T a) { return exact::log(a); }, {.all = "steep_log_{T}({0})", .native = "native_log({0})"})
      | D(guarded(da, 1 / a)),
  row("erf", 40, []<Floating T>(T a) { return exact::erf(a); }, {"steep_erf_{T}({0})"})
      | D(2 * inv_sqrtpi * exp_of_product(-a, a) * da),
  row("erfc", 40, []<Floating T>(T a) { return exact::erfc(a); }, {"steep_erfc_{T}({0})"})
      | D(-2 * inv_sqrtpi * exp_of_product(-a, a) * da),
  row("normal_cdf", 40, []<Floating T>(T a) { return exact::normal_cdf(a); }, {"steep_normal_cdf_{T}({0})"})
      | D(inv_sqrtpi / sqrt2 * exp_of_product(-0.5 * a, a) * da),
  row("normal_icdf", 60, []<Floating T>(T a) { return exact::normal_icdf(a); }, {"steep_normal_icdf_{T}({0})"})
      | D(guarded(da, normal_icdf_slope(a, y))),
  row("fma", 1, []<Floating T>(T a, T b, T c) { return std::fma(a, b, c); }) | D(da * b + a * db + dc),
  row("mad", 2, []<Floating T>(T a, T b, T c) { return a * b + c; },
      {.all = "{0} * {1} + {2}", .native = "fma({0}, {1}, {2})"}) | D(da * b + a * db + dc),
  row("fabs", 1, []<Floating T>(T a) { return std::fabs(a); }) | D(f("sign", a) * da),
  row("floor", 1, []<Floating T>(T a) { return std::floor(a); }, {"floor(steep_opaque_{T}({0}))"}) | flat,
  row("ceil", 1, []<Floating T>(T a) { return std::ceil(a); }, {"ceil(steep_opaque_{T}({0}))"}) | flat,
  row("trunc", 1, []<Floating T>(T a) { return std::trunc(a); }, {"trunc(steep_opaque_{T}({0}))"}) | flat,
  row("rint", 1, []<Floating T>(T a) { return std::rint(a); }, {"rint(steep_opaque_{T}({0}))"}) | flat,
  row("round", 3, []<Floating T>(T a) { return std::round(a); }, {"steep_round_{T}({0})"}) | flat,
  row("degrees", 1, []<Floating T>(T a) { return a * static_cast<T>(57.29577951308232); }, {"{0} * 57.29577951308232{f}"})
      | D(180 / pi * da),
  row("radians", 1, []<Floating T>(T a) { return a * static_cast<T>(0.017453292519943295); },
      {"{0} * 0.017453292519943295{f}"}) | D(pi / 180 * da),
  row("copysign", 1, []<Floating T>(T a, T b) { return std::copysign(a, b); }) | D(f("sign", a) * f("sign", y) * da),
  row("fdim", 2, []<Floating T>(T a, T b) { return a <= b ? T{0} : a - b; }, {"{0} <= {1} ? ({T})0 : {0} - {1}"})
      | D(select(f("isgreater", a, b), da - db, 0)),
  row("fmin", 3, []<Floating T>(T a, T b) { return scalar::fmin(a, b); }, {"steep_fmin_{T}({0}, {1})"})
      | D(select(f("isequal", y, a), da, db)),
  row("fmax", 3, []<Floating T>(T a, T b) { return scalar::fmax(a, b); }, {"-steep_fmin_{T}(-{0}, -{1})"})
      | D(select(f("isequal", y, a), da, db)),
  row("minmag", 5,
      []<Floating T>(T a, T b) { return std::fabs(a) < std::fabs(b) ? a : std::fabs(b) < std::fabs(a) ? b : scalar::fmin(a, b); },
      {"fabs({0}) < fabs({1}) ? {0} : fabs({1}) < fabs({0}) ? {1} : steep_fmin_{T}({0}, {1})"})
      | D(select(f("isequal", y, a), da, db)),
  row("maxmag", 5,
      []<Floating T>(T a, T b) { return std::fabs(a) > std::fabs(b) ? a : std::fabs(b) > std::fabs(a) ? b : scalar::fmax(a, b); },
      {"fabs({0}) > fabs({1}) ? {0} : fabs({1}) > fabs({0}) ? {1} : -steep_fmin_{T}(-{0}, -{1})"})
      | D(select(f("isequal", y, a), da, db)),
  row("step", 1, []<Floating T>(T edge, T a) { return a < edge ? T{0} : T{1}; }, {"{1} < {0} ? ({T})0 : ({T})1"})
      | flat,
  row("mix", 3, []<Floating T>(T a, T b, T t) { return a + (b - a) * t; }, {"{0} + ({1} - {0}) * {2}"})
      | D(da + (db - da) * c + (b - a) * dc),
  row("smoothstep", 12,
      []<Floating T>(T low, T high, T a) {
        const T t = scalar::minimum(scalar::maximum((a - low) / (high - low), T{0}), T{1});
        return t * t * (3 - 2 * t);
      },
      {"steep_smoothstep_{T}({0}, {1}, {2})"})
      | smoothstep_tangent,
  row("ldexp", 12, []<Floating T>(T a, int32_t n) { return std::ldexp(a, n); }, {"steep_ldexp_{T}({0}, convert_{I}({1}))"})
      | D(f("ldexp", da, b)),
  row("nan", 1, []<Floating T>(T) { return std::numeric_limits<T>::quiet_NaN(); }, {"({T})NAN"}) | flat,
  // The top 24 or 53 bits of a random word, scaled to [0, 1).
  row("unit_interval", 3,
      []<std::unsigned_integral T>(T word) requires Integer<T> {
        if constexpr (sizeof(T) == 4) return static_cast<float>(word >> 8) * 0x1p-24F;
        else return static_cast<double>(word >> 11) * 0x1p-53;
      },
      {"steep_unit_interval_{R}({0})"}),

  // Owen's scrambling of a Sobol coordinate, by two keys.
  row("scramble", 30, []<std::same_as<std::uint32_t> T>(T word, T first, T second) { return exact::scramble(word, first, second); },
      {"steep_scramble_{T}({0}, {1}, {2})"}),

  // A draw from its parameter and a random word.
  row("gamma_draw", 200, []<Floating T>(T k, std::uint64_t word) { return exact::gamma_draw(k, word); },
      {"steep_gamma_draw_{T}({0}, {1})"}) | D(guarded(da, gamma_draw_slope(a, y))),
  row("poisson_draw", 200, []<std::same_as<double> T>(T mean, std::uint64_t word) { return exact::poisson_draw(mean, word); },
      {"steep_poisson_draw_{T}({0}, {1})"}),

  // The rest of the real functions, from the folders of core/math.
  row("acos", 25, []<Floating T>(T a) { return exact::acos(a); }, {"steep_acos_{T}({0})"})
      | D(guarded(da, -f("rsqrt", one_minus_square(a)))),
  row("acosh", 35, []<Floating T>(T a) { return exact::acosh(a); }, {"steep_acosh_{T}({0})"})
      | D(guarded(da, acosh_slope(a))),
  row("acospi", 25, []<Floating T>(T a) { return exact::acospi(a); }, {"steep_acospi_{T}({0})"})
      | D(guarded(da, -inv_pi * f("rsqrt", one_minus_square(a)))),
  row("asin", 25, []<Floating T>(T a) { return exact::asin(a); }, {"steep_asin_{T}({0})"})
      | D(guarded(da, f("rsqrt", one_minus_square(a)))),
  row("asinh", 40, []<Floating T>(T a) { return exact::asinh(a); }, {"steep_asinh_{T}({0})"})
      | D(da / f("hypot", a, 1)),
  row("asinpi", 25, []<Floating T>(T a) { return exact::asinpi(a); }, {"steep_asinpi_{T}({0})"})
      | D(guarded(da, inv_pi * f("rsqrt", one_minus_square(a)))),
  row("atan", 25, []<Floating T>(T a) { return exact::atan(a); }, {"steep_atan_{T}({0})"}) | D(atan_tangent(a, da)),
  row("atanh", 35, []<Floating T>(T a) { return exact::atanh(a); }, {"steep_atanh_{T}({0})"})
      | D(guarded(da, 1 / one_minus_square(a))),
  row("atanpi", 25, []<Floating T>(T a) { return exact::atanpi(a); }, {"steep_atanpi_{T}({0})"})
      | D(atan_tangent(a, inv_pi * da)),
  row("atan2", 35, []<Floating T>(T a, T b) { return exact::atan2(a, b); }, {"steep_atan2_{T}({0}, {1})"})
      | D(atan2_tangent(dual, 1)),
  row("atan2pi", 35, []<Floating T>(T a, T b) { return exact::atan2pi(a, b); }, {"steep_atan2pi_{T}({0}, {1})"})
      | D(atan2_tangent(dual, inv_pi)),
  row("cbrt", 20, []<Floating T>(T a) { return exact::cbrt(a); }, {"steep_cbrt_{T}({0})"})
      | D(guarded(da, cbrt_slope(y))),
  row("cos", 20, []<Floating T>(T a) { return exact::cos(a); },
      {.all = "steep_cos_{T}({0})", .native = "native_cos({0})"}) | D(-f("sin", a) * da),
  row("cosh", 20, []<Floating T>(T a) { return exact::cosh(a); }, {"steep_cosh_{T}({0})"}) | D(f("sinh", a) * da),
  row("cospi", 20, []<Floating T>(T a) { return exact::cospi(a); }, {"steep_cospi_{T}({0})"})
      | D(-pi * f("sinpi", a) * da),
  row("exp2", 12, []<Floating T>(T a) { return exact::exp2(a); },
      {.all = "steep_exp2_{T}({0})", .native = "native_exp2({0})"}) | D(ln2 * y * da),
  row("exp10", 16, []<Floating T>(T a) { return exact::exp10(a); },
      {.all = "steep_exp10_{T}({0})", .native = "native_exp10({0})"}) | D(ln10 * y * da),
  row("expm1", 16, []<Floating T>(T a) { return exact::expm1(a); }, {"steep_expm1_{T}({0})"}) | D(f("exp", a) * da),
  row("fmod", 12, []<Floating T>(T a, T b) { return exact::fmod(a, b); }, {"steep_fmod_{T}({0}, {1})"})
      | D(da - f("rint", (a - y) / b) * db),
  row("hypot", 16, []<Floating T>(T a, T b) { return exact::hypot(a, b); }, {"steep_hypot_{T}({0}, {1})"})
      | D(f("hypot_slope", a, b) * da + f("hypot_slope", b, a) * db),
  row("ilogb", 10, []<Floating T>(T a) { return scalar::ilogb(a); },
      {"convert_{R}_sat(steep_opaque_{T}({0} == {0} ? steep_logb_{T}({0}) : ({T})INFINITY))"}),
  row("lgamma", 60, []<Floating T>(T a) { return exact::lgamma(a); }, {"steep_lgamma_{T}({0})"})
      | D(guarded(da, digamma(a))),
  row("log2", 20, []<Floating T>(T a) { return exact::log2(a); },
      {.all = "steep_log2_{T}({0})", .native = "native_log2({0})"}) | D(guarded(da, log2e / a)),
  row("log10", 20, []<Floating T>(T a) { return exact::log10(a); },
      {.all = "steep_log10_{T}({0})", .native = "native_log10({0})"}) | D(guarded(da, log10e / a)),
  row("log1p", 25, []<Floating T>(T a) { return exact::log1p(a); }, {"steep_log1p_{T}({0})"})
      | D(guarded(da, 1 / (1 + a))),
  row("logb", 8, []<Floating T>(T a) { return exact::logb(a); }, {"steep_logb_{T}({0})"}) | flat,
  row("nextafter", 8, []<Floating T>(T a, T b) { return exact::nextafter(a, b); }, {"steep_nextafter_{T}({0}, {1})"})
      | D(da),
  row("pow", 60, []<Floating T>(T a, T b) { return exact::pow(a, b); }, {"steep_pow_{T}({0}, {1})"})
      | power_tangent,
  row("pown", 60, []<Floating T>(T a, int32_t n) { return exact::pown(a, Whole<T>{n}); },
      {"steep_pown_{T}({0}, convert_{I}({1}))"}) | power_tangent,
  row("powr", 55, []<Floating T>(T a, T b) { return exact::powr(a, b); },
      {.all = "steep_powr_{T}({0}, {1})", .native = "native_powr({0}, {1})"}) | power_tangent,
  row("remainder", 20, []<Floating T>(T a, T b) { return exact::remainder(a, b); }, {"steep_remainder_{T}({0}, {1})"})
      | remainder_tangent,
  row("rootn", 60, []<Floating T>(T a, int32_t n) { return exact::rootn(a, Whole<T>{n}); },
      {"steep_rootn_{T}({0}, convert_{I}({1}))"}) | D(guarded(da, rootn_slope(a, b, y))),
  row("sigmoid", 22, []<Floating T>(T a) { return exact::sigmoid(a); }, {"steep_sigmoid_{T}({0})"})
      | D(f("sigmoid_slope", a) * da),
  row("sin", 20, []<Floating T>(T a) { return exact::sin(a); },
      {.all = "steep_sin_{T}({0})", .native = "native_sin({0})"}) | D(f("cos", a) * da),
  row("sinh", 20, []<Floating T>(T a) { return exact::sinh(a); }, {"steep_sinh_{T}({0})"}) | D(f("cosh", a) * da),
  row("sinpi", 20, []<Floating T>(T a) { return exact::sinpi(a); }, {"steep_sinpi_{T}({0})"})
      | D(pi * f("cospi", a) * da),
  row("softplus", 40, []<Floating T>(T a) { return exact::softplus(a); }, {"steep_softplus_{T}({0})"})
      | D(f("sigmoid", a) * da),
  row("tan", 25, []<Floating T>(T a) { return exact::tan(a); },
      {.all = "steep_tan_{T}({0})", .native = "native_tan({0})"}) | D((1 + y * y) * da),
  row("tanh", 25, []<Floating T>(T a) { return exact::tanh(a); }, {"steep_tanh_{T}({0})"}) | D(tanh_slope(a, y) * da),
  row("tanpi", 25, []<Floating T>(T a) { return exact::tanpi(a); }, {"steep_tanpi_{T}({0})"})
      | D(pi * (1 + y * y) * da),
  row("tgamma", 70, []<Floating T>(T a) { return exact::tgamma(a); }, {"steep_tgamma_{T}({0})"})
      | D(guarded(da, y * digamma(a))),

  // The real part of (a + ib)(c + id), and of (a + ib) / (c + id).
  row("complex_product", 4, []<Floating T>(T a, T b, T c, T d) { return exact::complex_product(a, b, c, d); },
      {"steep_complex_product_{T}({0}, {1}, {2}, {3})"}) | D(da * c + a * dc - (db * d + b * dd)),
  row("complex_quotient", 16, []<Floating T>(T a, T b, T c, T d) { return exact::complex_quotient(a, b, c, d); },
      {"steep_complex_quotient_{T}({0}, {1}, {2}, {3})"}) | complex_quotient_tangent,

  // Only derivatives write these. In the first three a zero beats an infinity or a NaN, and keeps its own derivative.
  // `times` and `over` otherwise have the bits of a product and a quotient. `scaled` is cheaper, and its zeros are +0.
  row("times", 3, []<Floating T>(T a, T b) { return std::isnan(a * b) && (a == 0 || b == 0) ? T{0} : a * b; },
      {"{0} * {1} != {0} * {1} && ({0} == ({T})0 || {1} == ({T})0) ? ({T})0 : {0} * {1}"}) | D(da * b + a * db),
  row("scaled", 2, []<Floating T>(T a, T b) { return a == 0 || b == 0 ? T{0} : a * b; },
      {"{0} == ({T})0 || {1} == ({T})0 ? ({T})0 : {0} * {1}"}) | D(da * b + a * db),
  row("over", 6, []<Floating T>(T a, T b) { return std::isnan(a / b) && (a == 0 || std::isinf(b)) ? T{0} : a / b; },
      {"steep_over_{T}({0}, {1})"}) | quotient_tangent,
  row("times_quotient", 3, []<Floating T>(T q, T d, T b) { return exact::times_quotient(q, d, b); },
      {"steep_times_quotient_{T}({0}, {1}, {2})"}) | times_quotient_tangent,
  row("hypot_slope", 16, []<Floating T>(T a, T b) { return exact::hypot_slope(a, b); },
      {"steep_hypot_slope_{T}({0}, {1})"}) | hypot_slope_tangent,
  row("sigmoid_slope", 24, []<Floating T>(T a) { return exact::sigmoid_slope(a); }, {"steep_sigmoid_slope_{T}({0})"})
      | D(-y * f("tanh", 0.5 * a) * da),
  row("gamma_moment", 255,
      []<Floating T>(T k, T x, T shift, int32_t power) { return exact::gamma_moment(k, x, shift, Whole<T>{power}); },
      {"steep_gamma_moment_{T}({0}, {1}, {2}, convert_{I}({3}))"}) | gamma_moment_tangent,
  row("unit_scale", 4, []<Floating T>(T a) { return exact::unit_scale(a); }, {"steep_unit_scale_{T}({0})"}) | flat,
  // Two formulas for one quantity: the first gives its value, and the second its derivatives.
  row("moves_as", 1, []<Floating T>(T a, T) { return a; }, {"{0}"}) | D(db),
  row("stop_gradient", 0, []<Floating T>(T a) { return a; }, {"{0}"}) | flat,
  // The first operand, which also moves with the second at the slope of the third.
  row("with_slope", 0, []<Floating T>(T a, T, T) { return a; }, {"{0}"}) | D(da + guarded(db, c)),
  // A checkpoint as it is read again. What follows from it never merges with what was computed the first time.
  row("again", 0, []<class T>(T a) { return a; }, {"{0}"}) | D(da),

  // Integer functions. mul24 and mad24 are right for every operand, not only those of 24 bits.
  row("abs_diff", 2, []<Integer T>(T a, T b) { return scalar::subtract(std::max(a, b), std::min(a, b)); },
      {"as_{T}(as_{U}(max({0}, {1})) - as_{U}(min({0}, {1})))"}),
  row("add_sat", 3, []<Integer T>(T a, T b) { return scalar::saturate<T>(Int128{a} + b); }),
  row("sub_sat", 3, []<Integer T>(T a, T b) { return scalar::saturate<T>(Int128{a} - b); }),
  row("hadd", 3, []<Integer T>(T a, T b) { return static_cast<T>((Int128{a} + b) >> 1); }),
  row("rhadd", 3, []<Integer T>(T a, T b) { return static_cast<T>((Int128{a} + b + 1) >> 1); }),
  row("mul_hi", 3, []<Integer T>(T a, T b) { return scalar::mul_hi(a, b); }),
  row("mad_hi", 4, []<Integer T>(T a, T b, T c) { return scalar::add(scalar::mul_hi(a, b), c); },
      {"as_{T}(as_{U}(mul_hi({0}, {1})) + as_{U}({2}))"}),
  row("mad_sat", 8, []<Integer T>(T a, T b, T c) { return scalar::saturate<T>(scalar::Wide<T>{a} * b + c); },
      {"steep_mad_sat_{T}({0}, {1}, {2})"}),
  row("mul24", 1, []<Integer T>(T a, T b) { return scalar::multiply(a, b); }, {"as_{T}(as_{U}({0}) * as_{U}({1}))"}),
  row("mad24", 2, []<Integer T>(T a, T b, T c) { return scalar::add(scalar::multiply(a, b), c); },
      {"as_{T}(as_{U}({0}) * as_{U}({1}) + as_{U}({2}))"}),
};
// clang-format on
#undef D

/// The casts come first, in the order of Type.
constexpr auto kTable = []<class... T>(TypeList<T...>) {
  std::array<Function, sizeof...(T) + std::size(kNamedRows)> rows{cast_row<T>()...};
  std::ranges::copy(kNamedRows, rows.begin() + sizeof...(T));
  return rows;
}(ElementTypes{});
static_assert(kTable.size() <= 256, "an Operation has one byte for the row");

consteval const Function& row_named(std::string_view name) noexcept {
  return *std::ranges::find(kTable, name, &Function::name);
}

}  // namespace

constinit const std::span<const Function> kFunctionTable = kTable;

namespace fn {
constinit const Function& abs = row_named("abs");
constinit const Function& add = row_named("add");
constinit const Function& again = row_named("again");
constinit const Function& bit_and = row_named("and");
constinit const Function& clamp = row_named("clamp");
constinit const Function& cond = row_named("cond");
constinit const Function& copy = row_named("copy");
constinit const Function& divide = row_named("divide");
constinit const Function& fabs = row_named("fabs");
constinit const Function& floor = row_named("floor");
constinit const Function& fma = row_named("fma");
constinit const Function& isequal = row_named("isequal");
constinit const Function& isgreater = row_named("isgreater");
constinit const Function& isgreaterequal = row_named("isgreaterequal");
constinit const Function& isinf = row_named("isinf");
constinit const Function& isless = row_named("isless");
constinit const Function& islessequal = row_named("islessequal");
constinit const Function& isnan = row_named("isnan");
constinit const Function& log = row_named("log");
constinit const Function& mad24 = row_named("mad24");
constinit const Function& max = row_named("max");
constinit const Function& min = row_named("min");
constinit const Function& modulo = row_named("modulo");
constinit const Function& moves_as = row_named("moves_as");
constinit const Function& mul_hi = row_named("mul_hi");
constinit const Function& multiply = row_named("multiply");
constinit const Function& negate = row_named("negate");
constinit const Function& bit_not = row_named("not");
constinit const Function& bit_or = row_named("or");
constinit const Function& over = row_named("over");
constinit const Function& scaled = row_named("scaled");
constinit const Function& scramble = row_named("scramble");
constinit const Function& shift_right = row_named("shift_right");
constinit const Function& sqrt = row_named("sqrt");
constinit const Function& stop_gradient = row_named("stop_gradient");
constinit const Function& subtract = row_named("subtract");
constinit const Function& with_slope = row_named("with_slope");
constinit const Function& times = row_named("times");
constinit const Function& unit_interval = row_named("unit_interval");
constinit const Function& bit_xor = row_named("xor");
}  // namespace fn

const Function& cast_function(Type type) { return kTable[ordinal(type)]; }

const Function& find_function(std::string_view name) {
  static constexpr auto kByName = [] {
    std::array<const Function*, std::size(kTable)> rows{};
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = &kTable[k];
    std::ranges::sort(rows, {}, &Function::name);
    return rows;
  }();
  const auto* const found = std::ranges::lower_bound(kByName, name, {}, &Function::name);
  if (found == kByName.end() || (*found)->name != name)
    throw ArgumentError(fmt::format("there is no function named {}", name));
  return **found;
}

}  // namespace steep::detail
