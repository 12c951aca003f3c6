// Builds loads, each with only the operands that its pattern needs, so that equal ones merge.
#include "jit/kernel/memory.hpp"

namespace steep::detail::jit {

Value load(const Value& array, const Value& position) {
  return {{array.type(), array.width()}, node::Load{LanePattern::Same, false}, {array, position}};
}

Value load(const Value& array, const Index& index, const Lanes& lanes, bool streams) {
  if (index.pattern == LanePattern::Same) return load(array, index.base);
  const ValueType type{array.type(), lanes.width};
  if (index.is_ramp()) return {type, node::Load{index.pattern, streams}, {array, index.base, lanes.count()}};
  return {type, node::Load{index.pattern, false}, {array, index.base, index.offsets}};
}

Value as_array_of(const Value& array, Type type, int width) {
  return {{type, width, array.full_type().points_to}, node::Primitive::Cast, {array}};
}

}  // namespace steep::detail::jit
