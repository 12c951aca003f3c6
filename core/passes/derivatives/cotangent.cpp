// Adds dense terms by a map, boxes by an Update and positions by a Scatter.
#include "core/passes/derivatives/cotangent.hpp"

#include <algorithm>

#include "core/ir/primitives.hpp"

namespace steep::detail::passes {

Id summed_to(TraceBuilder& out, Id term, const Shape& shape) {
  for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X}) {
    const std::size_t length = out.shape(term)[axis];
    if (length == shape[axis]) continue;
    const Shape fewer = with_extent(out.shape(term), axis, 1);
    if (length <= prim::ShortSum::kLongest && fewer.size() > 1) {
      term = out.add({prim::ShortSum{axis, static_cast<std::uint8_t>(length)}, out.type(term)}, fewer, {term});
    } else {
      term = out.reduce(Reducer::Sum, term, only(axis), fewer);
    }
  }
  return term;
}

void Cotangent::add(TraceBuilder& out, Id term) {
  const auto alike = std::ranges::find(terms_, out.shape(term), [&](Id other) { return out.shape(other); });
  if (alike == terms_.end()) {
    terms_.push_back(term);
  } else {
    *alike = out.call(fn::add, {*alike, term});
  }
}

void Cotangent::add(TraceBuilder& out, const BoxTerm& box) {
  std::vector<Id> operands{take(out, shape_), box.values};
  AxisSet axes = 0;
  for (const Axis axis : kAxes) {
    if (box.starts[ordinal(axis)] == kNone) continue;
    axes |= only(axis);
    operands.push_back(box.starts[ordinal(axis)]);
  }
  terms_.push_back(
      out.add({prim::Update::of(Combine::Add, axes, out.shape(box.values), shape_), type_}, shape_, operands));
}

void Cotangent::add(TraceBuilder& out, const ScatteredTerm& term) {
  const prim::Scatter scatter = prim::Scatter::adding(type_, term.are_distinct, false);
  const Id base = take(out, shape_);
  terms_.push_back(out.add({scatter, type_}, shape_, {base, term.flat, term.values}));
}

Id Cotangent::take(TraceBuilder& out, const Shape& shape) {
  const auto found = std::ranges::find(terms_, shape, [&](Id term) { return out.shape(term); });
  if (found == terms_.end()) return out.constant(type_, 0, shape);
  const Id term = *found;
  terms_.erase(found);
  return term;
}

Id Cotangent::total(TraceBuilder& out) const {
  Cotangent sum(type_, shape_);
  for (const Id term : terms_) sum.add(out, summed_to(out, term, shape_));
  return sum.take(out, shape_);
}

}  // namespace steep::detail::passes
