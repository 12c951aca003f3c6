// The builder's methods for single primitives, which work out each result's type and shape.
#include "core/ir/primitives.hpp"
#include "core/ir/scalar.hpp"
#include "core/support/float_mode.hpp"

namespace steep::detail {

Id TraceBuilder::input(Type type, const Shape& shape, std::size_t array) {
  return add({prim::Input{}, type}, shape, {}, array);
}

Id TraceBuilder::constant(Number number, const Shape& shape) {
  return add({prim::Constant{}, number.type}, shape, {}, number.bits);
}

Id TraceBuilder::constant(Type type, Number number, const Shape& shape) {
  const DefaultFloatMode mode;
  const Number converted = with_type(number.type, [&]<class From>(From) {
    return with_type(type, [&]<class To>(To) -> Number { return scalar::convert<To>(from_bits<From>(number.bits)); });
  });
  return constant(converted, shape);
}

Id TraceBuilder::iota(Type type, Axis axis, const Shape& shape) { return add({prim::Iota{axis}, type}, shape); }

Id TraceBuilder::affine(Type type, const AffineForm<Id>& form) {
  std::vector<Id> operands;
  const prim::Affine affine = prim::Affine::lay_out(
      form, type, [&](Number number) { operands.push_back(constant(number)); },
      [&](Id counter) { operands.push_back(counter); });
  return add({affine, type}, form.shape(), operands);
}

Id TraceBuilder::call(const Function& function, std::initializer_list<Id> operands) {
  return call(function, type(*std::prev(operands.end())), false, {operands.begin(), operands.size()});
}

Id TraceBuilder::call(const Function& function, Type domain, bool fast, std::span<const Id> operands) {
  std::array<Id, kMostFunctionOperands> converted{};
  Shape result;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    converted[k] = convert(operands[k], function.on(domain).operands[k]);
    result = broadcast(function.name, result, shape(operands[k]));
  }
  return add(function_operation(function, domain, fast), result, std::span(converted).first(operands.size()));
}

Id TraceBuilder::convert(Id id, Type to) {
  return type(id) == to ? id : add(function_operation(cast_function(to), type(id)), shape(id), {id});
}

Id TraceBuilder::spread(Id id, const Shape& to) {
  return shape(id) == to ? id : add(function_operation(fn::copy, type(id)), to, {id});
}

Id TraceBuilder::reshape(Id id, const Shape& to) {
  return shape(id) == to ? id : add({prim::Reshape{}, type(id)}, to, {id});
}

Id TraceBuilder::swap_axes(Id id, Axis a, Axis b) {
  const prim::Swap swap = prim::Swap::of(a, b);
  const Shape swapped = swap.applied_to(shape(id));
  return swap.moves_elements_of(swapped) ? add({swap, type(id)}, swapped, {id}) : reshape(id, swapped);
}

Id TraceBuilder::slice(Id id, Axis axis, std::size_t first, std::size_t count, std::int64_t step) {
  if (step == 1 && count == shape(id)[axis]) return id;
  std::vector<Id> operands{id, constant(static_cast<std::int64_t>(first))};
  if (step != 1) operands.push_back(constant(step));
  return add({prim::Slice{axis, step != 1}, type(id)}, with_extent(shape(id), axis, count), operands);
}

Id TraceBuilder::clamp(Id id, Axis axis, std::int64_t start, std::size_t count) {
  return add({prim::Clamp::of(axis, shape(id)[axis], count), type(id)}, with_extent(shape(id), axis, count),
             {id, constant(start)});
}

Id TraceBuilder::gather(Bounds bounds, Id source, Id index, const Shape& result) {
  return add({prim::Gather{bounds}, type(source)}, result, {source, index});
}

Id TraceBuilder::update(Combine combine, Id base, Id values, AxisSet axes, std::span<const std::int64_t> starts,
                        const Shape& result) {
  std::vector<Id> operands{base, values};
  for (const std::int64_t start : starts) operands.push_back(constant(start));
  return add({prim::Update::of(combine, axes, shape(values), result), type(base)}, result, operands);
}

Id TraceBuilder::scatter(Combine combine, Id base, Id flat, Id values) {
  return add({prim::Scatter{combine}, type(base)}, shape(base), {base, flat, values});
}

Id TraceBuilder::reduce(Reducer reducer, Id id, AxisSet axes, const Shape& result) {
  const Type own = finds_position(reducer) ? Type::I64 : type(id);
  if (extent_of(shape(id), axes) > 1) return add({prim::Reduce{reducer, axes}, own}, result, {id});
  return reducer <= Reducer::Max || reducer == Reducer::RunningMean ? reshape(id, result) : constant({own, 0}, result);
}

Id TraceBuilder::argsort(Id id) { return add({prim::Sort{.gives_positions = true}, Type::I64}, shape(id), {id}); }

}  // namespace steep::detail
