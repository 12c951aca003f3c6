// The flat positions that a gather, a strided slice or a sparse product reads. Its transpose adds to them.
#pragma once

#include "core/ir/rules.hpp"

namespace steep::detail::passes {

/// For each element of a Gather or a strided Slice, where it comes from in the source.
Id positions_read(TraceBuilder&, Id view);
/// Whether no two elements of a Gather can come from one position.
bool reads_distinct_positions(const InstructionView& gather);

/// These have the shape of a Sparse's result, but for one place along its axis for each entry of the matrix.
struct SparseEntries {
  Id read;     ///< in the source, and outside it for a place that only pads
  Id written;  ///< in the result
};
SparseEntries entries_of(TraceBuilder&, Id sparse);

}  // namespace steep::detail::passes
