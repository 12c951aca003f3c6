// Forward-mode derivatives of array code.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <steep/array.hpp>
#include <steep/promotion.hpp>
#include <utility>
#include <vector>

namespace steep {

template <class T>
struct Derivatives {
  Array<T> value;
  /// One for each parameter, in the value's shape.
  std::vector<Array<T>> by;
};

namespace detail {
/// Gives the value, and then its derivatives.
std::vector<Value> differentiate(const std::function<Value(std::span<const Value>)>&,
                                 std::span<const Value> parameters);
}  // namespace detail

/// Calls `f` once, and records the derivatives of each of its operations beside it, so that they all fuse.
/// Each parameter has one element. Those after the first may be host numbers.
///
///     const auto [price, by] = derivatives([&](auto spot, auto vol) { return mean(payoff(spot, vol)); }, spot, vol);
template <class F, class T, class... Rest>
Derivatives<T> derivatives(F f, const Array<T>& first, const Rest&... rest) {
  static_assert(std::floating_point<T>, "derivatives are taken by floating-point parameters");
  const auto call = [&]<std::size_t... K>(std::span<const detail::Value> parameters, std::index_sequence<K...>) {
    return Array<T>(f(Array<T>(parameters[K])...)).handle();
  };
  const std::vector<detail::Value> results = detail::differentiate(
      [&](std::span<const detail::Value> parameters) {
        return call(parameters, std::index_sequence_for<T, Rest...>{});
      },
      std::vector{first.handle(), Array<T>(rest).handle()...});
  Derivatives<T> all{Array<T>(results[0]), {}};
  for (std::size_t k = 1; k < results.size(); ++k) all.by.emplace_back(results[k]);
  return all;
}

}  // namespace steep
