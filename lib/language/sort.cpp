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
#include "lib/runtime/host_data.hpp"

namespace steep::detail {
namespace {

/// The engines sort rows of numbers. Other axes are turned into rows and back.
Value record_sort(prim::Sort sort, const Value& array, Axis axis) {
  const Value rows = swap_axes(convert(array, arithmetic_type(array.type())), Axis::X, axis);
  return swap_axes(record({sort, sort.gives_positions ? Type::I64 : rows.type()}, rows.shape(), {&rows}), Axis::X,
                   axis);
}

/// For each row of `array`, a row of the elements that have these ranks.
Value at_ranks(const Value& rows, const Value& array, const std::vector<std::uint64_t>& ranks) {
  // The JIT selects 16 ranks at a time. By the cost model, three such rounds are still only half a sort.
  constexpr std::size_t kMostSelectedRanks = 48;
  if (ranks.size() > kMostSelectedRanks)
    return gather_floor(sort(rows, Axis::X), array_from_bits(Type::I64, ranks.size(), ranks), nullptr);
  std::vector<Value> operands{rows};
  for (const std::uint64_t rank : ranks) operands.push_back(record_constant(static_cast<std::int64_t>(rank)));
  Value selected = record({prim::Select{}, rows.type()}, with_extent(rows.shape(), Axis::X, ranks.size()), operands);
  compute_with_siblings(selected, array);
  return selected;
}

/// From `near`, a share of the way to `far`.
Value part_way(const Value& near, const Value& far, const Value& weight) {
  // The gap between finite neighbours can overflow. Weighting each first cannot, but rounds more.
  const Value gap = exactly(fn::subtract, far, near);
  const Value wide_move =
      exactly(fn::subtract, exactly(fn::multiply, far, weight), exactly(fn::multiply, near, weight));
  const Value between =
      exactly(fn::add, near, exactly(fn::cond, exactly(fn::isinf, gap), wide_move, exactly(fn::multiply, gap, weight)));
  return exactly(fn::cond, exactly(fn::isinf, near), near, between);
}

/// For each row of `array`, a row with a quantile for each level.
Value quantiles_of_rows(const Value& rows, const Value& array, std::span<const double> levels) {
  const DefaultFloatMode mode;
  for (const double q : levels) {
    if (!(q >= 0 && q <= 1)) throw ArgumentError(fmt::format("quantile: q is {}, which is not from 0 to 1", q));
  }
  const Type type = rows.type();
  const std::size_t length = rows.shape().width, count = levels.size();
  const Shape shape = with_extent(rows.shape(), Axis::X, count);
  if (length == 0 || shape.size() == 0)
    return with_faults_of(full(type, shape, std::numeric_limits<double>::quiet_NaN()), array);

  // The nearer neighbour of each level, the farther one of each, and the last element, where a NaN would be.
  std::vector<std::uint64_t> ranks(2 * count + 1, length - 1), weights(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double rank = levels[k] * static_cast<double>(length - 1), fraction = rank - std::floor(rank);
    const std::size_t lower = std::min(static_cast<std::size_t>(rank), length - 1);
    const std::size_t upper = fraction > 0 ? lower + 1 : lower;
    // Starting from the nearer neighbour keeps the result between the two, and exact at each.
    ranks[k] = fraction < 0.5 ? lower : upper;
    ranks[count + k] = fraction < 0.5 ? upper : lower;
    weights[k] = convert_number("quantile", std::min(fraction, 1 - fraction), type).bits;
  }
  const Value selected = at_ranks(rows, array, ranks);
  const auto part = [&](std::size_t begin, std::size_t end) { return slice(selected, Axis::X, begin, end, 1); };
  const Value near = part(0, count), far = part(count, 2 * count), last = part(2 * count, 2 * count + 1);
  const Value weight = count == 1 ? record_constant({type, weights[0]}) : array_from_bits(type, count, weights);
  const Value between = part_way(near, far, weight);
  return exactly(fn::cond, exactly(fn::isnan, last), last, between);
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
  const Shape rows(extent_of(array.shape(), kItemAxes), 1, 1, array.shape().batch);
  return quantiles_of_rows(reshape(array, rows), array, std::array{q});
}

Value quantile(const Value& array, const std::vector<double>& levels, Axis axis) {
  return swap_axes(quantiles_of_rows(swap_axes(array, Axis::X, axis), array, levels), Axis::X, axis);
}

}  // namespace steep::detail
