// The complex element types, and the way between a complex array and its parts.
#pragma once

#include <complex>
#include <concepts>
#include <steep/array.hpp>
#include <steep/promotion.hpp>

namespace steep {

namespace detail {

template <OneOf<float, double> T>
inline constexpr bool kIsComplex<std::complex<T>> = true;
template <OneOf<float, double> T>
inline constexpr ComplexType type_of<std::complex<T>>{type_of<T>};

/// The parts broadcast, and are converted to `part`.
Complex make_complex(Type part, const Operand& re, const Operand& im);

}  // namespace detail

template <class T>
using ComplexArray = Array<std::complex<T>>;
using Arrayc64 = ComplexArray<float>;
using Arrayc128 = ComplexArray<double>;

/// Either part may be a host number.
template <class A, class B>
  requires Operands<A, B>
ComplexArray<detail::Real<A, B>> make_complex(const A& re, const B& im) {
  using T = detail::Real<A, B>;
  return ComplexArray<T>(detail::make_complex(detail::type_of<T>, detail::operand(re), detail::operand(im)));
}

/// These two copy nothing.
template <class T>
Array<T> real(const ComplexArray<T>& z) {
  return Array<T>(z.handle().re);
}
template <class T>
Array<T> imag(const ComplexArray<T>& z) {
  return Array<T>(z.handle().im);
}

// A real array is its own real part, so that one template can serve both kinds.
template <std::floating_point T>
Array<T> real(const Array<T>& x) {
  return x;
}
template <std::floating_point T>
Array<T> imag(const Array<T>& x) {
  return Array<T>::full(x.shape(), 0);
}

namespace detail {

/// For an operation that treats both parts alike, such as a view or a sum.
template <class F, class T, class... More>
ComplexArray<T> by_parts(F f, const ComplexArray<T>& z, const More&... more) {
  return ComplexArray<T>(Complex{f(real(z), real(more)...).handle(), f(imag(z), imag(more)...).handle()});
}

}  // namespace detail
}  // namespace steep
