// Each start is a Constant, or arithmetic on the counters of loops.
#include "lib/language/moving_box.hpp"

#include <steep/rearrange.hpp>
#include <vector>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

Value record_start(const AffineIndex& start) {
  Value position = record_constant(start.base);
  for (const AffineIndex::Term& term : start.terms) {
    if (term.counter)
      position = exactly(fn::add, exactly(fn::multiply, handle_of(**term.counter), term.stride), position);
  }
  return position;
}

}  // namespace

Value record_slices(Value array, const MovingBox<Node*>& box) {
  for (const Axis axis : kAxes) {
    if (box.shape[axis] == array.shape()[axis]) continue;
    const Value start = record_start(box.starts[ordinal(axis)]);
    array = record({prim::Slice{axis, false}, array.type()}, with_extent(array.shape(), axis, box.shape[axis]),
                   {&array, &start});
  }
  return array;
}

Value record_update(Combine combine, const Value& base, const MovingBox<Node*>& box, const Value& values) {
  std::vector<Value> operands{base, reshape(values, box.shape)};
  AxisSet axes = 0;
  for (const Axis axis : kAxes) {
    if (box.shape[axis] == base.shape()[axis]) continue;
    axes |= only(axis);
    operands.push_back(record_start(box.starts[ordinal(axis)]));
  }
  if (axes == 0 && combine == Combine::Replace) return with_faults_of(operands[1], base);
  return record({prim::Update::of(combine, axes, box.shape, base.shape()), base.type()}, base.shape(), operands);
}

}  // namespace steep::detail
