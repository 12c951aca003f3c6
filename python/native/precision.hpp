// The way to those parts of the library that are typed, and take float or double.
#pragma once

#include <fmt/format.h>

#include <steep/array.hpp>

#include "python/native/tensor.hpp"

namespace steep::python {

/// Calls `f` with a float or a double. Throws TypeError for any other type.
template <class F>
auto with_precision(DType dtype, F f) {
  if (dtype == DType::F32) return f(float{});
  if (dtype == DType::F64) return f(double{});
  throw nb::type_error(fmt::format("this operation takes float32 or float64, not {}", name_of(dtype)).c_str());
}

template <class T>
Array<T> typed(const Tensor& array) {
  return Array<T>(convert(array.real(), detail::type_of<T>));
}

}  // namespace steep::python
