// Lays out a sparse matrix for prim::Sparse, whatever the lengths of its rows.
#pragma once

#include <cstdint>
#include <optional>
#include <steep/detail/value.hpp>
#include <vector>

namespace steep::detail {

template <class T>
struct Csr {
  std::vector<std::size_t> starts{0};
  std::vector<std::int32_t> columns;
  std::vector<T> values;

  std::size_t rows() const { return starts.size() - 1; }
  std::size_t length(std::size_t row) const { return starts[row + 1] - starts[row]; }
};

/// See core/ir/sliced.hpp.
struct Sliced {
  std::size_t rows;
  Value columns, values;
};

/// A row is either in `whole`, or is cut into `blocks`. Those are the rows that are too long to add in series, and
/// those that would pad their slice too much. The next tier is a matrix of ones that adds up each row's blocks.
/// So the product is `whole x + next (blocks x)`, and for each row one of the two terms is 0.
struct Tier {
  std::optional<Sliced> whole, blocks;
};

/// The rows' order of summation is that of core/ir/order.hpp, wherever they go.
template <class T>
std::vector<Tier> lay_out(const Csr<T>&);
/// The inverse of lay_out.
template <class T>
Csr<T> read_back(std::span<const Tier>, std::size_t rows);

}  // namespace steep::detail
