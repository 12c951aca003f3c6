// Checks and prints shapes.
#include "core/ir/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <steep/error.hpp>

namespace steep {

Shape::Shape(Extent x, Extent y, Extent z, Extent items)
    : width(x.value), height(y.value), depth(z.value), batch(items.value) {
  // Leaves room for a size in bytes, and for signed index arithmetic.
  constexpr std::size_t kMostElements = std::size_t{1} << 59;
  std::size_t elements = 1;
  for (const std::size_t extent : {width, height, depth, batch}) {
    if (extent == 0) continue;
    if (__builtin_mul_overflow(elements, extent, &elements) || elements > kMostElements) {
      throw ShapeError(fmt::format("shape: {} is more than 2^59 elements", detail::to_string(*this)));
    }
  }
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << detail::to_string(shape); }

namespace detail {

void throw_negative_extent(long long extent) {
  throw ShapeError(fmt::format("shape: the extent {} is negative", extent));
}

AxisSet long_axes(const Shape& shape) {
  AxisSet axes = 0;
  for (const Axis axis : kAxes) {
    if (shape[axis] != 1) axes |= only(axis);
  }
  return axes;
}

std::size_t extent_of(const Shape& shape, AxisSet axes) {
  std::size_t extent = 1;
  for (const Axis axis : kAxes) {
    if (has(axes, axis)) extent *= shape[axis];
  }
  return extent;
}

Shape reduced(Shape shape, AxisSet axes) {
  for (const Axis axis : kAxes) {
    if (has(axes, axis)) shape[axis] = 1;
  }
  return shape;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  return std::ranges::all_of(kAxes, [&](Axis axis) { return from[axis] == 1 || from[axis] == to[axis]; });
}

bool can_broadcast(const Shape& a, const Shape& b) { return broadcasts_to(reduced(a, kAllAxes ^ long_axes(b)), b); }

Shape with_extent(Shape shape, Axis axis, std::size_t extent) {
  shape[axis] = extent;
  return checked(shape);
}

Shape broadcast(std::string_view operation, const Shape& a, const Shape& b, AxisSet axes) {
  if (a == b || b == Shape()) return a;
  if (a == Shape() && axes == kAllAxes) return b;
  Shape result = a;
  for (const Axis axis : kAxes) {
    if (!has(axes, axis)) continue;
    if (a[axis] == 1) {
      result[axis] = b[axis];
    } else if (b[axis] != 1 && b[axis] != a[axis]) {
      throw ShapeError(fmt::format("{}: the shapes {} and {} differ in {}, and neither is 1", operation, to_string(a),
                                   to_string(b), name_of(axis)));
    }
  }
  return checked(result);
}

std::string to_string(const Shape& shape) {
  std::string text = fmt::format("{}", shape.width);
  for (const Axis axis : {Axis::Y, Axis::Z, Axis::Batch}) {
    if (long_axes(shape) >= only(axis)) text += fmt::format(" x {}", shape[axis]);
  }
  return text;
}

std::string_view name_of(Axis axis) { return std::array{"width", "height", "depth", "batch"}[ordinal(axis)]; }

}  // namespace detail
}  // namespace steep
