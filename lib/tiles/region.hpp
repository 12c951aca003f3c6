// Parts of arrays: a box of positions, and the elements of host memory that make up a packed array.
#pragma once

#include <array>
#include <cstdint>

#include "core/ir/program.hpp"

namespace steep::detail::tiles {

struct Box {
  std::array<std::size_t, kAxes.size()> origin{};
  Shape shape;

  static Box whole(const Shape& shape) { return {{}, shape}; }
  std::size_t first(Axis axis) const { return origin[ordinal(axis)]; }
  std::size_t end(Axis axis) const { return first(axis) + shape[axis]; }
  Box with(Axis, std::size_t first, std::size_t count) const;
  /// All of an array along some axes.
  Box widened(const Shape& array, AxisSet) const;
  /// The positions in an operand that broadcasts.
  Box in_operand(const Shape& operand) const;
  bool contains(const Box&) const;
  bool operator==(const Box&) const = default;
};

Box bounding(const Box&, const Box&);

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
};

}  // namespace steep::detail::tiles
