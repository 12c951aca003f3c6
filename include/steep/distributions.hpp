// Gamma and Poisson draws, and the Brownian bridge.
//
// A parameter is a number, or an array that broadcasts to the draw's shape. A bad number throws ArgumentError, and
// leaves the generator as it was. Each call takes one draw number, whatever its parameters.
#pragma once

#include <concepts>
#include <cstdint>
#include <steep/promotion.hpp>
#include <steep/random.hpp>

namespace steep {

namespace detail {
Value draw_gamma(Stream&, Type, const Shape&, Operand k, Operand scale);
Value draw_poisson(Stream&, const Shape&, Operand mean);
Value brownian_bridge(const Value& normals, Axis);
}  // namespace detail

/// Gamma variates with the mean k * scale, which have derivatives by both. Each parameter must be positive and finite
/// in the generator's type. An element of an array that is not gives NaN.
template <std::floating_point T, detail::ArrayOrNumber K, detail::ArrayOrNumber Scale = double>
Array<T> rng_gamma_make(RNG<T>& rng, Shape shape, const K& k, const Scale& scale = 1) {
  return Array<T>(
      detail::draw_gamma(rng.stream(), detail::type_of<T>, shape, detail::operand(k), detail::operand(scale)));
}

/// Counts, from a generator of any type. The mean must be from 0 to 9.2e18. An element of an array that is not gives
/// -1.
template <class T, detail::ArrayOrNumber Mean>
Arrayi64 rng_poisson_make(RNG<T>& rng, Shape shape, const Mean& mean) {
  return Arrayi64(detail::draw_poisson(rng.stream(), shape, detail::operand(mean)));
}

/// Turns independent normals, the most important first, into the independent normal increments of a path of any length.
/// The first normal alone fixes the path's end, the second its middle, and so on.
template <std::floating_point T>
Array<T> brownian_bridge(const Array<T>& normals, Axis axis) {
  return Array<T>(detail::brownian_bridge(normals.handle(), axis));
}

}  // namespace steep
