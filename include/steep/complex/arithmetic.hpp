// Operators and functions of complex arrays, element by element. Branch cuts and special values follow C's Annex G.
#pragma once

#include <optional>
#include <steep/complex/array.hpp>
#include <steep/elementwise.hpp>
#include <string_view>

namespace steep {

namespace detail {

template <class T>
struct RealStandIn<std::complex<T>> {
  using type = T;
};
template <AnyComplexArray A>
struct RealStandIn<A> {
  using type = Array<typename A::value_type::value_type>;
};

/// Arrays and host numbers, with one array and one complex operand at least.
template <class... A>
concept ComplexOperands = Operands<AsReal<A>...> && ((AnyComplexArray<A> || kIsComplex<A>) || ...);
template <class... A>
using PartType = Real<AsReal<A>...>;

/// A real operand has no imaginary part, rather than one of 0. So `2 * z` keeps the infinities and zeros of `z`.
struct ComplexOperand {
  ComplexOperand(const Complex& z) : re(z.re), im(z.im) {}
  template <class A>
    requires ArrayOrNumber<AsReal<A>>
  ComplexOperand(const A& a) : re(0) {
    if constexpr (AnyComplexArray<A>) {
      re = a.handle().re;
      im = a.handle().im;
    } else if constexpr (kIsComplex<A>) {
      re = a.real();
      im = a.imag();
    } else {
      re = operand(a);
    }
  }

  Operand re;
  std::optional<Operand> im;
};

Complex add(Type part, const ComplexOperand&, const ComplexOperand&);
Complex subtract(Type part, const ComplexOperand&, const ComplexOperand&);
Complex multiply(Type part, const ComplexOperand&, const ComplexOperand&);
Complex divide(Type part, const ComplexOperand&, const ComplexOperand&);
Complex power(Type part, const ComplexOperand&, const ComplexOperand&);
Complex choose(Type part, const Value& test, const ComplexOperand& yes, const ComplexOperand& no);
Value are_equal(Type part, const ComplexOperand&, const ComplexOperand&);
/// Takes the name of one of the functions below, such as "exp".
Complex apply_complex(std::string_view function, const Complex&);

template <class A, class B>
  requires ComplexOperands<A, B>
struct Operators<A, B> {
  using T = PartType<A, B>;
  using Result = ComplexArray<T>;

  static Result add(const A& a, const B& b) { return Result(detail::add(type_of<T>, a, b)); }
  static Result subtract(const A& a, const B& b) { return Result(detail::subtract(type_of<T>, a, b)); }
  static Result multiply(const A& a, const B& b) { return Result(detail::multiply(type_of<T>, a, b)); }
  /// It overflows or underflows only if the quotient does.
  static Result divide(const A& a, const B& b) { return Result(detail::divide(type_of<T>, a, b)); }
};

}  // namespace detail

/// `exp(b * log(a))`, but repeated products if `b` is a small whole number on the host.
template <class A, class B>
  requires detail::ComplexOperands<A, B>
ComplexArray<detail::PartType<A, B>> pow(const A& a, const B& b) {
  using T = detail::PartType<A, B>;
  return ComplexArray<T>(detail::power(detail::type_of<T>, a, b));
}

template <class A, class B>
  requires detail::ComplexOperands<A, B>
Mask operator==(const A& a, const B& b) {
  return Mask(detail::are_equal(detail::type_of<detail::PartType<A, B>>, a, b));
}
template <class A, class B>
  requires detail::ComplexOperands<A, B>
Mask operator!=(const A& a, const B& b) {
  return !(a == b);
}

template <class P, class A, class B>
  requires detail::ComplexOperands<Mask, A, B>
ComplexArray<detail::PartType<A, B>> cond(const Array<P>& test, const A& yes, const B& no) {
  using T = detail::PartType<A, B>;
  return ComplexArray<T>(detail::choose(detail::type_of<T>, test.handle(), yes, no));
}

template <class T>
ComplexArray<T> operator+(const ComplexArray<T>& z) {
  return z;
}
template <class T>
ComplexArray<T> operator-(const ComplexArray<T>& z) {
  return make_complex(-real(z), -imag(z));
}
template <class T>
ComplexArray<T> conj(const ComplexArray<T>& z) {
  return make_complex(real(z), -imag(z));
}
template <std::floating_point T>
Array<T> conj(const Array<T>& x) {
  return x;
}

/// It overflows only if the result does.
template <class T>
Array<T> abs(const ComplexArray<T>& z) {
  return hypot(real(z), imag(z));
}
/// From -pi to pi.
template <class T>
Array<T> arg(const ComplexArray<T>& z) {
  return atan2(imag(z), real(z));
}
template <class A, class B>
  requires Operands<A, B>
ComplexArray<detail::Real<A, B>> polar(const A& magnitude, const B& angle) {
  const Array<detail::Real<A, B>> radians = angle;
  return magnitude * make_complex(cos(radians), sin(radians));
}

/// An infinity in either part makes a number infinite, even beside a NaN.
template <class T>
Mask isinf(const ComplexArray<T>& z) {
  return isinf(real(z)) || isinf(imag(z));
}
template <class T>
Mask isnan(const ComplexArray<T>& z) {
  return isnan(real(z)) || isnan(imag(z));
}
template <class T>
Mask isfinite(const ComplexArray<T>& z) {
  return isfinite(real(z)) && isfinite(imag(z));
}

#define STEEP_COMPLEX1(name)                                          \
  template <class T>                                                  \
  ComplexArray<T> name(const ComplexArray<T>& z) {                    \
    return ComplexArray<T>(detail::apply_complex(#name, z.handle())); \
  }
STEEP_COMPLEX1(exp)
STEEP_COMPLEX1(log)
STEEP_COMPLEX1(log10)
STEEP_COMPLEX1(sqrt)
STEEP_COMPLEX1(sin)
STEEP_COMPLEX1(cos)
STEEP_COMPLEX1(tan)
STEEP_COMPLEX1(asin)
STEEP_COMPLEX1(acos)
STEEP_COMPLEX1(atan)
STEEP_COMPLEX1(sinh)
STEEP_COMPLEX1(cosh)
STEEP_COMPLEX1(tanh)
STEEP_COMPLEX1(asinh)
STEEP_COMPLEX1(acosh)
STEEP_COMPLEX1(atanh)
#undef STEEP_COMPLEX1

}  // namespace steep
