// Records slices, shifts, transposes and joins, all as index arithmetic.
#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>

#include "core/support/text.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

std::int64_t extent(const Value& array, Axis axis) { return static_cast<std::int64_t>(array.shape()[axis]); }

/// In NumPy a negative position counts from the end.
void require_not_negative(std::string_view operation, std::size_t position, const Value& array, Axis axis) {
  if (as_written(position) >= 0) return;
  throw IndexError(fmt::format("{}: the position {} is negative, and so outside a {} of {}; none counts from the end",
                               operation, as_written(position), name_of(axis), extent(array, axis)));
}

/// `count` positions along an axis, from `start` on. Only a Stride takes the step.
Value view(Kind kind, const Value& array, Axis axis, std::int64_t count, std::int64_t start, std::int64_t step = 1) {
  const bool few_repeat = kind == Kind::Clamp && 4 * extent(array, axis) >= 3 * count;
  const Operation op{.kind = kind, .type = array.type(), .axes = only(axis), .detail = few_repeat};
  const Shape shape = with_extent(array.shape(), axis, static_cast<std::size_t>(count));
  const Value first = record_constant(start);
  if (kind != Kind::Stride) return record(op, shape, {&array, &first});
  const Value stride = record_constant(step);
  return record(op, shape, {&array, &first, &stride});
}

/// `values` at the positions from `begin` on, out of `count`, and `elsewhere` at the others.
Value overlay(const Value& values, Axis axis, std::int64_t begin, std::int64_t count, const Operand& elsewhere) {
  // A position before `begin` wraps to a large unsigned one, so one comparison tests both ends.
  const bool narrow = std::max(count, extent(values, axis)) <= INT32_MAX / 2;
  const Value positions =
      iota(narrow ? Type::U32 : Type::U64, axis, with_extent({}, axis, static_cast<std::size_t>(count)));
  const Number offset = narrow ? Number(static_cast<std::uint32_t>(begin)) : Number(static_cast<std::uint64_t>(begin));
  const Value inside = exactly("isless", exactly("subtract", positions, offset), extent(values, axis));
  return apply_exact(find_function("cond"), values.type(),
                     {inside, view(Kind::Clamp, values, axis, count, -begin), elsewhere});
}

/// Joins parts that are not empty. Pairing neighbours in rounds keeps the expression shallow.
Value join(std::vector<Value> parts, Axis axis) {
  for (std::size_t gap = 1; gap < parts.size(); gap *= 2) {
    for (std::size_t k = 0; k + gap < parts.size(); k += 2 * gap) {
      const std::int64_t first = extent(parts[k], axis), both = first + extent(parts[k + gap], axis);
      const Value second = std::move(parts[k + gap]);
      parts[k] = overlay(second, axis, first, both, view(Kind::Clamp, parts[k], axis, both, 0));
    }
  }
  return parts[0];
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
  return view(step == 1 || count <= 1 ? Kind::Slice : Kind::Stride, array, axis, static_cast<std::int64_t>(count),
              static_cast<std::int64_t>(begin), static_cast<std::int64_t>(step));
}

Value reverse(const Value& array, Axis axis) {
  return view(Kind::Stride, array, axis, extent(array, axis), extent(array, axis) - 1, -1);
}

Value shift(const Value& array, Axis axis, std::ptrdiff_t by, Edge edge) {
  const std::int64_t count = extent(array, axis);
  if (count == 0) return array;
  if (edge == Edge::Wrap) return view(Kind::Wrap, array, axis, count, (count - by % count) % count);
  const std::int64_t distance = std::clamp<std::int64_t>(by, -count, count);
  return edge == Edge::Clamp ? view(Kind::Clamp, array, axis, count, -distance)
                             : overlay(array, axis, distance, count, 0);
}

Value swap_axes(const Value& array, Axis a, Axis b) {
  if (a == b) return array;
  Shape shape = array.shape();
  std::swap(shape[a], shape[b]);
  const auto both = static_cast<AxisSet>(only(a) | only(b));
  const auto between = static_cast<AxisSet>(2 * std::bit_floor(both) - 1 - axes_below(both));
  // With at most one long axis among them, no element moves.
  if (std::popcount(static_cast<AxisSet>(long_axes(shape) & between)) <= 1) return reshape(array, shape);
  return record({.kind = Kind::Swap, .type = array.type(), .axes = both}, shape, {&array});
}

Value reshape(const Value& array, const Shape& shape) {
  if (checked(shape).size() != array.shape().size()) {
    throw ShapeError(fmt::format("reshape: the shape {} has {} elements, but {} has {}", to_string(array.shape()),
                                 array.shape().size(), to_string(shape), shape.size()));
  }
  return shape == array.shape() ? array : record({.kind = Kind::Reshape, .type = array.type()}, shape, {&array});
}

Value spread(const Value& array, const Shape& shape) {
  if (broadcast("spread", array.shape(), checked(shape)) != shape) {
    throw ShapeError(
        fmt::format("spread: the shape {} does not broadcast to {}", to_string(array.shape()), to_string(shape)));
  }
  static const Function& copy = find_function("copy");
  return shape == array.shape() ? array : record(function_operation(copy, array.type()), shape, {&array});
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
  return count == 0 ? with_faults_of(array, values)
                    : overlay(values, axis, static_cast<std::int64_t>(begin), extent(array, axis), array);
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
  Value result = used.empty() ? full(parts[0].type(), shape, 0) : spread(join(std::move(used), axis), shape);
  for (const Value& part : parts) {
    if (!is_used(part)) result = with_faults_of(result, part);
  }
  return result;
}

}  // namespace steep::detail
