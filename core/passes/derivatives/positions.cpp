// Writes the index arithmetic that the engines do inside those primitives.
#include "core/passes/derivatives/positions.hpp"

#include "core/ir/primitives.hpp"
#include "core/ir/sliced.hpp"

namespace steep::detail::passes {
namespace {

using Coordinates = std::array<Id, kAxes.size()>;
constexpr Coordinates kOwnCoordinates{kNone, kNone, kNone, kNone};

/// For each element of `shape`, a flat position in `array`. A coordinate of kNone is the element's own.
Id flat_positions(TraceBuilder& out, const Shape& array, const Coordinates& at, const Shape& shape) {
  const Type type = index_type_for(array.size());
  Id flat = kNone;
  for (const Axis axis : kAxes) {
    if (array[axis] == 1) continue;
    const Id given = at[ordinal(axis)];
    Id term = given == kNone ? out.iota(type, axis, with_extent({}, axis, shape[axis])) : out.convert(given, type);
    if (flat != kNone) {
      term = out.call(fn::multiply, {term, out.constant(type, stride_of(array, axis))});
      term = out.call(fn::add, {flat, term});
    }
    flat = term;
  }
  return flat == kNone ? out.constant(Type::I64, 0, shape) : out.spread(out.convert(flat, Type::I64), shape);
}

Id within_bounds(TraceBuilder& out, Id index, std::size_t extent, Bounds bounds) {
  if (bounds == Bounds::Inside) return index;
  if (out.type(index) == Type::U64) return out.call(fn::modulo, {index, out.constant(Type::U64, extent)});
  if (is_real(out.type(index))) index = out.call(fn::floor, {index});
  if (out.type(index) != index_type_for(extent)) index = out.convert(index, Type::I64);
  const auto number = [&](std::size_t n) { return out.constant(out.type(index), n); };
  if (bounds == Bounds::Clamp) return out.call(fn::clamp, {index, number(0), number(extent - 1)});
  const Id rest = out.call(fn::modulo, {index, number(extent)});
  return out.call(fn::cond, {out.call(fn::isless, {rest, number(0)}), out.call(fn::add, {rest, number(extent)}), rest});
}

}  // namespace

Id positions_read(TraceBuilder& out, Id view) {
  const InstructionView at{out.trace, view};
  const Shape source = at.shape(0), shape = at.shape();
  Coordinates read = kOwnCoordinates;
  if (at.op().is<prim::Slice>()) {
    const Axis axis = at.op().as<prim::Slice>().axis;
    const Id own = out.iota(Type::I64, axis, with_extent({}, axis, shape[axis]));
    read[ordinal(axis)] = out.call(fn::add, {at.operand(1), out.call(fn::multiply, {at.operand(2), own})});
  } else {
    for (std::size_t k = 1; k < at.arity(); ++k)
      read[k - 1] = within_bounds(out, at.operand(k), source[kAxes[k - 1]], at.op().as<prim::Gather>().bounds);
  }
  return flat_positions(out, source, read, shape);
}

bool reads_distinct_positions(const InstructionView& gather) {
  if (gather.shape().size() == 1) return true;
  const InstructionView index{gather.trace, gather.operand(1)};
  if (gather.arity() != 2 || index.shape() != gather.shape()) return false;
  if (index.op().is<prim::Sort>()) return gather.shape(0) == gather.shape();
  if (!index.op().is<prim::Affine>() || gather.op().as<prim::Gather>().bounds != Bounds::Inside) return false;
  // Only the strides matter, and a rolled loop may vary the rest.
  const auto affine = index.op().as<prim::Affine>();
  AffineForm<Id> form;
  for (const Axis axis : kAxes) {
    if (!has(affine.axes, axis)) continue;
    const std::int64_t stride =
        has(affine.strided_axes, axis) ? index.number(affine.stride_operand(axis)).value_or(0) : 1;
    form.terms.push_back({stride, index.shape()[axis], axis});
  }
  return form.is_one_to_one();
}

SparseEntries entries_of(TraceBuilder& out, Id sparse) {
  const InstructionView at{out.trace, sparse};
  const Axis axis = at.op().as<prim::Sparse>().axis;
  const Shape source = at.shape(0), result = at.shape();
  const std::size_t places = at.shape(1).size(), steps = divide_up(places, sliced::kRows);
  const auto number = [&](Number n) { return out.constant(Type::I32, n); };
  const Id columns = out.reshape(at.operand(1), places);

  // Counting the slices that have begun gives each step its slice. The first steps belong to none.
  const Id first_steps = out.slice(columns, Axis::X, 0, divide_up(result[axis], sliced::kRows));
  const Id begins =
      out.scatter(Combine::Add, out.constant(Type::I32, 0, steps), out.convert(first_steps, Type::I64), number(1));
  const Id begun = out.add({prim::Scan{Axis::X}, Type::I32}, steps, {begins});
  const Id place = out.iota(Type::I32, Axis::X, places);
  const Id step = out.call(fn::divide, {place, number(sliced::kRows)});
  const Id slice = out.call(fn::subtract, {out.gather(Bounds::Clamp, begun, step, places), number(1)});
  const Id row =
      out.call(fn::mad24, {slice, number(sliced::kRows), out.call(fn::modulo, {place, number(sliced::kRows)})});
  const Id is_entry = out.call(fn::isgreaterequal, {out.call(fn::min, {slice, columns}), number(0)});

  const auto along_axis = [&](Id vector) { return out.reshape(vector, with_extent({}, axis, places)); };
  const auto positions = [&](const Shape& array, Id line) {
    Coordinates coordinates = kOwnCoordinates;
    coordinates[ordinal(axis)] = along_axis(line);
    return flat_positions(out, array, coordinates, with_extent(result, axis, places));
  };
  const Id read = out.call(fn::cond, {along_axis(is_entry), positions(source, columns), out.constant(Type::I64, -1)});
  return {read, positions(result, row)};
}

}  // namespace steep::detail::passes
