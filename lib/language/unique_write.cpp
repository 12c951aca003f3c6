// A write that fills a large box becomes views, which fuse. Any other becomes a plain scatter.
#include "lib/language/unique_write.hpp"

#include <algorithm>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

using Term = AffineIndex::Term;

/// The base, seen in the shape whose axes have the terms' strides, if the terms then stay within their axes.
std::optional<Shape> shape_around_box(const std::vector<Term>& terms, std::size_t first, std::size_t size) {
  Shape shape;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const auto stride = static_cast<std::size_t>(std::abs(terms[k].stride));
    const std::size_t next = k + 1 < terms.size() ? static_cast<std::size_t>(std::abs(terms[k + 1].stride)) : size;
    shape[kAxes[k]] = next / stride;
    if (next % stride != 0 || first % next / stride + terms[k].count > next / stride) return {};
  }
  return shape.size() == size ? std::optional(shape) : std::nullopt;
}

/// Turns the values so that term k runs forwards along axis k.
Value aligned(Value values, std::vector<Term> terms) {
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (terms[k].stride < 0) values = reverse(values, terms[k].axis);
    values = swap_axes(values, terms[k].axis, kAxes[k]);
    for (Term& later : std::span(terms).subspan(k + 1)) {
      if (later.axis == kAxes[k]) later.axis = terms[k].axis;
    }
  }
  return values;
}

Value with_box(const Value& base, std::size_t first, Value values) {
  const Shape& shape = base.shape();
  const auto start = [&](Axis axis) { return first / extent_of(shape, axes_below(only(axis))) % shape[axis]; };
  for (const Axis axis : kAxes) {
    if (values.shape()[axis] == shape[axis]) continue;
    Value around = base;
    for (const Axis later : kAxes) {
      if (later > axis && values.shape()[later] != shape[later])
        around = slice(around, later, start(later), start(later) + values.shape()[later], 1);
    }
    values = with_slice(around, axis, start(axis), values);
  }
  return values;
}

Value scattered(const Value& base, const Value& flat, const Value& values) {
  if (base.type() == Type::Bool)
    return convert(scattered(convert(base, Type::I32), flat, convert(values, Type::I32)), Type::Bool);
  const Value indices = spread(flat, values.shape());
  return record({.kind = Kind::Scatter, .type = base.type(), .detail = static_cast<std::uint8_t>(Reducer::Replace)},
                base.shape(), {&base, &indices, &values});
}

}  // namespace

bool is_unique(const AffineIndex& affine, const Shape& shape) {
  AxisSet axes = 0;
  for (const Term& term : affine.terms) axes |= term.loop ? kAllAxes : only(term.axis);
  return axes == long_axes(shape) && is_one_to_one(affine);
}

Value write_unique(const Value& base, const AffineIndex& affine, const Value& flat, const Value& values) {
  std::vector<Term> terms = affine.terms;
  std::ranges::sort(terms, {}, [](const Term& term) { return std::abs(term.stride); });
  const auto first = static_cast<std::size_t>(affine.low());
  const std::size_t size = base.shape().size();
  const std::optional<Shape> shape = shape_around_box(terms, first, size);
  if (!shape || size > kLeastPatchShare * values.shape().size()) return scattered(base, flat, values);
  const Value filled = with_box(reshape(base, *shape), first, aligned(values, terms));
  return with_faults_of(reshape(filled, base.shape()), flat);
}

}  // namespace steep::detail
