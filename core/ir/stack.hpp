// An array that holds a value for each pass of a loop. The values lie one after another along the batch axis.
#pragma once

#include "core/ir/primitives.hpp"

namespace steep::detail {

inline Shape stack_shape(const Shape& each, std::size_t count) {
  return with_extent(each, Axis::Batch, each.batch * count);
}

/// Where a value starts. `slot` is a single I64.
inline Id stack_start(TraceBuilder& out, const Shape& each, Id slot) {
  return each.batch == 1 ? slot : out.call(fn::multiply, {slot, out.constant(Type::I64, each.batch)});
}

inline Id with_slot(TraceBuilder& out, Id stack, Id slot, Id value) {
  const Shape each = out.shape(value), all = out.shape(stack);
  const auto update = prim::Update::of(Combine::Replace, only(Axis::Batch), each, all);
  return out.add({update, out.type(stack)}, all, {stack, value, stack_start(out, each, slot)});
}

inline Id in_slot(TraceBuilder& out, Id stack, Id slot, const Shape& each) {
  return out.add({prim::Slice{Axis::Batch, false}, out.type(stack)}, each, {stack, stack_start(out, each, slot)});
}

}  // namespace steep::detail
