// Shapes, axes and the rules for an array's edges.
#pragma once

#include <concepts>
#include <cstddef>
#include <iosfwd>

namespace steep {

/// X runs along the width and varies fastest in memory.
enum class Axis : unsigned char { X, Y, Z, Batch };

/// What an index outside an array reads.
enum class Edge { Wrap, Clamp, Zero };

namespace detail {
[[noreturn]] void throw_negative_extent(long long extent);
}

/// Any integer, and no floating-point number. A negative one throws ShapeError, even after it became a size_t.
struct Extent {
  template <std::integral I>
  Extent(I extent) : value(static_cast<std::size_t>(extent)) {
    if (const auto as_signed = static_cast<long long>(extent); as_signed < 0) detail::throw_negative_extent(as_signed);
  }
  template <std::floating_point F>
  Extent(F) = delete;  // an extent is an integer
  std::size_t value;
};

/// Four extents. Two shapes combine when each pair of extents is equal, or one of the pair is 1.
struct Shape {
  /// One element.
  Shape() = default;
  template <std::integral I>
  Shape(I elements) : Shape(elements, 1) {}
  template <std::floating_point F>
  Shape(F) = delete;  // an extent is an integer
  /// Throws ShapeError if the number of elements overflows.
  Shape(Extent x, Extent y, Extent z = 1, Extent items = 1);

  std::size_t width = 1, height = 1, depth = 1, batch = 1;

  std::size_t size() const { return width * height * depth * batch; }
  std::size_t operator[](Axis axis) const { return this->*member(axis); }
  std::size_t& operator[](Axis axis) { return this->*member(axis); }
  bool operator==(const Shape&) const = default;

 private:
  static constexpr std::size_t Shape::* member(Axis axis) {
    return axis == Axis::X   ? &Shape::width
           : axis == Axis::Y ? &Shape::height
           : axis == Axis::Z ? &Shape::depth
                             : &Shape::batch;
  }
};

/// Prints "3 x 4", without trailing extents of 1.
std::ostream& operator<<(std::ostream&, const Shape&);

}  // namespace steep
