// Derivatives by whole arrays, in reverse and in forward mode. All of these nest, with each other and with
// derivatives().
#pragma once

#include <steep/derivatives.hpp>

namespace steep {

namespace detail {
/// Each gives the value, and then its derivatives.
std::vector<Value> gradient(const Differentiable&, std::span<const Value> parameters);
std::vector<Value> vjp(const Differentiable&, const Value& weights, std::span<const Value> parameters);
std::vector<Value> jvp(const Differentiable&, const Value& x, const Value& direction);
Value stop_gradient(const Value&);
/// These throw ShapeError.
void check_weights(const Shape& weights, const Shape& result);
void check_direction(const Shape& direction, const Shape& parameter);
}  // namespace detail

/// Calls `f` once, and gives its value and its gradient by each parameter, for a few times the cost of `f`.
/// `f` gives one number, or this throws ShapeError. Parameters have any shape, and `by[k]` has that of the k-th.
/// Those after the first may be host numbers.
///
///     const auto [misfit, by] = gradient([&](auto velocity) { return norm(model(velocity) - data); }, guess);
template <class F, class T, class... Rest>
Derivatives<T> gradient(F f, const Array<T>& first, const Rest&... rest) {
  return detail::as_derivatives<T>(
      detail::gradient(detail::untyped<T, T, Rest...>(f), detail::parameters_of(first, rest...)));
}

/// `f` gives any shape, and `by[k]` is the gradient of the sum of all elements of `weights * f(...)`.
template <class F, class T, class... Rest>
Derivatives<T> vjp(F f, const std::type_identity_t<Array<T>>& weights, const Array<T>& first, const Rest&... rest) {
  return detail::as_derivatives<T>(
      detail::vjp(detail::untyped<T, T, Rest...>(f), weights.handle(), detail::parameters_of(first, rest...)));
}

/// `by[0]` is the derivative of `f` at `x` along a direction, which has the shape of `x`.
template <class F, class T>
Derivatives<T> jvp(F f, const Array<T>& x, const std::type_identity_t<Array<T>>& direction) {
  return detail::as_derivatives<T>(detail::jvp(detail::untyped<T, T>(f), x.handle(), direction.handle()));
}

/// The same elements, which every derivative takes as constants.
template <class T>
Array<T> stop_gradient(const Array<T>& array) {
  return Array<T>(detail::stop_gradient(array.handle()));
}

}  // namespace steep
