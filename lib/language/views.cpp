// Records slices, shifts, transposes, joins and pads, all as index arithmetic.
#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>
#include <steep/numeric.hpp>
#include <steep/rearrange.hpp>

#include "core/ir/scalar.hpp"
#include "core/support/text.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

// Each element of a joined view computes every part.
constexpr std::size_t kMostJoinedParts = 16;

std::int64_t extent(const Value& array, Axis axis) { return static_cast<std::int64_t>(array.shape()[axis]); }

/// In NumPy a negative position counts from the end.
void require_not_negative(std::string_view operation, std::size_t position, const Value& array, Axis axis) {
  if (as_written(position) >= 0) return;
  throw IndexError(fmt::format("{}: the position {} is negative, and so outside a {} of {}; none counts from the end",
                               operation, as_written(position), name_of(axis), extent(array, axis)));
}

/// `count` positions along a view's axis, from `start` on.
template <class View>
Value view(View kind, const Value& array, std::size_t count, std::int64_t start) {
  const Value first = record_constant(start);
  return record({kind, array.type()}, with_extent(array.shape(), kind.axis, count), {&array, &first});
}

Value clamped(const Value& array, Axis axis, std::size_t count, std::int64_t start) {
  return view(prim::Clamp::of(axis, array.shape()[axis], count), array, count, start);
}

Value strided(const Value& array, Axis axis, std::size_t count, std::int64_t start, std::int64_t step) {
  const Value first = record_constant(start), stride = record_constant(step);
  return record({prim::Slice{axis, true}, array.type()}, with_extent(array.shape(), axis, count),
                {&array, &first, &stride});
}

/// `base`, with `values` at the positions from `begin` on, out of `count`.
Value overlay(const Value& base, Axis axis, std::int64_t begin, std::size_t count, const Value& values) {
  const Shape shape = with_extent(broadcast("concat", base.shape(), values.shape(), all_but(axis)), axis, count);
  const Value start = record_constant(begin);
  return record({prim::Update::of(Combine::Replace, only(axis), values.shape(), shape), base.type()}, shape,
                {&base, &values, &start});
}

/// Writes parts that are not empty into one array. Each write is a patch, and so their number builds nothing.
Value stack(std::span<const Value> parts, Axis axis, const Shape& shape) {
  Value whole = record({prim::Blank{}, parts[0].type()}, shape);
  std::int64_t begin = 0;
  for (const Value& part : parts) {
    whole = overlay(whole, axis, begin, shape[axis], spread(part, with_extent(shape, axis, part.shape()[axis])));
    begin += extent(part, axis);
  }
  return whole;
}

/// Joins a few parts that are not empty, as a view. Pairing neighbours in rounds keeps the expression shallow.
Value join(std::vector<Value> parts, Axis axis) {
  for (std::size_t gap = 1; gap < parts.size(); gap *= 2) {
    for (std::size_t k = 0; k + gap < parts.size(); k += 2 * gap) {
      const Value second = std::move(parts[k + gap]);
      const std::size_t both = parts[k].shape()[axis] + second.shape()[axis];
      parts[k] = overlay(clamped(parts[k], axis, both, 0), axis, extent(parts[k], axis), both, second);
    }
  }
  return parts[0];
}

/// `count` positions from `start` on, which go round the axis as often as they need.
Value cycled(const Value& array, Axis axis, std::size_t count, std::int64_t start) {
  const Value positions = exactly(fn::add, iota(Type::I64, Axis::X, count), start);
  return swap_axes(gather_floor(swap_axes(array, Axis::X, axis), positions, nullptr), Axis::X, axis);
}

/// Throws ShapeError unless an extent that an operation works out is one that a Shape can have.
std::size_t checked_extent(std::string_view operation, const Value& array, Axis axis, scalar::Uint128 wanted) {
  if (wanted <= INT64_MAX) return static_cast<std::size_t>(wanted);
  throw ShapeError(fmt::format("{}: a {} of {} would become {}, which is too large", operation, name_of(axis),
                               extent(array, axis), wanted));
}

}  // namespace

Value slice(const Value& array, Axis axis, std::size_t begin, std::size_t end, std::size_t step) {
  if (as_written(step) <= 0)
    throw ArgumentError(fmt::format("slice: the step is {}, but must be positive", as_written(step)));
  require_not_negative("slice", begin, array, axis);
  require_not_negative("slice", end, array, axis);
  if (std::max(begin, end) > array.shape()[axis]) {
    throw IndexError(
        fmt::format("slice: {} to {} is outside a {} of {}", begin, end, name_of(axis), array.shape()[axis]));
  }
  if (begin > end) throw ArgumentError(fmt::format("slice: it begins at {}, after its end at {}", begin, end));
  const std::size_t count = begin == end ? 0 : (end - begin - 1) / step + 1;
  const auto start = static_cast<std::int64_t>(begin);
  if (step == 1 || count <= 1) return view(prim::Slice{axis, false}, array, count, start);
  return strided(array, axis, count, start, static_cast<std::int64_t>(step));
}

Value reverse(const Value& array, Axis axis) {
  return strided(array, axis, array.shape()[axis], extent(array, axis) - 1, -1);
}

Value shift(const Value& array, Axis axis, std::ptrdiff_t by, Edge edge) {
  const std::size_t count = array.shape()[axis];
  const std::int64_t length = extent(array, axis);
  if (count == 0) return array;
  if (edge == Edge::Wrap) return view(prim::Wrap{axis}, array, count, (length - by % length) % length);
  const std::int64_t distance = std::clamp<std::int64_t>(by, -length, length);
  if (edge == Edge::Clamp) return clamped(array, axis, count, -distance);
  prim::Update update = prim::Update::of(Combine::Replace, only(axis), array.shape(), array.shape());
  update.is_shift = true;
  const Value zero = full(array.type(), {}, 0), start = record_constant(distance);
  return record({update, array.type()}, array.shape(), {&zero, &array, &start});
}

Value swap_axes(const Value& array, Axis a, Axis b) {
  if (a == b) return array;
  const prim::Swap swap = prim::Swap::of(a, b);
  const Shape shape = swap.applied_to(array.shape());
  return swap.moves_elements_of(shape) ? record({swap, array.type()}, shape, {&array}) : reshape(array, shape);
}

Value permute(const Value& array, std::initializer_list<Axis> order) {
  const AxisSet listed = distinct_axes("permute", order);
  std::vector<Axis> wanted(order);
  std::ranges::copy_if(kAxes, std::back_inserter(wanted), [&](Axis axis) { return !has(listed, axis); });
  Value result = array;
  std::array sources = kAxes;  // for each axis of the result so far
  for (std::size_t k = 0; k < kAxes.size(); ++k) {
    const auto now = static_cast<std::size_t>(std::ranges::find(sources, wanted[k]) - sources.begin());
    result = swap_axes(result, kAxes[k], kAxes[now]);
    std::swap(sources[k], sources[now]);
  }
  return result;
}

Value reshape(const Value& array, const Shape& shape) {
  if (checked(shape).size() != array.shape().size()) {
    throw ShapeError(fmt::format("reshape: the shape {} has {} elements, but {} has {}", to_string(array.shape()),
                                 array.shape().size(), to_string(shape), shape.size()));
  }
  return shape == array.shape() ? array : record({prim::Reshape{}, array.type()}, shape, {&array});
}

Value spread(const Value& array, const Shape& shape) {
  if (broadcast("spread", array.shape(), checked(shape)) != shape) {
    throw ShapeError(
        fmt::format("spread: the shape {} does not broadcast to {}", to_string(array.shape()), to_string(shape)));
  }
  return shape == array.shape() ? array : record(function_operation(fn::copy, array.type()), shape, {&array});
}

Value with_slice(const Value& array, Axis axis, std::size_t begin, const Value& values) {
  const std::size_t length = array.shape()[axis], count = values.shape()[axis];
  if (broadcast("with_slice", array.shape(), values.shape(), all_but(axis)) != array.shape()) {
    throw ShapeError(fmt::format("with_slice: values of the shape {} do not fit the shape {}",
                                 to_string(values.shape()), to_string(array.shape())));
  }
  require_not_negative("with_slice", begin, array, axis);
  if (begin > length || count > length - begin) {
    throw IndexError(
        fmt::format("with_slice: {} positions from {} are outside a {} of {}", count, begin, name_of(axis), length));
  }
  if (count == 0) return with_faults_of(array, values);
  const bool is_small = count <= length / prim::kLeastPatchShare;
  const Value box = is_small ? spread(values, with_extent(array.shape(), axis, count)) : values;
  return overlay(array, axis, static_cast<std::int64_t>(begin), length, box);
}

Value concat(const std::vector<Value>& parts, Axis axis) {
  if (parts.empty()) throw ShapeError("concat: there are no parts");
  Shape shape = parts[0].shape();
  for (const Value& part : std::span(parts).subspan(1)) {
    shape =
        with_extent(broadcast("concat", shape, part.shape(), all_but(axis)), axis, shape[axis] + part.shape()[axis]);
  }
  const auto is_used = [&](const Value& part) { return shape.size() != 0 && part.shape()[axis] != 0; };
  std::vector<Value> used;
  std::ranges::copy_if(parts, std::back_inserter(used), is_used);
  Value result = full(parts[0].type(), shape, 0);
  if (used.size() > kMostJoinedParts) {
    result = stack(used, axis, shape);
  } else if (!used.empty()) {
    result = spread(join(std::move(used), axis), shape);
  }
  for (const Value& part : parts) {
    if (!is_used(part)) result = with_faults_of(result, part);
  }
  return result;
}

Value pad(const Value& array, Axis axis, std::size_t before, std::size_t after, Edge edge) {
  const std::size_t length = array.shape()[axis];
  const std::size_t count = checked_extent("pad", array, axis, scalar::Uint128{length} + before + after);
  if (count == length) return array;
  if (length == 0 && edge != Edge::Zero) {
    throw ShapeError(fmt::format("pad: the shape {} has a {} of 0, so there is nothing to wrap or clamp to",
                                 to_string(array.shape()), name_of(axis)));
  }
  const Value zeros = full(array.type(), with_extent(array.shape(), axis, count), 0);
  if (array.shape().size() == 0) return with_faults_of(zeros, array);
  const auto start = static_cast<std::int64_t>(before);
  if (edge == Edge::Zero) return overlay(zeros, axis, start, count, array);
  if (edge == Edge::Clamp) return clamped(array, axis, count, -start);
  if (std::max(before, after) > length) return cycled(array, axis, count, -start);
  return concat({slice(array, axis, length - before, length, 1), array, slice(array, axis, 0, after, 1)}, axis);
}

Value repeat(const Value& array, Axis axis, std::size_t times) {
  const std::size_t length = array.shape()[axis];
  const std::size_t count = checked_extent("repeat", array, axis, scalar::Uint128{length} * times);
  const Shape shape = checked(with_extent(array.shape(), axis, count));
  if (shape.size() == 0) return with_faults_of(full(array.type(), shape, 0), array);
  if (times == 1 || length == 1) return spread(array, shape);
  // The copies lie along a new axis, just below the one that is repeated.
  const Split split(array.shape(), only(axis));
  const std::size_t above = split.length * split.outer;
  return reshape(spread(reshape(array, {split.inner, 1, above}), {split.inner, times, above}), shape);
}

}  // namespace steep::detail
