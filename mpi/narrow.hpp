// Gives the instructions of a widened trace the form that a process records them in.
#pragma once

#include "mpi/widen.hpp"

namespace steep::detail::mpi {

struct Narrowing {
  Widening widening;
  const Layout& layout;

  bool is_split(const Shape& shape) const { return shape.width == widening.width; }
  Shape operator()(const Shape& shape) const {
    return is_split(shape) ? with_extent(shape, Axis::X, layout.size()) : shape;
  }
  /// A product's attributes follow its sizes. `first` is the shape that its first operand has now.
  Operation operation(const InstructionView&, const Shape& first) const;
  /// Whether it is a draw that needs the stretch's start as its last operand.
  bool is_shifted_draw(const InstructionView&) const;
  /// A loop's body, for this process's columns.
  Trace body(const Trace&) const;
};

/// The graph has no table. So each Table becomes a gather from a further Parameter, whose array is added to the list.
Trace with_table_as_arrays(const Trace&, std::vector<Value>& arguments, const Narrowing&);

}  // namespace steep::detail::mpi
