// Records reads of a box as slices, and writes to one as an Update, or as a scatter if it is strided.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <steep/error.hpp>
#include <steep/range.hpp>
#include <steep/rearrange.hpp>
#include <string>
#include <vector>

#include "lib/language/compose.hpp"
#include "lib/language/index_range.hpp"
#include "lib/language/writes.hpp"

namespace steep::detail {
namespace {

std::string spelled(const Range& range) {
  if (!range.end) return fmt::format("Range{{{}}}", range.begin);
  if (range.step == 1) return fmt::format("Range{{{}, {}}}", range.begin, *range.end);
  return fmt::format("Range{{{}, {}, {}}}", range.begin, *range.end, range.step);
}

void select_range(Selection& selection, Axis axis, const Range& range) {
  if (range.step == 0) throw ArgumentError(fmt::format("indexing: the step of {} must not be 0", spelled(range)));
  const auto extent = static_cast<std::int64_t>(selection.whole[axis]);
  const bool rises = range.step > 0;
  // A bound may lie one past the last position that the range could reach.
  const std::int64_t least = rises ? 0 : -1, most = extent + least;
  const auto position_of = [&](std::int64_t bound) {
    const std::int64_t position = bound < 0 ? bound + extent : bound;
    if (position < least || position > most)
      throw IndexError(fmt::format("indexing: {} is outside a {} of {}", spelled(range), name_of(axis), extent));
    return position;
  };
  const std::int64_t first = position_of(range.begin), off_the_array = rises ? most : least;
  const std::int64_t end = range.end ? position_of(*range.end) : off_the_array;
  const std::int64_t beyond_last = rises ? 1 : -1;
  const std::int64_t count = (end - first) * beyond_last <= 0 ? 0 : (end - beyond_last - first) / range.step + 1;
  selection.box[axis] = static_cast<std::size_t>(count);
  selection.axes[ordinal(axis)] = {count == 0 ? 0 : first, count <= 1 ? 1 : range.step, {}};
}

void select_position(Selection& selection, Axis axis, std::int64_t position) {
  if (static_cast<std::size_t>(position) >= selection.whole[axis]) {
    throw IndexError(fmt::format("indexing: the index {} is outside a {} of {}{}", position, name_of(axis),
                                 selection.whole[axis], position < 0 ? "; only a Range counts from the end" : ""));
  }
  selection.box[axis] = 1;
  selection.axes[ordinal(axis)].first = position;
}

void select_position(Selection& selection, Axis axis, const Value& index) {
  if (index.shape().size() != 1) {
    throw ShapeError(fmt::format("indexing: beside a Range, the index along the {} must be one element, but is {}",
                                 name_of(axis), to_string(index.shape())));
  }
  const std::size_t extent = selection.whole[axis];
  if (extent == 0) throw IndexError(fmt::format("indexing: every index is outside a {} of 0", name_of(axis)));
  Value position = convert(index, Type::I64);
  if (!range_of(index).is_inside(extent))
    position = check_index(exactly(fn::clamp, position, 0, extent - 1), checked_along(axis), index, extent);
  selection.box[axis] = 1;
  selection.axes[ordinal(axis)].position = std::move(position);
}

/// The axes along which the box has fewer positions than the array.
AxisSet partial_axes(const Selection& selection) {
  AxisSet axes = 0;
  for (const Axis axis : kAxes) {
    if (selection.box[axis] != selection.whole[axis]) axes |= only(axis);
  }
  return axes;
}

/// For a result that has had no use for the positions along some axes, but still owes their IndexErrors.
Value with_faults_of_positions(Value result, const Selection& selection, AxisSet used) {
  for (const Axis axis : kAxes) {
    const std::optional<Value>& position = selection.axes[ordinal(axis)].position;
    if (position && !has(used, axis)) result = with_faults_of(result, *position);
  }
  return result;
}

/// For steps of 1 and -1.
Value updated_box(const Value& base, const Selection& selection, Value values, Combine combine) {
  const AxisSet axes = partial_axes(selection);
  std::vector<Value> operands{base, values};
  for (const Axis axis : kAxes) {
    const auto& [first, step, position] = selection.axes[ordinal(axis)];
    if (step < 0 && values.shape()[axis] != 1) values = reverse(values, axis);
    if (!has(axes, axis)) continue;
    const std::int64_t lowest = step < 0 ? first + 1 - static_cast<std::int64_t>(selection.box[axis]) : first;
    operands.push_back(position ? *position : record_constant(lowest));
  }
  if (axes == 0 && combine == Combine::Add) return exactly(fn::add, base, values);
  if (axes == 0) return with_faults_of(spread(values, selection.box), base);
  operands[1] = spread(values, selection.box);
  return record({prim::Update::of(combine, axes, selection.box, base.shape()), base.type()}, base.shape(), operands);
}

/// The flat index of each element of the box. It is affine if the positions are.
Value flat_indices_of(const Selection& selection) {
  std::int64_t offset = 0;
  std::optional<Value> flat;
  const auto add_term = [&](const Value& positions, std::int64_t stride) {
    const Value term = stride == 1 ? positions : exactly(fn::multiply, positions, stride);
    flat = flat ? exactly(fn::add, *flat, term) : term;
  };
  for (const Axis axis : kAxes) {
    const auto& [first, step, position] = selection.axes[ordinal(axis)];
    const auto stride = static_cast<std::int64_t>(stride_of(selection.whole, axis));
    offset += first * stride;
    if (position) add_term(*position, stride);
    if (selection.box[axis] != 1) add_term(iota(Type::I64, axis, selection.box), step * stride);
  }
  return flat ? exactly(fn::add, *flat, offset) : record_constant(offset);
}

Value with_box(const Value& base, const Selection& selection, const Value& values, Combine combine) {
  if (base.shape() != selection.whole) {
    throw ShapeError(fmt::format("indexing: the array has changed its shape from {} to {} since the view was taken",
                                 to_string(selection.whole), to_string(base.shape())));
  }
  if (!broadcasts_to(values.shape(), selection.box)) {
    throw ShapeError(fmt::format("indexing: values of the shape {} do not broadcast to a box of {}",
                                 to_string(values.shape()), to_string(selection.box)));
  }
  if (has_writes(base))
    throw ArgumentError("parallel_for: its body cannot write to a Range of an array after writing to its elements");
  if (selection.box.size() == 0) return with_faults_of_positions(with_faults_of(base, values), selection, 0);
  if (std::ranges::all_of(selection.axes, [](const auto& along) { return along.step == 1 || along.step == -1; })) {
    return with_faults_of_positions(updated_box(base, selection, without_writes(values), combine), selection,
                                    partial_axes(selection));
  }
  const Value flat = flat_indices_of(selection);
  return combine == Combine::Add ? scatter_add(base, flat, values) : scatter(base, flat, values);
}

}  // namespace

Selection::Selection(const Shape& array, std::initializer_list<BoxIndex> indices) : whole(array), box(array) {
  if (indices.size() > kAxes.size())
    throw ShapeError(fmt::format("indexing: {} indices do not suit the shape {}", indices.size(), to_string(array)));
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const BoxIndex& index = indices.begin()[k];
    if (index.array != nullptr) {
      select_position(*this, kAxes[k], *index.array);
    } else if (index.position) {
      select_position(*this, kAxes[k], *index.position);
    } else {
      select_range(*this, kAxes[k], index.range);
    }
  }
}

Value read_box(const Value& array, const Selection& selection) {
  const AxisSet partial = partial_axes(selection);
  Value view = without_writes(array);
  for (const Axis axis : kAxes) {
    const auto& [first, step, position] = selection.axes[ordinal(axis)];
    if (!has(partial, axis) && step == 1) continue;
    const Operation slice(prim::Slice{axis, step != 1}, array.type());
    const Shape shape = with_extent(view.shape(), axis, selection.box[axis]);
    const Value start = position ? *position : record_constant(first);
    if (step == 1) {
      view = record(slice, shape, {&view, &start});
    } else {
      const Value stride = record_constant(step);
      view = record(slice, shape, {&view, &start, &stride});
    }
  }
  return with_faults_of_positions(view, selection, partial);
}

void write_box(Value& variable, const Selection& selection, const Value& values) {
  assign(variable, with_box(variable, selection, values, Combine::Replace));
}

void add_to_box(Value& variable, const Selection& selection, const Value& values) {
  assign(variable, with_box(variable, selection, values, Combine::Add));
}

}  // namespace steep::detail
