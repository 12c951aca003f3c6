// Warns of packed triples that are given to a pointer to vectors of three, each of which takes four elements.
#pragma once

#include <steep/shape.hpp>
#include <string_view>

#include "lib/inline/parameters.hpp"

namespace steep::detail {

/// Warns once in a process for each parameter of each kernel. `shape` is that of the argument.
void warn_if_unpadded(std::string_view kernel, const Parameter&, const Shape& shape);

}  // namespace steep::detail
