// Parses NumPy's .npy format into host data.
#pragma once

#include <steep/detail/complex_value.hpp>
#include <steep/shape.hpp>
#include <vector>

#include "lib/files/input.hpp"

namespace steep::detail {

struct HostArray {
  Shape shape;
  /// In this machine's byte order, with the width varying fastest.
  std::vector<char> bytes;
};

/// Converts the elements to a type, as `load_npy` describes. Throws FileError with the cause.
HostArray parse_npy(const Input&, Type);
/// The two parts of each element lie side by side. The file may hold real numbers too.
HostArray parse_npy(const Input&, ComplexType);

}  // namespace steep::detail
