// Finds what a type is from the name that a driver gives it. For a typedef or a struct, it asks the compiler.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lib/inline/parameters.hpp"

namespace steep::detail {

/// A parameter's type, or what it points to. The disk cache keeps these numbers.
struct TypeLayout {
  /// OpenCL's scalars and vectors have the numbers below this, by scalar and then by lanes.
  static constexpr std::size_t kOther = 60;
  /// A type that is defined in the parameter list. It has a size, but no other code can name it to ask.
  static constexpr std::size_t kOutOfScope = 61;

  std::size_t number = kOther;  ///< of an array, that of its elements
  std::size_t size = 0;         ///< 0 if it has none, or is out of scope

  /// Null unless it is a scalar or a vector.
  const ScalarType* scalar() const;
  std::size_t lanes() const;
};

/// A driver writes the type of `float (*rows)[2][3]` as "float[2][3]*", which is not C. These are its parts.
struct TypeName {
  explicit TypeName(std::string_view reported);

  std::string_view element;  ///< "float"
  std::string_view extents;  ///< "[2][3]"
  std::size_t count = 1;     ///< 6; or 0 if an extent is left out
};

/// One layout for each parameter of kernels in `source`. Never throws BuildError.
std::vector<TypeLayout> layouts_of(jit::Device&, const std::string& source, const std::vector<jit::ParameterInfo>&);

}  // namespace steep::detail
