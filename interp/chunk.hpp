// Some elements of an instruction, which are to be computed, and the ways to walk them.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "core/ir/rules.hpp"
#include "interp/positions.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

struct Chunk {
  InstructionView at;
  const Shape& shape;  ///< that the range is in, to which the instruction's own broadcasts
  Range range;
  /// For an operand that is read in place, its elements in the range. For any other, the whole array.
  std::span<const void* const> operands;
  void* out;

  Source whole_operand(std::size_t k) const { return {operands[k], at.type(k), at.shape(k)}; }
  /// An operand that is a single integer.
  std::int64_t number(std::size_t k) const {
    return with_type(at.type(k),
                     [&]<class T>(T) { return static_cast<std::int64_t>(*static_cast<const T*>(operands[k])); });
  }
  /// Where element i goes.
  void* place(std::size_t i) const { return static_cast<std::byte*>(out) + i * size_of(at.type()); }
};

void read_broadcast(const Source&, const Shape&, Range, void* out);
/// Copies elements that lie `stride` apart, which may be 0 or negative.
void copy_strided(Type, const void* from, std::int64_t stride, std::size_t count, void* to);

/// Calls `write(coordinates, first, count)` for each part of a row. It writes `count` elements of the chunk from
/// element `first` on. The coordinates are those of the first, in the instruction's own shape.
template <class Write>
void each_row(const Chunk& chunk, Write write) {
  const Shape& own = chunk.at.shape();
  each_run(chunk.shape, chunk.range, [&](Coordinates at, std::size_t first, std::size_t count) {
    for (const Axis axis : kAxes) at[ordinal(axis)] *= own[axis] == 1 ? 0 : 1;
    const std::size_t written = own.width == 1 ? 1 : count;
    write(at, first, written);
    if (written < count) copy_strided(chunk.at.type(), chunk.place(first), 0, count - 1, chunk.place(first + 1));
  });
}

/// Likewise `write(coordinates, i)`, for each element.
template <class Write>
void each_element(const Chunk& chunk, Write write) {
  each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i, ++at[0]) write(at, i);
  });
}

}  // namespace steep::detail::interp
