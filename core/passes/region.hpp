// The elements of an array in memory that make up a smaller, packed array.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "core/ir/box.hpp"
#include "core/ir/program.hpp"

namespace steep::detail {

struct Region {
  /// `array` names the instruction whose elements are in memory.
  Region(Id array, Type, const Shape& array_shape, const Box&);

  std::size_t bytes() const { return shape.size() * size_of(type); }
  /// Whether it is one stretch of memory, which starts at `start`.
  bool is_contiguous() const;
  std::byte* start(void* memory) const { return static_cast<std::byte*>(memory) + offset * size_of(type); }
  void pack(const void* memory, void* packed) const;
  void unpack(const void* packed, void* memory) const;

  Id array;
  Type type;
  Shape shape;
  std::size_t offset = 0;
  std::array<std::size_t, kAxes.size()> strides{};  ///< like the offset, in elements
  std::optional<Box> box;                           ///< if it is one, in the instruction's own shape
};

}  // namespace steep::detail
