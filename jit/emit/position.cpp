// The index arithmetic of broadcasts, views and gathers.
#include "jit/emit/position.hpp"

#include <algorithm>

namespace steep::detail::jit {

namespace {

Value clamped(Code& code, const Value& at, const Value& length) { return code.let(clamp_between(at, 0, length - 1)); }

}  // namespace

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
                 bool aligned_rows)
    : program_(program),
      code_(code),
      signature_(signature),
      indexer_(code, lanes),
      domain_(domain),
      aligned_rows_(aligned_rows) {}

Value Locator::extent(const Position& position, AxisSet axes) {
  Value product;
  for (const Axis axis : kAxes) {
    if (!has(axes, axis)) continue;
    const Value factor = signature_.extent(position.extents_from[ordinal(axis)], axis);
    product = product.empty() ? factor : indexer_.product(product, factor);
  }
  return product;
}

Index Locator::flat(const Position& position, bool has_whole_rows) {
  if (position.parts.empty()) return indexer_.zero();
  Index flat = position.parts.back().index;
  for (auto part = position.parts.rbegin() + 1; part != position.parts.rend(); ++part) {
    const auto is_domains = [&](Axis axis) {
      return !has(part->axes, axis) || position.extents_from[ordinal(axis)] == domain_.extents_from[ordinal(axis)];
    };
    const bool aligned = aligned_rows_ && part->axes == domain_.parts[0].axes && std::ranges::all_of(kAxes, is_domains);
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

Index Locator::moved(const Operation& view, const Index& from, Id source, std::span<const Value> operands) {
  const Index scaled =
      view.kind == Kind::Stride ? indexer_.multiply(from, code_.convert(operands[1], code_.index_type())) : from;
  Index index = indexer_.add(scaled, {code_.convert(operands[0], code_.index_type())});
  if (view.kind == Kind::Slice || view.kind == Kind::Stride) return index;
  const Value at = indexer_.values(index), length = signature_.extent(source, view.axis());
  const Value inside =
      view.kind == Kind::Clamp ? clamped(code_, at, length) : code_.let(choose(at >= length, at - length, at));
  return indexer_.from_values(inside, std::max(index.pattern, Index::Pattern::Nearby));
}

Index Locator::gathered(Edge edge, const Value& index, const Value& length) {
  const Type type = code_.index_type();
  if (edge == Edge::Wrap) {
    const Value wrapped = call_helper("wrap", index.full_type(), {type, index.width()}, {index, length});
    return indexer_.from_values(code_.let(wrapped), Index::Pattern::Scattered);
  }
  const Value at = code_.convert(index, index.type() == type ? type : Type::I64);
  return indexer_.from_values(code_.convert(clamped(code_, at, length), type), Index::Pattern::Scattered);
}

Position Locator::in_source(Id id, const Position& position, std::span<const Value> operands) {
  const Operation& view = program_[id].op;
  const Id source = program_[id].in[0];
  if (view.kind == Kind::Reshape) return {program_, source, {{kAllAxes, flat(position, view.detail != 0)}}};

  const auto changed = view.kind == Kind::Gather ? static_cast<AxisSet>((1U << operands.size()) - 1) : view.axes;
  Position result = broadcast(position, static_cast<AxisSet>(program_.axes(source) & ~changed));
  for (const Axis axis : kAxes) {
    if (!has(changed & program_.axes(source), axis)) continue;
    if (view.kind == Kind::Gather) {
      set_coordinate(result, axis, source,
                     gathered(view.edge(), operands[ordinal(axis)], signature_.extent(source, axis)));
    } else if (view.kind == Kind::Sparse) {
      // Neighbouring rows of a band or a stencil have neighbouring columns.
      set_coordinate(result, axis, source, indexer_.from_values(operands[0], Index::Pattern::Nearby));
    } else if (view.kind == Kind::Swap) {
      const auto other = static_cast<Axis>(std::countr_zero(static_cast<AxisSet>(changed ^ only(axis))));
      set_coordinate(result, axis, source, coordinate(position, other));
    } else {
      set_coordinate(result, axis, source, moved(view, coordinate(position, axis), source, operands));
    }
  }
  return result;
}

}  // namespace steep::detail::jit
