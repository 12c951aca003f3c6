// Computes a chunk of any primitive that fuses.
#pragma once

#include <span>

#include "core/ir/rules.hpp"
#include "interp/positions.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

/// Some elements of an instruction, which are to be computed.
struct Chunk {
  InstructionView at;
  const Shape& shape;  ///< that the range is in, to which the instruction's own broadcasts
  Range range;
  /// For an operand that is read in place, its elements in the range. For any other, the whole array.
  std::span<const void* const> operands;
  void* out;
};

void compute(const Chunk&);
void read_broadcast(const Source&, const Shape&, Range, void* out);

}  // namespace steep::detail::interp
