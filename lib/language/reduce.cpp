// Records reductions, and the statistics that follow from them.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>
#include <steep/reduce.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

std::size_t length_of(const Value& array, ReducedAxes axes) { return extent_of(array.shape(), axes.set); }

/// The axes that lie between those of a set, and are not in it.
AxisSet gaps_in(AxisSet axes) {
  if (axes == 0) return 0;
  const unsigned up_to_last = 2 * std::bit_floor(unsigned{axes}) - 1;
  return static_cast<AxisSet>(up_to_last & ~unsigned{axes_below(axes)} & ~unsigned{axes});
}

Value reduce(Reducer reducer, Value array, ReducedAxes over) {
  const Shape result = reduced(array.shape(), over.set);
  AxisSet axes = over.set;
  if (gaps_in(axes) != 0) {
    // An axis of one position can be on either side.
    const AxisSet long_ones = long_axes(array.shape());
    axes &= long_ones;
    axes |= static_cast<AxisSet>(gaps_in(axes) & ~long_ones);
  }
  // The engines reduce neighbouring axes. So a gap moves up, which keeps the order on each side and never moves X.
  while (gaps_in(axes) != 0) {
    const auto gap = static_cast<std::size_t>(std::bit_width(unsigned{gaps_in(axes)})) - 1;
    array = swap_axes(array, kAxes[gap], kAxes[gap + 1]);
    axes ^= static_cast<AxisSet>(only(kAxes[gap]) | only(kAxes[gap + 1]));
  }
  return reduce(reducer, array, axes, result);
}

Value extreme(std::string_view operation, Reducer reducer, const Value& array, ReducedAxes axes) {
  if (length_of(array, axes) == 0)
    throw ShapeError(
        fmt::format("{}: the shape {} leaves nothing to choose from", operation, to_string(array.shape())));
  return reduce(reducer, array, axes);
}

}  // namespace

AxisSet distinct_axes(std::string_view operation, std::initializer_list<Axis> list) {
  AxisSet axes = 0;
  for (const Axis axis : list) {
    if (has(axes, axis)) throw ArgumentError(fmt::format("{}: the axes list the {} twice", operation, name_of(axis)));
    axes |= only(axis);
  }
  return axes;
}

ReducedAxes::ReducedAxes(Axis axis) : set(only(axis)) {}
ReducedAxes::ReducedAxes(const char* operation, std::initializer_list<Axis> list)
    : set(distinct_axes(operation, list)) {}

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

Value reduce_sum(const Value& array, ReducedAxes axes) { return reduce(Reducer::Sum, array, axes); }
Value reduce_product(const Value& array, ReducedAxes axes) { return reduce(Reducer::Product, array, axes); }
Value reduce_any_of(const Value& array, ReducedAxes axes) { return reduce(Reducer::Max, array, axes); }
Value reduce_all_of(const Value& array, ReducedAxes axes) { return reduce(Reducer::Min, array, axes); }
Value reduce_min(const Value& array, ReducedAxes axes) { return extreme("min", Reducer::Min, array, axes); }
Value reduce_max(const Value& array, ReducedAxes axes) { return extreme("max", Reducer::Max, array, axes); }
Value reduce_argmin(const Value& array, ReducedAxes axes) { return extreme("argmin", Reducer::ArgMin, array, axes); }
Value reduce_argmax(const Value& array, ReducedAxes axes) { return extreme("argmax", Reducer::ArgMax, array, axes); }

Value reduce_mean(const Value& array, ReducedAxes axes) {
  return exactly(fn::divide, reduce_sum(array, axes), length_of(array, axes));
}

Value reduce_variance(const Value& array, ReducedAxes axes) {
  return exactly(fn::divide, reduce(Reducer::SquaredDeviations, array, axes),
                 std::max<std::size_t>(length_of(array, axes), 1) - 1);
}

Value reduce_stddev(const Value& array, ReducedAxes axes) { return exactly(fn::sqrt, reduce_variance(array, axes)); }

}  // namespace steep::detail
