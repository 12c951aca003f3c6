// What can be proved about an integer index when it is recorded.
#pragma once

#include <optional>

#include "core/ir/affine.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {

using AffineIndex = AffineForm<Node*>;

struct IndexRange {
  std::int64_t low = INT64_MIN, high = INT64_MAX;
  std::optional<AffineIndex> affine = {};  ///< with one, `low` and `high` are both reached

  bool is_inside(std::size_t extent) const { return low >= 0 && static_cast<std::size_t>(high) < extent; }
};

/// It follows constants, positions and the passes of loops through a short stretch of integer arithmetic.
IndexRange range_of(const Value& index);
/// Whether it numbers the elements of a shape in flat order.
bool is_flat_order(const AffineIndex&, const Shape&);

}  // namespace steep::detail
