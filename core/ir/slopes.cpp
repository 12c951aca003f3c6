// Slopes that neither cancel nor overflow. tests/lib/language/slopes measures them.
#include "core/ir/slopes.hpp"

#include <array>
#include <numbers>

#include "core/support/float_mode.hpp"

namespace steep::detail::symbolic {
namespace {

using std::numbers::pi;

Symbol held(const Symbol& a) { return f("stop_gradient", a); }

/// A power of two that brings the larger of two magnitudes near 1.
Symbol common_scale(const Symbol& a, const Symbol& b) { return f("unit_scale", f("max", f("fabs", a), b)); }

/// `difference` is that of a rounded square and 1. Below 1/8, the rounding costs it more than 4 ULP.
Symbol unless_cancelled(const Symbol& difference, const Symbol& fused) {
  return select(f("isless", difference, 0.125), fused, difference);
}

Symbol times_quotient(const Symbol& q, const Symbol& d, const Symbol& b) {
  return q.is_zero() || d.is_zero() ? 0 : f("times_quotient", q, d, b);
}

/// Digamma has the asymptotic form log(x) - 1 / 2x - p(1 / x^2). These are p's coefficients, down to that of degree 1.
constexpr std::array kDigammaSeries{-691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12};
/// Steps of the recurrence, after which that form is accurate.
constexpr int kDigammaSteps = 10;

Symbol digamma_series(const Symbol& x) {
  const Symbol square = 1 / (x * x);
  Symbol series = 0;
  for (const double term : kDigammaSeries) series = (series + term) * square;
  return series;
}

/// For x from 1/2 on. `total` is added to it.
Symbol digamma_by_series(Symbol x, Symbol total) {
  for (int step = 0; step < kDigammaSteps; ++step, x = x + 1) total = total - 1 / x;
  const Symbol series = digamma_series(x);
  return total + f("log", x) - 0.5 / x - series;
}

/// The same sum, less its value at the positive root, term by term. The distance from the root is then a factor of
/// each.
Symbol digamma_from_root(Symbol x) {
  const DefaultFloatMode mode;
  // The first two words are exact in f32.
  constexpr std::array kRoot{0x1.762d86p+0, 0x1.ab5f2p-27, -0x1.23cac6ef343ebp-53};
  const Symbol distance = x - kRoot[0] - kRoot[1] - kRoot[2];
  double root = kRoot[0] + kRoot[1] + kRoot[2];
  Symbol secant = 0;
  for (int step = 0; step < kDigammaSteps; ++step, x = x + 1, ++root) secant = secant + 1 / x * (1 / root);

  // Horner's rule at the root gives the coefficients of p's divided difference.
  const Symbol square = 1 / (x * x);
  const double root_square = 1 / (root * root);
  double coefficient = 0;
  Symbol divided = 0;
  for (const double term : kDigammaSeries) {
    coefficient = coefficient * root_square + term;
    divided = divided.is_zero() ? Symbol(coefficient) : divided * square + coefficient;
  }
  secant = secant + (0.5 / root / x + divided * square * (x + root) * root_square);
  return distance * secant + f("log1p", distance / root);
}

/// log(x) - digamma(k), for k from kDigammaSteps on. It keeps its digits where x is close to k, or denormal.
Symbol log_less_digamma(const Symbol& x, const Symbol& k) {
  constexpr double kLift = 0x1p64;
  const Symbol is_tiny = f("isless", x, 1 / kLift);
  const Symbol far = f("log", select(is_tiny, x * kLift, x) / k) - select(is_tiny, 64 * std::numbers::ln2, 0);
  return select(f("isless", x, 0.5 * k), far, f("log1p", (x - k) / k)) + (0.5 / k + digamma_series(k));
}

}  // namespace

Symbol one_minus_square(const Symbol& a) { return unless_cancelled(1 - a * a, f("fma", -a, a, 1)); }

Symbol exp_of_product(const Symbol& a, const Symbol& b) {
  // Below this, the product's rounding costs at most 4 ULP.
  constexpr double kFar = 8;
  const Symbol product = a * b, plain = f("exp", product), lost = f("fma", a, b, -product);
  return select(f("isless", f("fabs", product), kFar), plain, f("scaled", plain, held(1 + lost)));
}

Symbol digamma(const Symbol& a) {
  // Unlike 1 / tanpi, this cotangent has a derivative at its zeros.
  const Symbol reflected = f("isless", a, 0.5), x = select(reflected, 1 - a, a);
  const Symbol plain = digamma_by_series(x, select(reflected, -pi * f("cospi", a) / f("sinpi", a), 0));
  // Here the result is below 1 or so, and the terms of the series cancel. Those of its derivative do not.
  const Symbol is_near_root = f("isgreater", a, 0.75) && f("isless", a, 3.5);
  return f("moves_as", select(is_near_root, digamma_from_root(x), plain), plain);
}

Symbol acosh_slope(const Symbol& a) {
  const Symbol scale = common_scale(a, 1), x = a * scale, one = scale * scale;
  return f("rsqrt", unless_cancelled(x * x - one, f("fma", x, x, -one))) * scale;
}

Symbol cbrt_slope(const Symbol& y) {
  // At 0 the square is stationary, which would hide that the second derivative is infinite.
  return select(f("isequal", y, 0), 1 / y / y, 1 / (3 * y * y));
}

/// The slope is -(dF/dk) / density, for the distribution function F. With t = x e^u in the integral that defines F,
/// that is x h, where h = gamma_moment(k, x, s, 1) and s = log(x) - digamma(k).
///
/// For a small k and a small x, that integral is long, and cancels. There h comes down from a larger k, by the
/// recurrence h(k) = (x h(k + 1) - s(k + 1)) / k. Digamma needs the same steps.
Symbol gamma_draw_slope(const Symbol& a, const Symbol& y) {
  const Symbol &k = a, &x = y;
  const Symbol is_small = f("isless", k, kDigammaSteps), top = select(is_small, k + kDigammaSteps, k);
  const Symbol recurs = is_small && f("islessequal", x, f("max", k, 1));
  std::array<Symbol, kDigammaSteps + 1> s;
  s.back() = log_less_digamma(x, top);
  for (std::size_t step = kDigammaSteps; step-- > 0;) s[step] = s[step + 1] + 1 / (k + static_cast<double>(step));

  const Symbol own_s = select(is_small, s.front(), s.back());
  const Symbol integral = f("gamma_moment", select(recurs, top, k), x, select(recurs, s.back(), own_s), 1);
  Symbol h = integral;
  for (std::size_t step = kDigammaSteps; step-- > 0;) h = (x * h - s[step + 1]) / (k + static_cast<double>(step));
  // A draw that has underflowed stays at 0.
  return select(f("isequal", x, 0), 0, x * select(recurs, h, integral));
}

/// In a tail the density magnifies the error of y, by y^2. The probability beyond y does so too, which cancels that.
Symbol normal_icdf_slope(const Symbol& a, const Symbol& y) {
  constexpr double kTail = 1.0 / 16;
  const Symbol tail = f("min", a, 1 - a), is_in_tail = f("isless", tail, kTail) && f("isgreater", tail, 0);
  const Symbol growth = exp_of_product(0.5 * y, y), correction = held(f("normal_cdf", -f("fabs", y)) / tail);
  return std::numbers::sqrt2 / std::numbers::inv_sqrtpi *
         select(is_in_tail, growth * correction, f("exp", 0.5 * y * y));
}

Symbol rootn_slope(const Symbol& a, const Symbol& n, const Symbol& y) {
  const Symbol is_at_end = f("isequal", a, 0) || f("isinf", a), magnitude = a * f("copysign", 1, a);
  return select(is_at_end, f("pow", magnitude, 1 / n - 1) / n, y / n / a);
}

/// 1 - |y| is exp(-2 |a|) (1 + |y|).
Symbol tanh_slope(const Symbol& a, const Symbol& y) {
  const Symbol size = f("fabs", y), sum = 1 + size;
  return select(f("isless", size, 0.75), 1 - y * y, f("exp", -2 * f("fabs", a)) * (sum * sum));
}

Symbol atan_tangent(const Symbol& a, const Symbol& da) {
  const Symbol scale = common_scale(a, 1), x = a * scale;
  return da * scale / (scale * scale + x * x) * scale;
}

Symbol atan2_tangent(const Dual& at, double per_radian) {
  const Symbol scale = common_scale(at.a, f("fabs", at.b)), a = at.a * scale, b = at.b * scale;
  return guarded(b * at.da - a * at.db, per_radian / (a * a + b * b)) * scale;
}

/// The real part of (dz - q dw) / w, for q = z / w.
Symbol complex_quotient_tangent(const Dual& dual) {
  const auto& [a, b, c, d, real, da, db, dc, dd] = dual;
  const auto over_w = [&](const Symbol& x, const Symbol& y) { return f("complex_quotient", x, y, dual.c, dual.d); };
  const Symbol imaginary = over_w(b, -a);
  return (da - (real * dc - imaginary * dd)) * over_w(1, 0) + (db - (real * dd + imaginary * dc)) * over_w(0, 1);
}

/// Each partial derivative is made of the neighbouring moments. That by x follows from integrating by parts.
Symbol gamma_moment_tangent(const Dual& at) {
  const auto& [k, x, shift, power, moment, dk, dx, dshift, dpower] = at;
  const Symbol higher = f("gamma_moment", k, x, shift, power + 1);
  const Symbol by_shift = power * f("gamma_moment", k, x, shift, power - 1);
  const Symbol by_log_x = (x - k) * moment - f("pow", shift, power) - by_shift;
  return dk * (higher - shift * moment) + dx / x * by_log_x + dshift * by_shift;
}

/// The quotient rule would give 1 - cosine^2 for sine^2.
Symbol hypot_slope_tangent(const Dual& at) {
  const Symbol sine = f("hypot_slope", at.b, at.a);
  return (sine * at.da - at.y * at.db) * f("over", sine, f("hypot", at.a, at.b));
}

Symbol power_tangent(const Dual& at) {
  const auto& [a, b, c, d, y, da, db, dc, dd] = at;
  Symbol tangent = 0;
  if (!da.is_zero()) {
    // A rounded exponent would cost log(a) ULP, or the sign.
    const Symbol less = b - 1, is_rounded = f("isnotequal", less + 1, b) || f("isnotequal", b - less, 1);
    const Symbol lower = select(is_rounded && f("isnormal", y), y / a, f("pow", a, less));
    tangent = guarded(da, f("scaled", b, lower));
  }
  return db.is_zero() ? tangent : tangent + guarded(db, f("scaled", y, f("log", a)));
}

Symbol quotient_tangent(const Dual& at) { return (at.da - times_quotient(at.y, at.db, at.b)) / at.b; }

Symbol remainder_tangent(const Dual& at) {
  // A quotient that was rounded up can make this overflow.
  const Symbol multiple = at.a - at.y;
  return at.da - f("rint", select(f("isinf", multiple), at.a / at.b - at.y / at.b, multiple / at.b)) * at.db;
}

/// Near the upper edge 1 - t cancels, so there the edges change places.
Symbol smoothstep_tangent(const Dual& at) {
  const Symbol is_high = f("isgreater", (at.c - at.a) / (at.b - at.a), 0.75);
  const Symbol from = select(is_high, at.b, at.a), width = select(is_high, at.a, at.b) - from;
  const Symbol from_moves = select(is_high, at.db, at.da), widens = select(is_high, at.da, at.db) - from_moves;
  const Symbol t = f("clamp", (at.c - from) / width, 0, 1);
  return 6 * t * (1 - t) * (at.dc - from_moves - t * widens) / select(is_high, -width, width);
}

Symbol times_quotient_tangent(const Dual& at) {
  return times_quotient(at.da, at.b, at.c) + times_quotient(at.a, at.db, at.c);
}

}  // namespace steep::detail::symbolic
