// Partial derivatives of many small problems at once, in either mode.
//
// A problem is a row of operands, and gives one number. Every operand is a parameter, so those that do not move have
// tangents of 0.
#pragma once

#include <array>
#include <functional>
#include <steep/gradient.hpp>
#include <string>

#include "tests/support/engines.hpp"

namespace steep::test {

enum class Way { Forward, Reverse };
inline constexpr std::array kWays{Way::Forward, Way::Reverse};
inline std::string name_of(Way way) { return way == Way::Forward ? "forward" : "reverse"; }

template <class T>
using Problems = std::function<Array<T>(const Array<T>&)>;

template <class T>
Array<T> column(const Array<T>& rows, std::size_t k) {
  return rows.slice(Axis::X, k, k + 1);
}

/// By the k-th operand of each problem.
template <class T>
Problems<T> partial(Way way, const Problems<T>& f, std::size_t k) {
  return [=](const Array<T>& x) {
    const Shape shape = x.shape();
    if (way == Way::Reverse) return column(vjp(f, Array<T>::full({1, shape.height}, 1), x).by[0], k);
    std::vector<T> direction(shape.size());
    for (std::size_t row = 0; row < shape.height; ++row) direction[row * shape.width + k] = 1;
    return jvp(f, x, make(shape, direction)).by[0];
  };
}

}  // namespace steep::test
