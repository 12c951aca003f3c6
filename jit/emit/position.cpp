// Divides and joins the parts of a position, as broadcasts and views need them.
#include "jit/emit/position.hpp"

#include <algorithm>
#include <utility>

namespace steep::detail::jit {

Position::Position(const Program& program, Id id, std::initializer_list<Part> all_parts) {
  extents_from.fill(id);
  for (const Part& part : all_parts) {
    const auto axes = static_cast<AxisSet>(part.axes & program.axes(id));
    if (axes != 0) parts.push_back({axes, part.index});
  }
}

bool Position::is_uniform() const {
  return std::ranges::all_of(parts, [](const Part& part) { return part.index.pattern == Index::Pattern::Same; });
}

bool Position::operator==(const Position& other) const {
  AxisSet covered = 0;
  for (const Part& part : parts) covered |= part.axes;
  return parts == other.parts && std::ranges::all_of(kAxes, [&](Axis axis) {
           return !has(covered, axis) || extents_from[ordinal(axis)] == other.extents_from[ordinal(axis)];
         });
}

std::size_t Position::Hash::operator()(const Position& position) const {
  std::size_t hash = 0;
  for (const auto& [axes, index] : position.parts)
    hash = mix_hash(mix_hash(mix_hash(hash, axes), index.base.hash()), index.offsets.hash());
  return hash;
}

Locator::Locator(const Program& program, Code& code, Signature& signature, const Lanes& lanes, const Position& domain,
                 bool aligned_rows, Assumptions* assumptions)
    : program_(program),
      signature_(signature),
      indexer_(code, lanes),
      domain_(domain),
      aligned_rows_(aligned_rows),
      alignment_(code.target().gpu ? assumptions : nullptr),
      width_(lanes.width) {}

Value Locator::extent(const Position& position, AxisSet axes) {
  Value product;
  for (const Axis axis : kAxes) {
    if (!has(axes, axis)) continue;
    const Value factor = signature_.extent(position.extents_from[ordinal(axis)], axis);
    product = product.empty() ? factor : indexer_.product(product, factor);
  }
  return product;
}

Value Locator::size(const Position& position) {
  AxisSet axes = 0;
  for (const Position::Part& part : position.parts) axes |= part.axes;
  return extent(position, axes);
}

Index Locator::flat(const Position& position, bool has_whole_rows) {
  if (position.parts.empty()) return indexer_.zero();
  Index flat = position.parts.back().index;
  for (auto part = position.parts.rbegin() + 1; part != position.parts.rend(); ++part) {
    const auto is_domains = [&](Axis axis) {
      return !has(part->axes, axis) || position.extents_from[ordinal(axis)] == domain_.extents_from[ordinal(axis)];
    };
    const bool aligned =
        (aligned_rows_ && part->axes == domain_.parts[0].axes && std::ranges::all_of(kAxes, is_domains)) ||
        (alignment_ != nullptr && part->index.is_ramp() &&
         alignment_->add_for_all(extent(position, part->axes) % width_ == 0));
    flat = indexer_.add(part->index, indexer_.multiply(flat, extent(position, part->axes)),
                        aligned || (has_whole_rows && has(part->axes, Axis::X)));
  }
  return flat;
}

void Locator::separate(Position& position, AxisSet axes) {
  std::vector<Position::Part> parts;
  for (Position::Part part : position.parts) {
    while ((part.axes & axes) != 0 && !std::has_single_bit(part.axes)) {
      const auto fastest = static_cast<AxisSet>(part.axes & -part.axes);
      auto [rest, coordinate] = indexer_.divide(part.index, extent(position, fastest));
      parts.push_back({fastest, std::move(coordinate)});
      part = {static_cast<AxisSet>(part.axes ^ fastest), std::move(rest)};
    }
    parts.push_back(std::move(part));
  }
  position.parts = std::move(parts);
}

Index Locator::coordinate(const Position& position, Axis axis) {
  const Position along = broadcast(position, only(axis));
  return along.parts.empty() ? indexer_.zero() : along.parts[0].index;
}

Position Locator::broadcast(Position position, AxisSet axes) {
  AxisSet mixed = 0;
  for (const Position::Part& part : position.parts) {
    if ((part.axes & axes) != 0 && (part.axes & ~axes) != 0) mixed |= part.axes;
  }
  separate(position, mixed);
  std::erase_if(position.parts, [&](const Position::Part& part) { return (part.axes & axes) == 0; });
  return position;
}

void Locator::set_coordinate(Position& position, Axis axis, Id source, const Index& index) {
  position.extents_from[ordinal(axis)] = source;
  // The axis may lie between two others of one part.
  AxisSet around = 0;
  for (const Position::Part& part : position.parts) {
    if ((part.axes & axes_below(only(axis))) != 0 && part.axes > only(axis)) around = part.axes;
  }
  separate(position, around);
  const auto later = std::ranges::find_if(position.parts, [&](const auto& part) { return part.axes > only(axis); });
  position.parts.insert(later, {only(axis), index});
}

Position Locator::moved(const Position& position, Id source, AxisSet axes,
                        const std::function<Index(Axis)>& coordinate) {
  Position result = broadcast(position, static_cast<AxisSet>(program_.axes(source) & ~axes));
  for (const Axis axis : kAxes) {
    if (has(axes & program_.axes(source), axis)) set_coordinate(result, axis, source, coordinate(axis));
  }
  return result;
}

Position Locator::reshaped(const Position& position, Id other, AxisSet kept) {
  Position result(program_, other, {});
  const auto add_part = [&](AxisSet axes) {
    const auto own = static_cast<AxisSet>(axes & program_.axes(other));
    if (own != 0) result.parts.push_back({own, flat(broadcast(position, axes))});
  };
  AxisSet between = 0;
  for (const Axis axis : kAxes) {
    if (has(kept, axis)) {
      add_part(std::exchange(between, 0));
      add_part(only(axis));
    } else {
      between |= only(axis);
    }
  }
  add_part(between);
  return result;
}

}  // namespace steep::detail::jit
