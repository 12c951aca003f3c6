// Records reductions, and the statistics that follow from them.
#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>
#include <steep/reduce.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

using MaybeAxis = std::optional<Axis>;

AxisSet axes_of(MaybeAxis axis) { return axis ? only(*axis) : kItemAxes; }
std::size_t length_of(const Value& array, MaybeAxis axis) { return extent_of(array.shape(), axes_of(axis)); }

Value reduce(Reducer reducer, const Value& array, MaybeAxis axis) {
  const Shape& shape = array.shape();
  return reduce(reducer, array, axes_of(axis), axis ? with_extent(shape, *axis, 1) : Shape(1, 1, 1, shape.batch));
}

Value extreme(std::string_view operation, Reducer reducer, const Value& array, MaybeAxis axis) {
  if (length_of(array, axis) == 0)
    throw ShapeError(
        fmt::format("{}: the shape {} leaves nothing to choose from", operation, to_string(array.shape())));
  return reduce(reducer, array, axis);
}

}  // namespace

Value reduce(Reducer reducer, const Value& array, AxisSet axes, const Shape& result) {
  const std::size_t length = extent_of(array.shape(), axes);
  const Type type = finds_position(reducer) ? Type::I64 : array.type();
  const auto long_ones = static_cast<AxisSet>(long_axes(array.shape()) & axes);
  const bool is_short = count_axes(long_ones) == 1 && length > 1 && length <= prim::ShortSum::kLongest;
  if (reducer == Reducer::Sum && is_short && result.size() > 1 && result == reduced(array.shape(), axes))
    return record({prim::ShortSum{first_axis(long_ones), static_cast<std::uint8_t>(length)}, type}, result, {&array});
  if (length > 1) return record({prim::Reduce{reducer, axes}, type}, result, {&array});
  if (length == 1 && (reducer <= Reducer::Max || reducer == Reducer::RunningMean)) return reshape(array, result);
  // Over masks, the minimum is all_of.
  return with_faults_of(full(type, result, reducer == Reducer::Product || reducer == Reducer::Min ? 1 : 0), array);
}

std::vector<Value> reduce_blocks(Reducer reducer, const Value& array, std::size_t block) {
  const std::size_t size = array.shape().width, count = size / block, whole = count * block;
  const std::size_t rows = extent_of(array.shape(), all_but(Axis::X));
  const auto stretch = [&](std::size_t begin, std::size_t end) {
    return end - begin == size ? array : slice(array, Axis::X, begin, end, 1);
  };
  std::vector<Value> results;
  if (count > 0) {
    const Value source = stretch(0, whole);
    const Value blocks =
        record({prim::Reshape{.has_whole_rows = true}, array.type()}, {block, count * rows}, {&source});
    results.push_back(reduce(reducer, blocks, only(Axis::X), count * rows));
  }
  if (whole < size) results.push_back(reduce(reducer, stretch(whole, size), only(Axis::X), rows));
  return results;
}

Value reduce_sum(const Value& array, MaybeAxis axis) { return reduce(Reducer::Sum, array, axis); }
Value reduce_product(const Value& array, MaybeAxis axis) { return reduce(Reducer::Product, array, axis); }
Value reduce_any_of(const Value& array, MaybeAxis axis) { return reduce(Reducer::Max, array, axis); }
Value reduce_all_of(const Value& array, MaybeAxis axis) { return reduce(Reducer::Min, array, axis); }
Value reduce_min(const Value& array, MaybeAxis axis) { return extreme("min", Reducer::Min, array, axis); }
Value reduce_max(const Value& array, MaybeAxis axis) { return extreme("max", Reducer::Max, array, axis); }
Value reduce_argmin(const Value& array, MaybeAxis axis) { return extreme("argmin", Reducer::ArgMin, array, axis); }
Value reduce_argmax(const Value& array, MaybeAxis axis) { return extreme("argmax", Reducer::ArgMax, array, axis); }

Value reduce_mean(const Value& array, MaybeAxis axis) {
  return exactly(fn::divide, reduce_sum(array, axis), length_of(array, axis));
}

Value reduce_variance(const Value& array, MaybeAxis axis) {
  return exactly(fn::divide, reduce(Reducer::SquaredDeviations, array, axis),
                 std::max<std::size_t>(length_of(array, axis), 1) - 1);
}

Value reduce_stddev(const Value& array, MaybeAxis axis) { return exactly(fn::sqrt, reduce_variance(array, axis)); }

Value cumsum(const Value& array, Axis axis) {
  if (array.shape()[axis] == 1) return array;
  return record({prim::Scan{axis}, array.type()}, array.shape(), {&array});
}

}  // namespace steep::detail
