// What the operations on complex arrays use to work on both parts.
#pragma once

#include <steep/detail/complex_value.hpp>

namespace steep::detail {

template <class F>
Complex on_parts(const Complex& z, F f) {
  return {f(z.re), f(z.im)};
}

/// A real array of twice the width, in which the two parts of each element lie side by side.
Value interleaved(const Complex&);
/// Its inverse.
Complex deinterleaved(const Value&);

}  // namespace steep::detail
