// What the kernels of a matrix product in tiles share: where a task lies, its operands, and its results.
#pragma once

#include "jit/emit/frame.hpp"
#include "jit/emit/product_tiles.hpp"

namespace steep::detail::jit {

class ProductFrame {
 public:
  /// Declares where a task's tile begins, in the current block. Tiles have the given size.
  ProductFrame(KernelWriter&, const Value& task, Value tile_rows, Value tile_columns);

  Id operand(std::size_t k) const { return kernel_.program.operand(id, k); }
  /// Whether neighbours in operand k's memory are terms of one sum.
  bool has_terms_side_by_side(std::size_t k) const { return attributes.axis_of_terms(k) == Axis::X; }
  /// A *line* is a row of the left matrix or a column of the right one, and so of the result.
  Value lines(std::size_t k) const { return kernel_.signature.extent(id, k == 0 ? Axis::Y : Axis::X); }
  const Value& first_line(std::size_t k) const { return k == 0 ? first_row_ : first_column_; }
  /// The task's block of terms.
  Value first_term() const;
  Value end_term() const;

  /// Starts the code for some lanes of operand k, or of the result. The lanes lie along X.
  Lowering in_operand(std::size_t k, const Index& line, const Index& term, const Lanes&, bool aligned_rows) const;
  /// Stores all that follows from some totals, which have to be named. The position counts from the tile's corner.
  /// Lanes outside the result are dropped.
  void write_results(const Value& row, const Value& column, const Value& totals) const;
  /// The work of that for each element.
  unsigned cost_of_results() const;
  /// That of computing an element of operand k.
  unsigned cost_of_operand(std::size_t k) const;

  /// The scratch memory, and there the totals of the `slot`th task.
  Value scratch() const { return as_array_of(kernel_.signature.partials(), type); }
  Value totals_of(const Value& slot) const;
  /// Where an element of the tile lies among those.
  Value place_of(const Value& row, const Value& column) const;

  const Id id;
  const Type type;
  const prim::MatrixProduct attributes;

 private:
  Position position_in(Id array, const Index& x, const Index& y) const;

  KernelWriter& kernel_;
  Value tile_rows_, tile_columns_;
  Value block_, matrix_, first_row_, first_column_;
};

}  // namespace steep::detail::jit
