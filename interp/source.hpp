// A whole array in host memory, as the interpreter's loops see it.
#pragma once

#include <cstddef>
#include <steep/shape.hpp>

#include "core/ir/type.hpp"

namespace steep::detail::interp {

struct Source {
  const void* data;
  Type type;
  Shape shape;

  const void* at(std::size_t flat) const { return static_cast<const std::byte*>(data) + flat * size_of(type); }
  template <class T>
  const T* as() const {
    return static_cast<const T*>(data);
  }
};

}  // namespace steep::detail::interp
