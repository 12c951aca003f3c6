// The elementary functions of a complex number, from real ones. Their formulas are mostly Kahan's, in "Branch cuts for
// complex elementary functions" (1987). Their special values are those of C's Annex G.
//
// Derivatives come from the formulas. So each is smooth on an axis too: it takes a magnitude as `x * side(x)`, whose
// derivative at 0 is not 0, and `except` puts in special values without touching a derivative.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <steep/complex/arithmetic.hpp>
#include <steep/error.hpp>

#include "core/support/float_mode.hpp"
#include "lib/language/complex/parts.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

template <class T>
struct ComplexFunctions {
  using R = Array<T>;
  using Z = ComplexArray<T>;
  using Limits = std::numeric_limits<T>;

  static constexpr T kInfinity = Limits::infinity(), kHalfPi = std::numbers::pi_v<T> / 2, kLn2 = std::numbers::ln2_v<T>;
  /// Beside a larger number, 1 is lost.
  static constexpr T kLarge = 1 / Limits::epsilon();
  /// A little more would make the real exp overflow.
  static constexpr T kLargestExponent = sizeof(T) == 4 ? 88 : 709;
  /// An even power of two that makes any denormal normal.
  static constexpr T kLift = sizeof(T) == 4 ? T(0x1p48) : T(0x1p108);

  /// 1 or -1, by the sign of a zero too. It is 1 for a NaN, whose sign differs between engines.
  static R side(const R& x) { return cond(signbit(x) && !isnan(x), R(-1), R(1)); }
  static R moving_as(const R& value, const R& formula) {
    return R(exactly(fn::moves_as, value.handle(), formula.handle()));
  }
  static R except(const R& formula, const Mask& where, const R& special) {
    return moving_as(cond(where, special, formula), formula);
  }
  /// A power of two by which neither part is denormal, nor the magnitude near overflow.
  static R safe_scale(const R& x, const R& y) {
    const R larger = max(fabs(x), fabs(y));
    return cond(larger > Limits::max() / 4, R(0.25), cond(larger < Limits::min() * kLarge, R(kLift), R(1)));
  }

  static Z exp(const R& x, const R& y) {
    // exp(x) may overflow where its product with a cosine does not. It is then applied in two halves.
    const Mask is_big = x > kLargestExponent;
    const R first = steep::exp(cond(is_big, x / 2, x)), second = cond(is_big, first, 1);
    const Mask has_no_angle = isinf(x) && !isfinite(y);
    return make_complex(except(steep::cos(y) * first * second, has_no_angle, first),
                        except(steep::sin(y) * first * second, y == 0 || (has_no_angle && x < 0), cond(y == 0, y, 0)));
  }

  static R log_of_magnitude(const R& x, const R& y) {
    const R scale = safe_scale(x, y), scaled = hypot(x * scale, y * scale);
    const R far = steep::log(scaled) - cond(scale == 1, 0, cond(scale < 1, R(-2 * kLn2), R(std::log(kLift))));
    // Near the unit circle, x^2 + y^2 - 1 is taken without the rounding of its squares.
    const R a = max(fabs(x), fabs(y)), b = min(fabs(x), fabs(y)), aa = a * a, bb = b * b;
    const R excess = cond(aa < 0.75, (aa - 0.5) + (bb - 0.5), (aa - 1) + bb) + fma(a, a, -aa) + fma(b, b, -bb);
    return except(far, a > 0.5 && a < 2, log1p(excess) / 2);
  }
  static Z log(const R& x, const R& y) { return make_complex(log_of_magnitude(x, y), atan2(y, x)); }
  static Z log10(const R& x, const R& y) { return log(x, y) * std::numbers::log10e; }

  static Z sqrt(const R& x, const R& y) {
    const Mask is_left = x < 0;
    const R scale = safe_scale(x, y), across = cond(is_left, -x, x) * scale;
    const R larger = steep::sqrt((across + hypot(across, y * scale)) / 2) / steep::sqrt(scale);
    const R smaller = y / (2 * larger);
    const Mask is_special = isinf(y) || (x == 0 && y == 0);
    return make_complex(except(cond(is_left, smaller * side(y), larger), is_special, fabs(y)),
                        except(cond(is_left, larger * side(y), smaller), is_special, y));
  }

  /// cosh(x) and sinh(x) are the first two times the third, which is 1 unless they might overflow.
  struct Hyperbolic {
    explicit Hyperbolic(const R& x)
        : is_big(fabs(x) > kLargestExponent),
          rest(steep::exp(cond(is_big, fabs(x) / 2, 0))),
          cosh(cond(is_big, rest / 2, steep::cosh(x))),
          sinh(cond(is_big, rest / 2 * side(x), steep::sinh(x))) {}
    Mask is_big;
    R rest, cosh, sinh;
  };

  static Z sinh(const R& x, const R& y) {
    const Hyperbolic h(x);
    return make_complex(except(steep::cos(y) * h.sinh * h.rest, (x == 0 || isinf(x)) && !isfinite(y), x),
                        except(steep::sin(y) * h.cosh * h.rest, y == 0, y));
  }

  static Z cosh(const R& x, const R& y) {
    const Hyperbolic h(x);
    const Mask has_no_angle = !isfinite(y);
    return make_complex(
        except(steep::cos(y) * h.cosh * h.rest, isinf(x) && has_no_angle, kInfinity),
        except(steep::sin(y) * h.sinh * h.rest, y == 0 || (x == 0 && has_no_angle), cond(y == 0, y * side(x), 0)));
  }

  static Z tanh(const R& x, const R& y) {
    const R t = steep::tan(y), secant2 = 1 + t * t, s = steep::sinh(x), below = 1 + secant2 * s * s;
    // Far from the imaginary axis, it is +-1 plus a term in exp(-2 |x|).
    const Mask is_far = fabs(x) > std::log(kLarge) * 0.6;
    const R small = 2 * steep::exp(-2 * fabs(x)) / secant2;
    const R re = cond(is_far, side(x) * (1 - small * (1 - t * t)), secant2 * steep::cosh(x) * s / below);
    const R im = cond(is_far, 2 * t * small, t / below);
    const Mask has_no_angle = !isfinite(y);
    return make_complex(except(re, (x == 0 || isinf(x)) && has_no_angle, cond(x == 0, x, side(x))),
                        except(im, y == 0 || (isinf(x) && has_no_angle), 0 * side(y)));
  }

  /// What asin and acos share: sqrt(1 - z), sqrt(1 + z), and the imaginary part of asin.
  struct Roots {
    Roots(const R& x, const R& y)
        : minus(sqrt(1 - x, -y)),
          plus(sqrt(1 + x, y)),
          is_large(fabs(x) > kLarge || fabs(y) > kLarge),
          height(cond(is_large, side(y) * (steep::log(hypot(x / 2, y / 2)) + 2 * kLn2),
                      steep::asinh(real(minus) * imag(plus) - imag(minus) * real(plus)))) {}
    Z minus, plus;
    Mask is_large;
    R height;
  };

  static Z asin(const R& x, const R& y) {
    const Roots r(x, y);
    const R run = cond(r.is_large, y * side(y), real(r.minus) * real(r.plus) - imag(r.minus) * imag(r.plus));
    return make_complex(except(atan2(x, run), x == 0, x), r.height);
  }

  static Z acos(const R& x, const R& y) {
    const Roots r(x, y);
    const R angle = atan2(cond(r.is_large, y * side(y), real(r.minus)), cond(r.is_large, x, real(r.plus)));
    return make_complex(except(cond(r.is_large, angle, 2 * angle), x == 0, kHalfPi), -r.height);
  }

  static Z acosh(const R& x, const R& y) {
    const Z angle = acos(x, y);
    return make_complex(-imag(angle), real(angle)) * side(y);
  }

  static Z atanh(const R& x, const R& y) {
    const R a = x * side(x), gap = 1 - a, to_pole = hypot(gap, y);
    const R near_pole = (steep::log(hypot(1 + a, y)) - steep::log(to_pole)) / 2;
    const R re = cond(to_pole < 0.5, near_pole, log1p(4 * a / (gap * gap + y * y)) / 4);
    const R im = atan2(2 * y, gap * (1 + a) - y * y) / 2;
    // Far from the poles, it is 1 / z plus a quarter turn.
    const Mask is_large = a > kLarge || fabs(y) > kLarge;
    const Z inverse = 1 / make_complex(a, y);
    return make_complex(except(cond(is_large, real(inverse), re), x == 0, 0) * side(x),
                        cond(is_large && !isnan(y), kHalfPi * side(y) + imag(inverse), im));
  }

  /// -i f(i z).
  template <Z (*F)(const R&, const R&)>
  static Z turned(const R& x, const R& y) {
    const Z w = F(-y, x);
    return make_complex(imag(w), -real(w));
  }
  static Z cos(const R& x, const R& y) { return cosh(-y, x); }

  static Complex apply(std::string_view name, const Complex& z) {
    static constexpr std::pair<std::string_view, Z (*)(const R&, const R&)> kByName[] = {
        {"exp", exp},          {"log", log},     {"log10", log10},        {"sqrt", sqrt},
        {"sin", turned<sinh>}, {"cos", cos},     {"tan", turned<tanh>},   {"asin", asin},
        {"acos", acos},        {"sinh", sinh},   {"atan", turned<atanh>}, {"cosh", cosh},
        {"tanh", tanh},        {"acosh", acosh}, {"asinh", turned<asin>}, {"atanh", atanh}};
    for (const auto& [known, function] : kByName) {
      if (known == name) return function(R(z.re), R(z.im)).handle();
    }
    throw ArgumentError(fmt::format("there is no complex function named {}", name));
  }
};

/// More factors than this lose about as much to rounding as a logarithm does.
constexpr double kMostFactors = 100;

/// The exponent, if it is a host number that is whole and small.
std::optional<int> small_whole_number(const ComplexOperand& exponent) {
  if (exponent.im || exponent.re.array != nullptr) return {};
  const double number = from_bits<double>(convert_number("pow", exponent.re.number, Type::F64).bits);
  return std::fabs(number) <= kMostFactors && std::trunc(number) == number ? std::optional(static_cast<int>(number))
                                                                           : std::nullopt;
}

Complex whole_power(const Complex& z, int exponent) {
  const Type part = z.re.type();
  if (exponent < 0) return divide(part, 1, whole_power(z, -exponent));
  if (exponent == 0) return convert(with_faults_of(full(part, z.shape(), 1), z.re, z.im), ComplexType{part});
  if (exponent == 1) return z;
  const Complex even = whole_power(multiply(part, z, z), exponent / 2);
  return exponent % 2 == 0 ? even : multiply(part, even, z);
}

}  // namespace

Complex apply_complex(std::string_view function, const Complex& z) {
  const DefaultFloatMode mode;
  return z.re.type() == Type::F32 ? ComplexFunctions<float>::apply(function, z)
                                  : ComplexFunctions<double>::apply(function, z);
}

Complex power(Type part, const ComplexOperand& base, const ComplexOperand& exponent) {
  const Complex z = make_complex(part, base.re, base.im.value_or(Operand(0)));
  if (exponent.re.array != nullptr) broadcast("pow", z.shape(), exponent.re.array->shape());
  if (const std::optional<int> whole = small_whole_number(exponent)) return whole_power(z, *whole);
  const Complex general = apply_complex("exp", multiply(part, exponent, apply_complex("log", z)));
  // Anything to the power 0 is 1, even where its logarithm is not finite.
  const Complex special = choose(part, are_equal(part, exponent, 0), 1, general);
  return {exactly(fn::moves_as, special.re, general.re), exactly(fn::moves_as, special.im, general.im)};
}

}  // namespace steep::detail
