// Records the Brownian bridge, as one term for each level of a binary tree over the steps.
//
// Normal 0 moves all increments alike. Each later one belongs to a stretch of steps, and moves its first half up and
// its second half down, with no change to their sum. These vectors are orthonormal. The stretches are numbered level by
// level:
//
//     step       0  1  2  3  4
//     normal 0   +  +  +  +  +
//     normal 1   +  +  -  -  -
//     2 and 3    +  -  +  -  -
//     normal 4            +  -
//
// An increment reads one normal from each level, so the whole map is one kernel, and any set of paths is a tile of it.
#include <bit>
#include <steep/distributions.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

/// For each step, the stretch that it lies in on one level.
struct Stretches {
  Value number;  ///< 1 for the whole path. The halves of n are 2 n and 2 n + 1
  Value begin, length;
};

struct BridgeLevel {
  Value weight;  ///< of the stretch's normal, in each step's increment
  Stretches halves;
};

BridgeLevel halve(const Stretches& at, const Value& step, Type type) {
  const Value first_length = exactly(fn::shift_right, at.length, 1), middle = exactly(fn::add, at.begin, first_length);
  const Value is_second = exactly(fn::isgreaterequal, step, middle);
  const Value own = exactly(fn::cond, is_second, exactly(fn::subtract, at.length, first_length), first_length);
  const Value other = convert(exactly(fn::subtract, at.length, own), type);
  const Value size = exactly(
      fn::sqrt, exactly(fn::divide, other, exactly(fn::multiply, convert(own, type), convert(at.length, type))));
  return {exactly(fn::cond, is_second, exactly(fn::negate, size), size),
          {exactly(fn::add, exactly(fn::add, at.number, at.number), convert(is_second, step.type())),
           exactly(fn::cond, is_second, middle, at.begin), own}};
}

Value bridge_along_x(const Value& normals) {
  const std::size_t steps = normals.shape().width;
  const Type type = normals.type(), index_type = index_type_for(steps);
  const auto normal_at = [&](const Value& position) {
    return record({prim::Gather{Bounds::Inside}, type}, with_extent(normals.shape(), Axis::X, position.shape().width),
                  {&normals, &position});
  };
  const Value step = iota(index_type, Axis::X, steps);
  const Value root = exactly(fn::sqrt, full(type, {}, steps));
  Value increments = exactly(fn::divide, slice(normals, Axis::X, 0, 1, 1), root);

  Stretches at{full(index_type, {}, 1), full(index_type, {}, 0), full(index_type, {}, steps)};
  const std::size_t full_stretches = std::bit_floor(steps);
  for (std::size_t count = 1; count < full_stretches; count *= 2) {
    const BridgeLevel level = halve(at, step, type);
    increments = exactly(fn::fma, level.weight, normal_at(at.number), increments);
    at = level.halves;
  }
  if (full_stretches == steps) return increments;

  // Now each stretch has one step or two, and only the pairs take a normal. As many pairs lie before a stretch as its
  // first step is ahead of its place on the level.
  const Value place = exactly(fn::subtract, at.number, full_stretches);
  const Value number = exactly(fn::add, exactly(fn::subtract, at.begin, place), full_stretches);
  const Value is_pair = exactly(fn::isgreater, at.length, 1), normal = normal_at(exactly(fn::min, number, steps - 1));
  return exactly(fn::cond, is_pair, exactly(fn::fma, halve(at, step, type).weight, normal, increments), increments);
}

}  // namespace

Value brownian_bridge(const Value& normals, Axis axis) {
  if (normals.shape().size() == 0 || normals.shape()[axis] == 1) return normals;
  return swap_axes(bridge_along_x(swap_axes(normals, Axis::X, axis)), Axis::X, axis);
}

}  // namespace steep::detail
