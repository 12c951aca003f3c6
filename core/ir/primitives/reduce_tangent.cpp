// The derivative of each reducer.
#include "core/ir/primitives.hpp"

namespace steep::detail::prim {
namespace {

using namespace symbolic;

/// Writes the rules. Each reduction within them keeps its axes, with an extent of 1.
class ReducerRules {
 public:
  ReducerRules(const Tangent& tangent, AxisSet axes)
      : out_(tangent.out),
        algebra_(tangent.algebra),
        axes_(axes),
        shape_(out_.shape(tangent.operands[0])),
        kept_(reduced(shape_, axes)),
        count_(static_cast<double>(extent_of(shape_, axes))),
        a_(algebra_, tangent.operands[0]),
        da_(algebra_, tangent.of(0), true),
        y_(algebra_.shared("reshape", {algebra_, tangent.result},
                           [&] { return out_.reshape(tangent.result, kept_); })) {
    algebra_.compute_in(out_.type(tangent.result), false);
  }

  Symbol of_mean() { return mean(da_); }

  /// Ties share it equally.
  Symbol of_extreme() {
    const Symbol is_extreme = f("isequal", a_, y_);
    return f("divide", total(select(is_extreme, da_, 0)), count_of(is_extreme));
  }

  Symbol of_squared_deviations() {
    // A mean of more than four standard deviations has a rounding error that matters, so that is taken off too.
    const Symbol centre = mean(a_), centred = a_ - centre;
    const Symbol is_far = f("isgreater", centre * centre * (count_ / 16), y_);
    return total((centred - select(is_far, mean(centred), 0)) * da_) * 2;
  }

  /// The product times the sum of da / a is right while both are in range. Its own derivative is right only if no
  /// factor is 0, or far smaller than all others.
  Symbol of_product() {
    const Symbol is_zero = f("isequal", a_, 0), zeros = count_of(is_zero), has_no_zero = f("isequal", zeros, 0);
    const Symbol factors = select(is_zero, 1, a_), nonzero = product(factors);
    const Symbol by_zero = select(f("isequal", zeros, 1), total(select(is_zero, da_, 0)), 0);
    const Symbol plain = nonzero * select(has_no_zero, total(da_ / factors), by_zero);

    const Symbol inverse = 1 / f("fabs", factors), inverses = total(inverse);
    const Symbol is_in_range = f("isnormal", nonzero) && f("isfinite", inverses);
    const Symbol is_level = has_no_zero && f("isgreater", inverses, 1.125 * reduce(Reducer::Max, inverse));
    const Symbol general = total(products_of_others(f("isnormal", nonzero)) * da_);
    return select(is_in_range, select(is_level, plain, f("moves_as", plain, general)), general);
  }

 private:
  /// For each element, the product of all others. Powers of two are set aside, so that only a result can leave the
  /// range. Nothing is divided by the least element, so the derivative of this does not cancel.
  Symbol products_of_others(const Symbol& is_in_range) {
    // This many factors within a factor of sqrt(2) of 1 cannot leave the range. More may, though the elements do not.
    constexpr double kMostAlwaysScaled = 200;
    const Symbol nearest = f("rint", f("log2", f("fabs", a_)));
    Symbol exponent = select(f("isfinite", nearest), nearest, 0);
    if (count_ > kMostAlwaysScaled) exponent = select(is_in_range, 0, exponent);

    const Symbol is_least = is_first_least(f("fabs", a_)), scaled = f("ldexp", a_, -exponent);
    const Symbol least = total(select(is_least, scaled, 0)), rest = select(is_least, 1, scaled), whole = product(rest);
    return f("ldexp", select(is_least, whole, f("times", least, without_each(rest, whole))),
             total(exponent) - exponent);
  }

  /// The product `whole` without each of its factors. Among three zeros or more, it is a constant 0 for a zero.
  Symbol without_each(const Symbol& factors, const Symbol& whole) {
    const Symbol is_zero = f("isequal", factors, 0), is_special = is_zero || f("isinf", factors);
    const Symbol specials = count_of(is_special), ordinary = product(select(is_special, 1, factors));
    const Symbol other_zero = select(f("isequal", specials, 2), total(select(is_zero, factors, 0)) - factors, 0);
    const Symbol among_several = select(is_zero, f("times", ordinary, other_zero), whole * f("sign", factors));
    return select(is_special, select(f("isequal", specials, 1), ordinary, among_several), whole / factors);
  }

  Symbol is_first_least(const Symbol& values) {
    const Symbol place = reduce(Reducer::ArgMin, values);
    return algebra_.shared("is_at", place, [&] { return out_.call(fn::isequal, {positions(), place.id}); });
  }

  /// As ArgMin counts them.
  Id positions() {
    Id position = out_.constant(Type::I64, 0);
    std::size_t stride = 1;
    for (const Axis axis : kAxes) {
      if (!has(axes_, axis) || shape_[axis] == 1) continue;
      const Id along = out_.iota(Type::I64, axis, with_extent({}, axis, shape_[axis]));
      position = out_.call(fn::mad24, {along, out_.constant(Type::I64, stride), position});
      stride *= shape_[axis];
    }
    return position;
  }

  Symbol reduce(Reducer reducer, const Symbol& terms) {
    const std::string_view name = Reduce{reducer, axes_}.traits(Type{}).name;
    return algebra_.shared(name, terms, [&] { return out_.reduce(reducer, terms.id, axes_, kept_); });
  }
  Symbol total(const Symbol& terms) { return reduce(Reducer::Sum, terms); }
  Symbol product(const Symbol& factors) { return reduce(Reducer::Product, factors); }
  Symbol mean(const Symbol& terms) { return total(terms) / count_; }
  Symbol count_of(const Symbol& mask) { return total(select(mask, 1, 0)); }

  TraceBuilder& out_;
  Algebra& algebra_;
  AxisSet axes_;
  Shape shape_;
  Shape kept_;
  double count_;
  Symbol a_, da_, y_;
};

}  // namespace

Id Reduce::tangent(const Tangent& tangent) const {
  TraceBuilder& out = tangent.out;
  const Shape result = out.shape(tangent.result);
  if (reducer == Reducer::Sum) return out.reduce(Reducer::Sum, tangent.of(0), axes, result);
  ReducerRules rules(tangent, axes);
  if (reducer == Reducer::RunningMean) return out.reshape(rules.of_mean().id, result);
  if (reducer == Reducer::SquaredDeviations) return out.reshape(rules.of_squared_deviations().id, result);
  if (reducer == Reducer::Product) return out.reshape(rules.of_product().id, result);
  return out.reshape(rules.of_extreme().id, result);
}

}  // namespace steep::detail::prim
