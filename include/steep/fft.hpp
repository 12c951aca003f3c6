// Discrete Fourier transforms of any length, with NumPy's signs and scaling. Every engine gives the same bits.
//
//     const Arrayf32 smooth = irfft(rfft(traces) * response, traces.shape().width);
#pragma once

#include <initializer_list>
#include <steep/complex.hpp>

namespace steep {

namespace detail {
using AxisList = std::initializer_list<Axis>;
Complex fft(const Complex&, AxisList);
Complex ifft(const Complex&, AxisList);
Complex rfft(const Value&, AxisList);
Value irfft(const Complex&, std::size_t length, AxisList);

/// Integers are transformed in f64.
template <class T>
using Spectrum = ComplexArray<PartType<Array<T>>>;
}  // namespace detail

/// `out[k] = sum over j of a[j] * exp(-2 pi i j k / n)`, along each of the axes. The array may be real too.
template <class T>
detail::Spectrum<T> fft(const Array<T>& a, std::initializer_list<Axis> axes) {
  return detail::Spectrum<T>(detail::fft(detail::Spectrum<T>(a).handle(), axes));
}
template <class T>
detail::Spectrum<T> fft(const Array<T>& a, Axis axis = Axis::X) {
  return fft(a, {axis});
}

/// The inverse of fft: its exponents have the other sign, and it divides by n.
template <class T>
detail::Spectrum<T> ifft(const Array<T>& a, std::initializer_list<Axis> axes) {
  return detail::Spectrum<T>(detail::ifft(detail::Spectrum<T>(a).handle(), axes));
}
template <class T>
detail::Spectrum<T> ifft(const Array<T>& a, Axis axis = Axis::X) {
  return ifft(a, {axis});
}

/// The transform of a real array. Along the first of the axes, it keeps only the n / 2 + 1 lowest frequencies, since
/// the others are their conjugates.
template <class T>
detail::Spectrum<T> rfft(const Array<T>& a, std::initializer_list<Axis> axes) {
  static_assert(!detail::kIsComplex<T>, "rfft takes a real array: use fft, or real(z)");
  return detail::Spectrum<T>(detail::rfft(Averaged<T>(a).handle(), axes));
}
template <class T>
detail::Spectrum<T> rfft(const Array<T>& a, Axis axis = Axis::X) {
  return rfft(a, {axis});
}

/// The inverse of rfft, with `length` positions along the first of the axes, where `z` has `length / 2 + 1`.
/// It ignores the imaginary parts that a real array's transform cannot have.
template <class T>
Array<detail::PartType<Array<T>>> irfft(const Array<T>& z, Extent length, std::initializer_list<Axis> axes) {
  return Array<detail::PartType<Array<T>>>(detail::irfft(detail::Spectrum<T>(z).handle(), length.value, axes));
}
template <class T>
Array<detail::PartType<Array<T>>> irfft(const Array<T>& z, Extent length, Axis axis = Axis::X) {
  return irfft(z, length, {axis});
}

}  // namespace steep
