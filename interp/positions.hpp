// The operations whose elements depend on their position: indices, broadcasts, views, gathers and sparse products.
#pragma once

#include <span>

#include "core/ir/operation.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

/// Some flat positions of a shape.
struct Range {
  std::size_t first, count;
};

struct Computation {
  const Operation& op;
  const Shape& own;
  const Shape& shape;  ///< that the range is in, which `own` broadcasts to
};

/// An Iota, a Random, a Function or a view. `operands` has each one's elements in the range, but for a view's source.
/// `index_types` are those of the operands after the first.
void compute(Computation, const Source& viewed, const std::array<const void*, kMostOperands>& operands,
             std::array<Type, 2> index_types, Range, void* out);
void read_broadcast(const Source&, const Shape&, Range, void* out);
void multiply_sparse(Axis, const Source& right, const Source& columns, const Source& values, const Shape&, Range,
                     void* out);

}  // namespace steep::detail::interp
