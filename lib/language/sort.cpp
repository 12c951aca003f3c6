// Records sorts, and quantiles, which select the elements around their rank.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>

#include "core/support/float_mode.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

/// The engines sort rows of numbers. Other axes are turned into rows and back.
Value record_sort(prim::Sort sort, const Value& array, Axis axis) {
  const Value rows = swap_axes(convert(array, arithmetic_type(array.type())), Axis::X, axis);
  return swap_axes(record({sort, sort.gives_positions ? Type::I64 : rows.type()}, rows.shape(), {&rows}), Axis::X,
                   axis);
}

/// For each batch item, a row of the elements that have these ranks.
Value select(const Value& array, std::span<const std::size_t> ranks) {
  const Shape rows(extent_of(array.shape(), kItemAxes), 1, 1, array.shape().batch);
  std::vector<Value> operands{reshape(array, rows)};
  for (const std::size_t rank : ranks)
    operands.push_back(record_constant(static_cast<std::int64_t>(std::min(rank, rows.width - 1))));
  Value selected = record({prim::Select{}, array.type()}, with_extent(rows, Axis::X, ranks.size()), operands);
  compute_with_siblings(selected, array);
  return selected;
}

}  // namespace

Value sort(const Value& array, Axis axis) {
  return array.shape()[axis] == 1 ? array : convert(record_sort({.gives_positions = false}, array, axis), array.type());
}

Value argsort(const Value& array, Axis axis) {
  return array.shape()[axis] == 1 ? with_faults_of(full(Type::I64, array.shape(), 0), array)
                                  : record_sort({.gives_positions = true}, array, axis);
}

Value quantile(const Value& array, double q) {
  if (!(q >= 0 && q <= 1)) throw ArgumentError(fmt::format("quantile: q is {}, which is not from 0 to 1", q));
  const DefaultFloatMode mode;
  const std::size_t count = extent_of(array.shape(), kItemAxes), items = array.shape().batch;
  if (count == 0)
    return with_faults_of(full(array.type(), {1, 1, 1, items}, std::numeric_limits<double>::quiet_NaN()), array);

  const double rank = q * static_cast<double>(count - 1), fraction = rank - std::floor(rank);
  // Starting from the nearer neighbour keeps the result between the two, and exact at each.
  const auto lower = static_cast<std::size_t>(rank);
  const std::array ranks{fraction < 0.5 ? lower : lower + 1, fraction < 0.5 && fraction > 0 ? lower + 1 : lower,
                         count - 1};
  const Value selected = select(array, ranks);
  const auto at = [&](std::size_t k) { return slice(selected, Axis::X, k, k + 1, 1); };
  const Value near = at(0), far = at(1), last = at(2);
  const double weight = std::min(fraction, 1 - fraction);
  // The gap between finite neighbours can overflow. Weighting each first cannot, but rounds more.
  const Value gap = exactly(fn::subtract, far, near);
  const Value wide_move =
      exactly(fn::subtract, exactly(fn::multiply, far, weight), exactly(fn::multiply, near, weight));
  const Value between =
      exactly(fn::add, near, exactly(fn::cond, exactly(fn::isinf, gap), wide_move, exactly(fn::multiply, gap, weight)));
  return exactly(fn::cond, exactly(fn::isnan, last), last, exactly(fn::cond, exactly(fn::isinf, near), near, between));
}

}  // namespace steep::detail
