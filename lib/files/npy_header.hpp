// The header of NumPy's .npy format, read and written.
#pragma once

#include <cstddef>
#include <steep/detail/complex_value.hpp>
#include <steep/shape.hpp>
#include <string>

#include "lib/files/input.hpp"

namespace steep::detail {

struct NpyHeader {
  /// NumPy's code for the element type, without the byte order: "f8".
  std::string code;
  /// The bytes of each element are in the opposite order to this machine's.
  bool swapped = false;
  /// NumPy's first axis varies fastest, and not its last.
  bool fortran_order = false;
  /// NumPy's last axis is the width. The size in bytes cannot overflow.
  Shape shape;
};

std::string npy_code(Type);
/// Leaves the input at the first element. Throws FileError.
NpyHeader parse_npy_header(const Input&);
/// All the bytes that precede an array's elements. It has as few axes as hold the shape, and at least one.
std::string format_npy_header(Type, const Shape&);
std::string format_npy_header(ComplexType, const Shape&);

}  // namespace steep::detail
