// The arithmetic of boxes.
#include "core/ir/box.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace steep::detail {

std::size_t Box::offset_in(const Shape& array) const {
  std::size_t offset = 0;
  for (const Axis axis : kAxes) offset += first(axis) * stride_of(array, axis);
  return offset;
}

Box Box::with(Axis axis, std::size_t first, std::size_t count) const {
  Box box = *this;
  box.origin[ordinal(axis)] = first;
  box.shape[axis] = count;
  return box;
}

Box Box::between(Axis axis, std::int64_t a, std::int64_t b) const {
  return with(axis, static_cast<std::size_t>(std::min(a, b)), static_cast<std::size_t>(std::abs(a - b)) + 1);
}

Box Box::widened(const Shape& array, AxisSet axes) const {
  Box box = *this;
  for (const Axis axis : kAxes) {
    if (has(axes, axis)) box = box.with(axis, 0, array[axis]);
  }
  return box;
}

Box Box::contiguous(const Shape& array) const {
  const AxisSet slowest = std::max<AxisSet>(std::bit_floor(long_axes(shape)), 1);
  return widened(array, axes_below(slowest));
}

Box Box::in_operand(const Shape& operand) const { return widened(operand, kAllAxes ^ long_axes(operand)); }

bool Box::contains(const Box& other) const { return bounding(*this, other) == *this; }

Box bounding(const Box& a, const Box& b) {
  Box box;
  for (const Axis axis : kAxes) {
    const std::size_t first = std::min(a.first(axis), b.first(axis));
    box = box.with(axis, first, std::max(a.end(axis), b.end(axis)) - first);
  }
  return box;
}

}  // namespace steep::detail
