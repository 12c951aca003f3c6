// Records reads and writes of a box whose start may move with the passes of loops.
#pragma once

#include <steep/detail/value.hpp>

#include "core/ir/attributes.hpp"
#include "lib/language/index_range.hpp"

namespace steep::detail {

/// A Slice along each axis that the box does not fill.
Value record_slices(Value array, const MovingBox<Node*>&);
/// An Update. The values have the box's elements in flat order, in any shape.
Value record_update(Combine, const Value& base, const MovingBox<Node*>&, const Value& values);

}  // namespace steep::detail
