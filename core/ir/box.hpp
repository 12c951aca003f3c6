// A box of positions within an array.
#pragma once

#include <array>
#include <cstdint>

#include "core/ir/shape.hpp"

namespace steep::detail {

struct Box {
  std::array<std::size_t, kAxes.size()> origin{};
  Shape shape;

  static Box whole(const Shape& shape) { return {{}, shape}; }
  std::size_t first(Axis axis) const { return origin[ordinal(axis)]; }
  std::size_t end(Axis axis) const { return first(axis) + shape[axis]; }
  /// The flat position of its first element in an array.
  std::size_t offset_in(const Shape& array) const;

  /// The same box, but for its positions along one axis.
  Box with(Axis, std::size_t first, std::size_t count) const;
  /// Likewise, from one position to another, in either order and with both included.
  Box between(Axis, std::int64_t a, std::int64_t b) const;
  /// All of an array along some axes.
  Box widened(const Shape& array, AxisSet) const;
  /// The least box around it that is one stretch of an array's flat order.
  Box contiguous(const Shape& array) const;
  /// The positions in an operand that broadcasts.
  Box in_operand(const Shape& operand) const;

  bool contains(const Box&) const;
  bool operator==(const Box&) const = default;
};

Box bounding(const Box&, const Box&);

}  // namespace steep::detail
