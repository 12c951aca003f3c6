// How the operands of prim::Sparse hold a sparse matrix, so that neighbouring rows are read as vectors.
//
// Rows are grouped in slices of kRows. A step of a slice holds one entry of each of its rows, side by side, and a slice
// has as many steps as its longest row has entries. Row r's entry in step k is at `k * kRows + r % kRows` of both
// `columns` (i32) and `values`. A column of -1 pads a shorter row.
//
// The first steps belong to no slice. There, `columns[s]` is the first step of slice s, and the end of slice s - 1.
#pragma once

#include <cstddef>
#include <cstdint>

namespace steep::detail::sliced {

/// A multiple of every vector width.
inline constexpr std::size_t kRows = 32;

/// Calls `visit` with the position of each of a row's entries, in order.
template <class Visit>
void each_entry(const std::int32_t* columns, std::size_t row, Visit visit) {
  for (std::int32_t step = columns[row / kRows]; step < columns[row / kRows + 1]; ++step) {
    const std::size_t at = static_cast<std::size_t>(step) * kRows + row % kRows;
    if (columns[at] >= 0) visit(at);
  }
}

}  // namespace steep::detail::sliced
