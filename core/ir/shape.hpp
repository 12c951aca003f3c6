// Sets of axes, broadcasting, and shapes as text.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <steep/shape.hpp>
#include <string>
#include <string_view>

namespace steep::detail {

inline constexpr std::array kAxes{Axis::X, Axis::Y, Axis::Z, Axis::Batch};

/// Bit k stands for axis k.
using AxisSet = std::uint8_t;
inline constexpr AxisSet kItemAxes = 0b0111;
inline constexpr AxisSet kAllAxes = 0b1111;
inline constexpr AxisSet kMatrixAxes = 0b0011;
/// Depth and batch, which count an array's matrices.
inline constexpr AxisSet kMatrixListAxes = 0b1100;

constexpr std::size_t ordinal(Axis axis) { return static_cast<std::size_t>(axis); }
constexpr AxisSet only(Axis axis) { return static_cast<AxisSet>(1U << ordinal(axis)); }
constexpr AxisSet all_but(Axis axis) { return kAllAxes ^ only(axis); }
constexpr bool has(AxisSet axes, Axis axis) { return (axes & only(axis)) != 0; }
constexpr std::size_t count_axes(unsigned axes) { return static_cast<std::size_t>(std::popcount(axes)); }
/// The fastest axis of a set that is not empty.
constexpr Axis first_axis(AxisSet axes) { return static_cast<Axis>(std::countr_zero(axes)); }
/// The axes that vary faster than every axis of a set that is not empty.
constexpr AxisSet axes_below(AxisSet axes) { return static_cast<AxisSet>((axes & -axes) - 1); }
/// The axes that vary slower than a set of neighbouring axes.
constexpr AxisSet axes_above(AxisSet axes) { return static_cast<AxisSet>(kAllAxes & ~(axes | axes_below(axes))); }

/// The axes whose extent is not 1.
AxisSet long_axes(const Shape&);
/// The product of the extents along some axes.
std::size_t extent_of(const Shape&, AxisSet);
/// The distance in flat order between neighbours along an axis.
inline std::size_t stride_of(const Shape& shape, Axis axis) { return extent_of(shape, axes_below(only(axis))); }
/// With an extent of 1 along some axes.
Shape reduced(Shape, AxisSet);
bool broadcasts_to(const Shape& from, const Shape& to);
/// Whether two shapes can meet in an elementwise operation.
bool can_broadcast(const Shape&, const Shape&);

/// A shape seen as `outer` blocks of `length` rows of `inner` elements, around neighbouring axes.
struct Split {
  Split(const Shape& shape, AxisSet axes)
      : inner(extent_of(shape, axes_below(axes))),
        length(extent_of(shape, axes)),
        outer(extent_of(shape, axes_above(axes))) {}
  std::size_t inner, length, outer;
};

/// The same shape, after the overflow check that its public fields allow a caller to skip.
inline Shape checked(const Shape& shape) { return {shape.width, shape.height, shape.depth, shape.batch}; }
Shape with_extent(Shape, Axis, std::size_t extent);
/// The shape of an elementwise result. Throws ShapeError, naming the operation and both shapes.
/// Outside `axes`, the extents need not match and are those of the first shape.
Shape broadcast(std::string_view operation, const Shape&, const Shape&, AxisSet axes = kAllAxes);

std::string to_string(const Shape&);
std::string_view name_of(Axis);

constexpr std::size_t divide_up(std::size_t n, std::size_t by) { return (n + by - 1) / by; }

}  // namespace steep::detail
