// Everyday operations of numerical programs: padding, running extremes, searches, convolution and filtering.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <steep/array.hpp>
#include <steep/elementwise.hpp>
#include <steep/promotion.hpp>
#include <steep/reduce.hpp>

namespace steep {

namespace detail {
Value permute(const Value&, std::initializer_list<Axis> order);
Value pad(const Value&, Axis, std::size_t before, std::size_t after, Edge);
Value repeat(const Value&, Axis, std::size_t times);
Value cumprod(const Value&, Axis);
Value cummin(const Value&, Axis);
Value cummax(const Value&, Axis);
Value searchsorted(const Value& sorted, const Value& values);
Value interpolate(const Value& x, const Value& xs, const Value& ys);
Value convolve(const Value&, const Value& taps, Edge);
Value filter(const Value&, const Value& keep);
Value nonzero(const Value&);
Value unique(const Value&);
}  // namespace detail

/// The result's X is a's `order[0]`, its Y is `order[1]`, and so on. Axes that are not listed follow in their own
/// order.
template <class T>
Array<T> permute(const Array<T>& a, std::initializer_list<Axis> order) {
  return Array<T>(detail::permute(a.handle(), order));
}
/// Lengthens an axis at both ends, with what an index outside the array reads.
template <class T>
Array<T> pad(const Array<T>& a, Axis axis, Extent before, Extent after, Edge edge = Edge::Zero) {
  return Array<T>(detail::pad(a.handle(), axis, before.value, after.value, edge));
}
/// Each element `times` times in a row: 1 2 becomes 1 1 2 2.
template <class T>
Array<T> repeat(const Array<T>& a, Axis axis, Extent times) {
  return Array<T>(detail::repeat(a.handle(), axis, times.value));
}

/// Running products, each with its own element. Integers can wrap.
template <class T>
Summed<T> cumprod(const Array<T>& a, Axis axis = Axis::X) {
  return Summed<T>(detail::cumprod(Summed<T>(a).handle(), axis));
}
/// The least and the greatest element so far. NaN propagates.
template <class T>
Array<T> cummin(const Array<T>& a, Axis axis = Axis::X) {
  return Array<T>(detail::cummin(a.handle(), axis));
}
template <class T>
Array<T> cummax(const Array<T>& a, Axis axis = Axis::X) {
  return Array<T>(detail::cummax(a.handle(), axis));
}

/// For each value, the first position in a row of `sorted` whose element is not below it, or else the width.
/// NaN sorts last. The other axes of `sorted` broadcast against those of the values.
template <class T, detail::ArrayOrNumber V>
Arrayi64 searchsorted(const Array<T>& sorted, const V& values) {
  using Compared = Promoted<Array<T>, V>;
  return Arrayi64(detail::searchsorted(Compared(sorted).handle(), Compared(values).handle()));
}
/// The value at `x` of the straight lines that join the points (xs, ys), and the nearer end's value outside them.
/// Each row of `xs` must be sorted. The other axes of all three broadcast.
template <detail::ArrayOrNumber X, class A, class B>
Array<detail::Real<X, Array<A>, Array<B>>> interp(const X& x, const Array<A>& xs, const Array<B>& ys) {
  using Result = Array<detail::Real<X, Array<A>, Array<B>>>;
  return Result(detail::interpolate(Result(x).handle(), Result(xs).handle(), Result(ys).handle()));
}
/// `out[i] = sum over k of taps[k] * a[i + (n - 1) / 2 - k]`, along each of X, Y and Z where there are n taps.
/// The batches of the two broadcast.
template <class T, class W>
Promoted<Array<T>, Array<W>> convolve(const Array<T>& a, const Array<W>& taps, Edge edge = Edge::Zero) {
  using Result = Promoted<Array<T>, Array<W>>;
  return Result(detail::convolve(Result(a).handle(), Result(taps).handle(), edge));
}

/// `1 / (1 + exp(-a))`.
template <class T>
Array<detail::Real<Array<T>>> sigmoid(const Array<T>& a) {
  static const detail::Function& function = detail::find_function("sigmoid");
  return detail::call<detail::Real<Array<T>>, detail::Real<Array<T>>>(function, a);
}
/// `log(1 + exp(a))`, with no overflow.
template <class T>
Array<detail::Real<Array<T>>> softplus(const Array<T>& a) {
  static const detail::Function& function = detail::find_function("softplus");
  return detail::call<detail::Real<Array<T>>, detail::Real<Array<T>>>(function, a);
}

// These three give a vector, and read its length to the host. So they throw ArgumentError in a loop's body.

/// The elements where `keep` is true, in flat order.
template <class T>
Array<T> filter(const Array<T>& a, const Mask& keep) {
  return Array<T>(detail::filter(a.handle(), keep.handle()));
}
/// The flat indices of the elements that are not zero.
template <class T>
Arrayi64 nonzero(const Array<T>& a) {
  return Arrayi64(detail::nonzero(a.handle()));
}
/// The distinct elements, in ascending order.
template <class T>
Array<T> unique(const Array<T>& a) {
  return Array<T>(detail::unique(a.handle()));
}

}  // namespace steep
