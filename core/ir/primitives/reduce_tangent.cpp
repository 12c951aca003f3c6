// The derivative of each reducer.
#include "core/ir/primitives.hpp"

namespace steep::detail::prim {

Id Reduce::tangent(const Tangent& tangent) const {
  TraceBuilder& out = tangent.out;
  const Id a = tangent.operands[0], da = tangent.of(0);
  const Shape result = out.shape(tangent.result), kept = reduced(out.shape(a), axes);
  const auto number = [&](Number n) { return out.constant(out.type(a), n); };
  const auto total = [&](Id terms) { return out.reduce(Reducer::Sum, terms, axes, kept); };
  const auto mean = [&](Id terms) {
    return out.call(fn::divide, {total(terms), number(extent_of(out.shape(a), axes))});
  };
  const auto only_where = [&](Id mask, Id value) { return out.call(fn::cond, {mask, value, number(0)}); };

  if (reducer == Reducer::Sum) return out.reduce(Reducer::Sum, da, axes, result);
  if (reducer == Reducer::RunningMean) return out.reshape(mean(da), result);
  if (reducer == Reducer::SquaredDeviations) {
    const Id centred = out.call(fn::subtract, {a, mean(a)});
    return out.reshape(out.call(fn::multiply, {total(out.call(fn::multiply, {centred, da})), number(2)}), result);
  }
  if (reducer == Reducer::Product) {
    // With one zero, only its own movement counts. With more, none does.
    const Id is_zero = out.call(fn::isequal, {a, number(0)});
    const Id others = out.call(fn::cond, {is_zero, number(1), a}), zeros = total(only_where(is_zero, number(1)));
    const Id one_zero = out.call(fn::isequal, {zeros, number(1)}), no_zero = out.call(fn::isequal, {zeros, number(0)});
    const Id by_zero = only_where(one_zero, total(only_where(is_zero, da)));
    const Id share = out.call(fn::cond, {no_zero, total(out.call(fn::divide, {da, others})), by_zero});
    return out.reshape(out.call(fn::multiply, {out.reduce(Reducer::Product, others, axes, kept), share}), result);
  }
  // Ties for the minimum or the maximum share it equally.
  const Id is_extreme = out.call(fn::isequal, {a, out.reshape(tangent.result, kept)});
  const Id moved = total(only_where(is_extreme, da)), ties = total(only_where(is_extreme, number(1)));
  return out.reshape(out.call(fn::divide, {moved, ties}), result);
}

}  // namespace steep::detail::prim
