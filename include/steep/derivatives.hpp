// Forward-mode derivatives of array code.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <steep/array.hpp>
#include <steep/promotion.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace steep {

template <class T>
struct Derivatives {
  Array<T> value;
  /// One for each parameter. It has the value's shape, or from gradient() and vjp() the parameter's.
  std::vector<Array<T>> by;
};

namespace detail {

using Differentiable = std::function<Value(std::span<const Value> parameters)>;

/// Gives the value, and then its derivatives.
std::vector<Value> differentiate(const Differentiable&, std::span<const Value> parameters);
/// Tells the user that something in f64 becomes f32.
void note_rounding(std::string_view what);

/// Everything takes the type of the first parameter.
template <class T, class From>
Value with_parameter_type(std::string_view what, const From& from) {
  if constexpr (std::same_as<T, float> && std::derived_from<From, Array<double>>) note_rounding(what);
  return Array<T>(from).handle();
}

template <class T, class... Rest>
std::vector<Value> parameters_of(const Array<T>& first, const Rest&... rest) {
  return {first.handle(), with_parameter_type<T>("a later parameter", rest)...};
}

template <class T, class... Parameters, class F>
Differentiable untyped(F& f) {
  static_assert(std::floating_point<T>, "derivatives are taken by floating-point parameters");
  return [&](std::span<const Value> parameters) {
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
      return with_parameter_type<T>("the function's result", f(Array<T>(parameters[K])...));
    }(std::index_sequence_for<Parameters...>{});
  };
}

template <class T>
Derivatives<T> as_derivatives(const std::vector<Value>& results) {
  Derivatives<T> all{Array<T>(results[0]), {}};
  for (std::size_t k = 1; k < results.size(); ++k) all.by.emplace_back(results[k]);
  return all;
}

}  // namespace detail

/// Calls `f` once, and records the derivatives of each of its operations beside it, so that they all fuse.
/// Each parameter has one element. Those after the first may be host numbers.
///
///     const auto [price, by] = derivatives([&](auto spot, auto vol) { return mean(payoff(spot, vol)); }, spot, vol);
template <class F, class T, class... Rest>
Derivatives<T> derivatives(F f, const Array<T>& first, const Rest&... rest) {
  return detail::as_derivatives<T>(
      detail::differentiate(detail::untyped<T, T, Rest...>(f), detail::parameters_of(first, rest...)));
}

}  // namespace steep
