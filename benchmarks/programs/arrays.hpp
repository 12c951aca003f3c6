// What the whole programs share: reproducible inputs, their spellings, and the checksums of arrays.
#pragma once

#include <steep/gradient.hpp>

#include "program.hpp"

namespace bench::programs {

using namespace steep;
using enum Axis;

/// Numbers in [0, 1) from a hash of the flat position, so that Python can make the same ones.
inline Arrayf64 noise(Shape shape, unsigned seed) {
  Arrayu32 h = Arrayu32::index(X, Shape(shape.size())) + seed * 0x9E3779B9U;
  h = (h ^ (h >> 16)) * 0x85EBCA6BU;
  h = (h ^ (h >> 13)) * 0xC2B2AE35U;
  return reshape(Arrayf64((h ^ (h >> 16)) >> 8) / 16777216.0, shape);
}

template <class T>
Array<T> on_device(Array<T> a) {
  const UseEngine jit(Engine::Jit);
  eval(a);
  return a;
}

inline Arrayf64 noise_on_device(Shape shape, unsigned seed) { return on_device(noise(shape, seed)); }

/// Runs `step(t)` for t from 0 up to `steps`. In a host loop t is an int, and in a for_range it is an array.
template <class Step, class... State>
void time_loop(Setup setup, int steps, Step step, State&... state) {
  if (setup.spelling == Spelling::ForRange) {
    for_range(0, steps, step, state...);
  } else {
    for (int t = 0; t < steps; ++t) step(t);
  }
}

/// An eval that the spelling NoEval leaves out.
template <class... T>
void optional_eval(Setup setup, const Array<T>&... arrays) {
  if (setup.spelling != Spelling::NoEval) eval(arrays...);
}

/// The cross-section at one position along an axis.
template <class T>
Array<T> section(const Array<T>& a, Axis axis, std::size_t position) {
  return a.slice(axis, position, position + 1);
}

/// The sum of squares.
inline double energy(const Arrayf32& a) {
  const Arrayf64 wide = cast<double>(a);
  return sum(wide * wide).read_scalar();
}

/// Each position has its own weight, so this changes when elements change places.
template <class T>
double weighted_sum(const Array<T>& a) {
  return sum(reshape(Arrayf64(a) * (0.5 + noise(a.shape(), 99)), Shape(a.size()))).read_scalar();
}

/// A run that ends by evaluating an array. Its checksum is the array's weighted sum.
template <class Compute>
Run evaluating(const Compute& compute) {
  return [=] {
    const auto result = compute();
    eval(result);
    return [=] { return std::vector{weighted_sum(result)}; };
  };
}

/// A run that ends by reading a function's value, once its gradient is there too. `checksum` sums up each part of that.
template <class F, class Checksum, class... Parameters>
Run differentiating(const F& f, Checksum checksum, const Parameters&... parameters) {
  ((void)on_device(parameters), ...);
  return [=] {
    const Derivatives<float> result = gradient(f, parameters...);
    const double value = result.value.read_scalar();
    for (const Arrayf32& slopes : result.by) eval(slopes);
    return [=] {
      std::vector checksums{value};
      for (const Arrayf32& slopes : result.by) checksums.push_back(checksum(slopes));
      return checksums;
    };
  };
}

template <class F, class... Parameters>
Run with_gradient_sums(const F& f, const Parameters&... parameters) {
  return differentiating(f, [](const Arrayf32& slopes) { return sum(Arrayf64(slopes)).read_scalar(); }, parameters...);
}

/// The function alone, or with its gradient, as the setup says.
template <class F, class... Parameters>
Run objective(Setup setup, const F& f, const Parameters&... parameters) {
  if (setup.with_gradient) return differentiating(f, energy, parameters...);
  ((void)on_device(parameters), ...);
  return reading([=] { return double{f(parameters...).read_scalar()}; });
}

}  // namespace bench::programs
