// Views, gathers, scatters, scans and sorting. Views are index arithmetic, and copy nothing.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <steep/array.hpp>
#include <steep/promotion.hpp>
#include <steep/reduce.hpp>
#include <type_traits>
#include <vector>

namespace steep {

namespace detail {
Value swap_axes(const Value&, Axis, Axis);
Value reshape(const Value&, const Shape&);
Value spread(const Value&, const Shape&);
Value reverse(const Value&, Axis);
Value shift(const Value&, Axis, std::ptrdiff_t by, Edge);
Value concat(const std::vector<Value>& parts, Axis);
Value with_slice(const Value&, Axis, std::size_t begin, const Value& values);
Value gather_floor(const Value&, const Value& x, const Value* y);
Value gather(const Value&, const Value& flat, std::optional<Edge>);
Value scatter(const Value& base, const Value& flat, const Value& values);
Value scatter_add(const Value& base, const Value& flat, const Value& values);
Value cumsum(const Value&, Axis);
Value sort(const Value&, Axis);
Value argsort(const Value&, Axis);
Value quantile(const Value&, double q);
Value quantile(const Value&, const std::vector<double>& levels, Axis);
Value histogram(const Value&, std::size_t bins, double low, double high);
Value histogram(const Value&, std::size_t bins, double low, double high, const Value& weights);

/// In NumPy a mask as an index picks elements. Here it would be taken for the positions 0 and 1.
template <class I>
const Value& positions(const Array<I>& index) {
  static_assert(!std::is_same_v<I, bool>, "a mask is not an index: choose with cond(mask, a, b), or cast it");
  return index.handle();
}
}  // namespace detail

/// Swaps width and height.
template <class T>
Array<T> transpose(const Array<T>& a) {
  return Array<T>(detail::swap_axes(a.handle(), Axis::X, Axis::Y));
}
/// The same elements in the same flat order.
template <class T>
Array<T> reshape(const Array<T>& a, Shape shape) {
  return Array<T>(detail::reshape(a.handle(), shape));
}
/// Broadcasts to a shape.
template <class T>
Array<T> spread(const Array<T>& a, Shape shape) {
  return Array<T>(detail::spread(a.handle(), shape));
}
template <class T>
Array<T> reverse(const Array<T>& a, Axis axis = Axis::X) {
  return Array<T>(detail::reverse(a.handle(), axis));
}
/// `out[i] = in[i - by]`.
template <class T>
Array<T> shift(const Array<T>& a, Axis axis, std::ptrdiff_t by, Edge edge = Edge::Wrap) {
  return Array<T>(detail::shift(a.handle(), axis, by, edge));
}
/// Joins arrays along an axis. Their other extents broadcast.
template <class T>
Array<T> concat(const std::vector<Array<T>>& parts, Axis axis) {
  std::vector<detail::Value> handles;
  handles.reserve(parts.size());
  for (const Array<T>& part : parts) handles.push_back(part.handle());
  return Array<T>(detail::concat(handles, axis));
}
template <class T>
Array<T> concat(std::initializer_list<Array<T>> parts, Axis axis) {
  return concat(std::vector<Array<T>>(parts), axis);
}
/// `a`, with `values` in place of the positions from `begin` on.
template <class T>
Array<T> with_slice(const Array<T>& a, Axis axis, std::size_t begin, const std::type_identity_t<Array<T>>& values) {
  return Array<T>(detail::with_slice(a.handle(), axis, begin, values.handle()));
}

/// Reads column `floor(x)` within each row. Indices outside the array wrap.
template <class T, detail::ArrayOrNumber X>
Array<T> gather1_floor(const Array<T>& a, const X& x) {
  return Array<T>(detail::gather_floor(a.handle(), detail::positions(detail::as_array(x)), nullptr));
}
/// Reads column `floor(x)` of row `floor(y)`. Indices outside the array wrap.
template <class T, detail::ArrayOrNumber X, detail::ArrayOrNumber Y>
Array<T> gather2_floor(const Array<T>& a, const X& x, const Y& y) {
  const auto rows = detail::as_array(y);
  return Array<T>(detail::gather_floor(a.handle(), detail::positions(detail::as_array(x)), &detail::positions(rows)));
}
/// Reads by flat index, in the shape of the indices. One outside the array gives IndexError at the read.
template <class T, class I>
Array<T> gather(const Array<T>& a, const Array<I>& flat) {
  return Array<T>(detail::gather(a.handle(), detail::positions(flat), {}));
}
template <class T, class I>
Array<T> gather(const Array<T>& a, const Array<I>& flat, Edge edge) {
  return Array<T>(detail::gather(a.handle(), detail::positions(flat), edge));
}
/// `base`, with `values` at the flat indices. Of several writes to one element, the last wins.
template <class T, class I>
Array<T> scatter(const Array<T>& base, const Array<I>& flat, const std::type_identity_t<Array<T>>& values) {
  return Array<T>(detail::scatter(base.handle(), detail::positions(flat), values.handle()));
}
/// `base`, with `values` added at the flat indices. The order of the values changes no bit of the result.
template <class T, class I>
Array<T> scatter_add(const Array<T>& base, const Array<I>& flat, const std::type_identity_t<Array<T>>& values) {
  return Array<T>(detail::scatter_add(base.handle(), detail::positions(flat), values.handle()));
}

/// Running sums, each with its own element. They are added in blocks, so rounding can make one fall below the last even
/// where no element is negative. Where they must rise, as for a search, use `sort(cumsum(a))`. Integers can wrap.
template <class T>
Summed<T> cumsum(const Array<T>& a, Axis axis = Axis::X) {
  return Summed<T>(detail::cumsum(Summed<T>(a).handle(), axis));
}
/// Ascending and stable. NaN sorts last.
template <class T>
Array<T> sort(const Array<T>& a, Axis axis = Axis::X) {
  return Array<T>(detail::sort(a.handle(), axis));
}
/// The positions along the axis that `sort` takes its elements from.
template <class T>
Arrayi64 argsort(const Array<T>& a, Axis axis = Axis::X) {
  return Arrayi64(detail::argsort(a.handle(), axis));
}
/// The q-quantile of each batch item, by linear interpolation. It is NaN if any element is.
template <class T>
Averaged<T> quantile(const Array<T>& a, double q) {
  return Averaged<T>(detail::quantile(Averaged<T>(a).handle(), q));
}
/// The same along an axis, which keeps extent 1.
template <class T>
Averaged<T> quantile(const Array<T>& a, double q, Axis axis) {
  return Averaged<T>(detail::quantile(Averaged<T>(a).handle(), std::vector<double>(1, q), axis));
}
/// The levels lie along that axis.
template <class T>
Averaged<T> quantile(const Array<T>& a, const std::vector<double>& q, Axis axis) {
  return Averaged<T>(detail::quantile(Averaged<T>(a).handle(), q, axis));
}
/// Counts of each batch item in equal bins over [low, high]. NaN and values outside are not counted.
/// The edges are rounded to the array's type, and a value on an edge belongs to the bin above it.
template <class T>
Arrayi64 histogram(const Array<T>& a, std::size_t bins, double low, double high) {
  return Arrayi64(detail::histogram(Averaged<T>(a).handle(), bins, low, high));
}
/// The same, with the sum of each bin's weights in place of its count. The weights broadcast to the array's shape.
template <class T, class W>
Summed<W> histogram(const Array<T>& a, std::size_t bins, double low, double high, const Array<W>& weights) {
  return Summed<W>(detail::histogram(Averaged<T>(a).handle(), bins, low, high, Summed<W>(weights).handle()));
}
template <class T, class W>
Summed<W> histogram(const Array<T>& a, const Array<W>& weights, Extent bins, double low, double high) {
  return histogram(a, bins.value, low, high, weights);
}

}  // namespace steep
