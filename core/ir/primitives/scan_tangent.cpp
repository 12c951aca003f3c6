// The derivative of each scan. All but a sum's are recurrences, so nothing is divided by an element or cancels.
#include "core/ir/primitives.hpp"

namespace steep::detail::prim {
namespace {

class ScanRules {
 public:
  ScanRules(const Tangent& tangent, Axis axis)
      : tangent_(tangent), out_(tangent.out), algebra_(tangent.algebra), axis_(axis), y_(algebra_, tangent.result) {
    algebra_.compute_in(out_.type(tangent.result), false);
  }

  /// From y[k] = a[k] * y[k - 1].
  Symbol of_product() { return recurrence(previous(1) * moved(0), operand(0)); }

  /// From y[k] = factors[k] * y[k - 1] + a[k].
  Symbol of_recurrence() {
    return recurrence(tangent_.moves(1) ? moved(0) + previous(0) * moved(1) : moved(0), operand(1));
  }

  /// The ties so far share it equally, as in a reduction. Their sums start again where the extreme changes.
  Symbol of_extreme() {
    using symbolic::f, symbolic::select;
    const Symbol is_extreme = f("isequal", operand(0), y_), stays = select(f("isequal", previous(0), y_), 1, 0);
    const Symbol ties = algebra_.shared("ties", y_, [&] { return recurrence(select(is_extreme, 1, 0), stays).id; });
    return recurrence(select(is_extreme, moved(0), 0), stays) / ties;
  }

 private:
  Symbol operand(std::size_t k) { return {algebra_, tangent_.operands[k]}; }
  Symbol moved(std::size_t k) { return tangent_.moves(k) ? Symbol(algebra_, tangent_.of(k), true) : 0; }

  /// The result's element before each, or `first` where there is none.
  Symbol previous(double first) {
    return algebra_.shared("previous", y_, [&] {
      const Shape shape = out_.shape(y_.id);
      const Id earlier = out_.slice(y_.id, axis_, 0, shape[axis_] - 1);
      return out_.update(Combine::Replace, out_.constant(out_.type(y_.id), first, shape), earlier, only(axis_),
                         std::array{std::int64_t{1}}, shape);
    });
  }

  Symbol recurrence(const Symbol& terms, const Symbol& factors) {
    const Operation op(Scan{.axis = axis_, .is_recurrence = true}, out_.type(y_.id));
    return {algebra_, out_.add(op, out_.shape(y_.id), {terms.id, factors.id}), terms.is_tangent};
  }

  const Tangent& tangent_;
  TraceBuilder& out_;
  Algebra& algebra_;
  Axis axis_;
  Symbol y_;
};

}  // namespace

Id Scan::tangent(const Tangent& tangent) const {
  if (reducer == Reducer::Sum && !is_recurrence) return tangent.linear_in({0});
  ScanRules rules(tangent, axis);
  if (is_recurrence) return rules.of_recurrence().id;
  return reducer == Reducer::Product ? rules.of_product().id : rules.of_extreme().id;
}

}  // namespace steep::detail::prim
