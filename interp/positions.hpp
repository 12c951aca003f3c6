// Walks the coordinates of some flat positions of a shape.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/ir/shape.hpp"

namespace steep::detail::interp {

/// Some flat positions of a shape.
struct Range {
  std::size_t first, count;
};

using Coordinates = std::array<std::int64_t, kAxes.size()>;

inline std::int64_t extent(const Shape& shape, Axis axis) { return static_cast<std::int64_t>(shape[axis]); }

/// Axes of extent 1 broadcast.
inline std::size_t flat_position(const Shape& shape, const Coordinates& at) {
  std::int64_t flat = 0;
  for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X}) {
    if (shape[axis] != 1) flat = flat * extent(shape, axis) + at[ordinal(axis)];
  }
  return static_cast<std::size_t>(flat);
}

/// Calls `visit(coordinates, done, count)` for each part of a row within the range.
template <class Visit>
void each_run(const Shape& shape, Range range, Visit visit) {
  if (range.count == 0) return;
  Coordinates at{};
  std::size_t rest = range.first;
  for (const Axis axis : kAxes) {
    at[ordinal(axis)] = static_cast<std::int64_t>(rest % shape[axis]);
    rest /= shape[axis];
  }
  for (std::size_t done = 0; done < range.count;) {
    const std::size_t count = std::min(range.count - done, shape.width - static_cast<std::size_t>(at[0]));
    visit(std::as_const(at), done, count);
    done += count;
    at[0] = 0;
    for (const Axis axis : {Axis::Y, Axis::Z, Axis::Batch}) {
      if (++at[ordinal(axis)] < extent(shape, axis)) break;
      at[ordinal(axis)] = 0;
    }
  }
}

}  // namespace steep::detail::interp
