// Chooses a tile's shape, and gives each tile its trace.
#include "lib/tiles/tiling.hpp"

#include <algorithm>

#include "core/ir/order.hpp"
#include "core/ir/primitives.hpp"
#include "interp/segments.hpp"

namespace steep::detail::tiles {
namespace {

// A variance counts in its own type, and an f32 is exact up to here.
constexpr std::size_t kLongestSegment = std::size_t{1} << 24;

}  // namespace

Tiling::Tiling(const Trace& trace, std::span<const Origin> origins, Id result)
    : trace_(trace), origins_(origins), result_(result), domain_(trace.shape(result)) {
  if (const InstructionView at{trace, result}; at.op().is<prim::Reduce>()) {
    axes_ = at.op().as<prim::Reduce>().axes;
    along_ = first_axis(axes_);
    domain_ = with_extent(reduced(at.shape(0), axes_), along_, extent_of(at.shape(0), axes_));
  }
  tile_ = domain_;
}

bool Tiling::shrink(std::size_t budget) {
  for (std::size_t now = bytes(); now > budget;) {
    const Shape before = tile_;
    Shape best = before;
    // A slower axis keeps regions in one stretch, so a faster one has to be clearly better.
    for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X}) {
      const bool is_reduced = has(axes_, axis);
      if (before[axis] <= (is_reduced ? order::kChunk : 1)) continue;
      tile_ = with_extent(
          before, axis,
          is_reduced ? std::min(std::bit_floor(before[axis] - 1), kLongestSegment) : divide_up(before[axis], 2));
      const std::size_t then = bytes();
      // The first cut of a length goes to a power of two, which may save little.
      if (then < now - now / 16 || (is_reduced && best == before && !std::has_single_bit(before[axis]))) {
        now = then;
        best = tile_;
      }
    }
    tile_ = best;
    if (best == before) return false;
  }
  return true;
}

std::size_t Tiling::count() const {
  std::size_t count = 1;
  for (const Axis axis : kAxes) count *= divide_up(domain_[axis], tile_[axis]);
  return count;
}

Tile Tiling::tile(std::size_t number) const {
  Box box;
  for (const Axis axis : kAxes) {
    const std::size_t steps = divide_up(domain_[axis], tile_[axis]), first = number % steps * tile_[axis];
    box = box.with(axis, first, std::min(tile_[axis], domain_[axis] - first));
    number /= steps;
  }
  if (axes_ != 0) return reduction(box);
  return {part_of(trace_, origins_, std::array{Want{result_, box}}),
          {Region(result_, trace_.program[result_].op.type, domain_, box)}};
}

Tile Tiling::reduction(const Box& box) const {
  const InstructionView reduce{trace_, result_};
  const Reducer whole_reducer = reduce.op().as<prim::Reduce>().reducer;
  const Shape& operand = reduce.shape(0);
  // The segment lies within some rows of the slowest axis that is reduced.
  const AxisSet slowest = std::bit_floor(static_cast<AxisSet>((long_axes(operand) & axes_) | only(along_)));
  const std::size_t row = extent_of(operand, axes_ & axes_below(slowest));
  const std::size_t first_row = box.first(along_) / row, rows = divide_up(box.end(along_), row) - first_row;
  const Box needed = box.widened(operand, axes_).with(first_axis(slowest), first_row, rows);

  Tile tile{part_of(trace_, origins_, std::array{Want{reduce.operand(0), needed}}), {}};
  Part& part = tile.part;
  std::vector<Id>& outputs = part.builder.trace.program.outputs;
  const Id lines = part.builder.reshape(outputs[0], with_extent(box.shape, along_, rows * row));
  const Id segment = part.builder.slice(lines, along_, box.first(along_) - first_row * row, box.shape[along_]);
  outputs.clear();
  const Box results = box.with(along_, 0, 1);
  const Shape all_results = with_extent(domain_, along_, 1);
  for (const Reducer reducer : segments() > 1 ? interp::state_reducers(whole_reducer) : std::vector{whole_reducer}) {
    outputs.push_back(part.builder.reduce(reducer, segment, only(along_), results.shape));
    const Type type = part.builder.type(outputs.back());
    tile.targets.emplace_back(result_, type, all_results, results).offset +=
        box.first(along_) / segment_length() * all_results.size();
  }
  return tile;
}

}  // namespace steep::detail::tiles
