// Reductions, scans and products of complex arrays. Complex numbers have no order, and so no minimum and no sort.
#pragma once

#include <initializer_list>
#include <steep/complex/arithmetic.hpp>
#include <steep/linear_algebra.hpp>
#include <steep/numeric.hpp>
#include <steep/reduce.hpp>
#include <steep/sparse.hpp>

namespace steep {

namespace detail {

Complex product(const Complex&, std::initializer_list<Axis>);
Complex cumprod(const Complex&, Axis);

/// `f` is a product of real arrays. It is called four times if both operands are complex, and otherwise twice.
template <class A, class B, class F>
ComplexArray<PartType<A, B>> bilinear(const A& a, const B& b, F f) {
  using Part = Array<PartType<A, B>>;
  if constexpr (!AnyComplexArray<A>) {
    return make_complex(f(Part(a), Part(real(b))), f(Part(a), Part(imag(b))));
  } else if constexpr (!AnyComplexArray<B>) {
    return make_complex(f(Part(real(a)), Part(b)), f(Part(imag(a)), Part(b)));
  } else {
    const auto by_real = bilinear(real(a), b, f), by_imaginary = bilinear(imag(a), b, f);
    return make_complex(real(by_real) - imag(by_imaginary), imag(by_real) + real(by_imaginary));
  }
}

template <class A, class B>
concept ComplexFactors = AnyArray<A> && AnyArray<B> && ComplexOperands<A, B>;

}  // namespace detail

// `result` is computed from `z` over `axes`. Without an axis, those are the axes of a batch item.
// NOLINTBEGIN(bugprone-macro-parentheses): an argument names a type.
#define STEEP_COMPLEX_REDUCTION(name, Out, result)                       \
  template <class T>                                                     \
  Out name(const ComplexArray<T>& z, std::initializer_list<Axis> axes) { \
    return result;                                                       \
  }                                                                      \
  template <class T>                                                     \
  Out name(const ComplexArray<T>& z, Axis axis) {                        \
    return name(z, std::initializer_list<Axis>{axis});                   \
  }                                                                      \
  template <class T>                                                     \
  Out name(const ComplexArray<T>& z) {                                   \
    return name(z, {Axis::X, Axis::Y, Axis::Z});                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
STEEP_COMPLEX_REDUCTION(sum, ComplexArray<T>, make_complex(sum(real(z), axes), sum(imag(z), axes)))
STEEP_COMPLEX_REDUCTION(mean, ComplexArray<T>, make_complex(mean(real(z), axes), mean(imag(z), axes)))
STEEP_COMPLEX_REDUCTION(product, ComplexArray<T>, ComplexArray<T>(detail::product(z.handle(), axes)))
/// These three are real, and are taken of distances in the plane.
STEEP_COMPLEX_REDUCTION(variance, Array<T>, variance(real(z), axes) + variance(imag(z), axes))
STEEP_COMPLEX_REDUCTION(stddev, Array<T>, sqrt(variance(z, axes)))
STEEP_COMPLEX_REDUCTION(norm, Array<T>, hypot(norm(real(z), axes), norm(imag(z), axes)))
STEEP_COMPLEX_REDUCTION(any_of, Mask, any_of(z != 0, axes))
STEEP_COMPLEX_REDUCTION(all_of, Mask, all_of(z != 0, axes))
#undef STEEP_COMPLEX_REDUCTION

template <class T>
ComplexArray<T> cumsum(const ComplexArray<T>& z, Axis axis = Axis::X) {
  return make_complex(cumsum(real(z), axis), cumsum(imag(z), axis));
}
template <class T>
ComplexArray<T> cumprod(const ComplexArray<T>& z, Axis axis = Axis::X) {
  return ComplexArray<T>(detail::cumprod(z.handle(), axis));
}

// No product conjugates an operand. The inner product of two vectors is `dot_product(conj(a), b)`.

template <class A, class B>
  requires detail::ComplexOperands<A, B>
ComplexArray<detail::PartType<A, B>> dot_product(const A& a, const B& b) {
  return sum(a * b);
}
template <class A, class B>
  requires detail::ComplexFactors<A, B>
ComplexArray<detail::PartType<A, B>> matmul(const A& a, const B& b) {
  return detail::bilinear(a, b, [](const auto& left, const auto& right) { return matmul(left, right); });
}
template <class T>
ComplexArray<T> matmul(const SparseMatrix<T>& matrix, const ComplexArray<T>& z) {
  return make_complex(matmul(matrix, real(z)), matmul(matrix, imag(z)));
}
template <class A, class B>
  requires detail::ComplexFactors<A, B>
ComplexArray<detail::PartType<A, B>> outer(const A& a, const B& b) {
  return detail::bilinear(a, b, [](const auto& left, const auto& right) { return outer(left, right); });
}
template <class A, class B>
  requires detail::ComplexFactors<Array<A>, Array<B>>
auto convolve(const Array<A>& a, const Array<B>& taps, Edge edge = Edge::Zero) {
  return detail::bilinear(a, taps, [&](const auto& left, const auto& right) { return convolve(left, right, edge); });
}
template <class T>
ComplexArray<T> convolve(const ComplexArray<T>& z, const ComplexArray<T>& taps, Edge edge = Edge::Zero) {
  return detail::bilinear(z, taps, [&](const auto& left, const auto& right) { return convolve(left, right, edge); });
}

}  // namespace steep
