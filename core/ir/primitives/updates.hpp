// The primitives that give an array with some of its elements changed. Each comment begins with the operands.
#pragma once

#include "core/ir/primitives/views.hpp"

namespace steep::detail::prim {

/// A write to at most one element in this many is small. See core/ir/patches.hpp.
inline constexpr std::size_t kLeastPatchShare = 8;

/// (base, values, a start for each of `axes`): the base, with a box replaced or added to.
///
/// Along `axes` the box has the values' extent, and what lies outside the result is dropped. Along the other axes the
/// values broadcast, and the base does so along all.
struct Update {
  Combine combine;  ///< Replace or Add
  AxisSet axes;
  bool reads_about_once;  ///< a kernel reads the nearest value for the elements outside the box too
  bool is_small;          ///< the box is, and the values have its shape; it lies wholly inside or outside
  bool is_shift = false;  ///< the base is 0, and a kernel need not read it

  static constexpr std::size_t kFirstStart = 2;
  static Update of(Combine how, AxisSet along, const Shape& values, const Shape& result) {
    const bool is_box = reduced(values, along) == reduced(result, along);
    return {how, along, few_repeat(values.size(), result.size()),
            is_box && values.size() <= result.size() / kLeastPatchShare};
  }
  std::size_t start_operand(Axis axis) const { return kFirstStart + count_axes(axes & axes_below(only(axis))); }

  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"update", 4, Nature::Arithmetic, Exactness::Exact}; }
  Access access(std::size_t k) const {
    if (k != 1) return Access::InPlace;
    return reads_about_once ? Access::Moved : Access::Scattered;
  }
  bool fits(const InstructionView& at) const {
    return at.has_numbers(kFirstStart, kFirstStart + count_axes(axes)) && at.is_like_result(0) &&
           at.is_like_result(1, axes) && combine <= Combine::Add &&
           (!is_small || reduced(at.shape(1), axes) == reduced(at.shape(), axes));
  }
  static double work(const InstructionView& at) { return at.size(); }
  Box least_box(const InstructionView& at, const Box& box) const {
    return at.knows_numbers(kFirstStart) ? box : box.widened(at.shape(), axes);
  }
  Id part(Cut& cut) const {
    const bool known = cut.at.knows_numbers(kFirstStart);
    Box values = cut.box.in_operand(cut.at.shape(1)).widened(cut.at.shape(1), axes);
    std::vector<Id> operands{cut.operand(0), kNone};
    for (const Axis axis : kAxes) {
      if (!has(axes, axis)) continue;
      if (!known) {
        operands.push_back(cut.operand(start_operand(axis)));
        continue;
      }
      // A cut that misses the box takes the nearest value all the same, so that all cuts have one Program.
      const auto count = static_cast<std::int64_t>(cut.box.shape[axis]);
      const auto last_value = static_cast<std::int64_t>(values.shape[axis]) - 1;
      const std::int64_t start =
          cut.at.number(start_operand(axis)).value_or(0) - static_cast<std::int64_t>(cut.box.first(axis));
      const std::int64_t from = std::clamp<std::int64_t>(-start, 0, last_value);
      values = values.between(axis, from, std::clamp<std::int64_t>(count - 1 - start, 0, last_value));
      operands.push_back(cut.out.constant(std::clamp<std::int64_t>(start + from, -1, count)));
    }
    operands[1] = cut.operand(1, values);
    return cut.out.add(cut.at.op(), cut.box.shape, operands);
  }
  static Id tangent(const Tangent& tangent) { return tangent.linear_in({0, 1}); }
};

/// (base, flat positions, values): the base, with those positions changed. It skips positions outside the base.
/// The values have the positions' shape, or are a single one. With Combine::Replace, the positions must all differ.
/// A narrow type can only be replaced, since devices have no atomics for it.
struct Scatter {
  Combine combine;
  Addition addition = Addition::None;

  static Scatter adding(Type type, bool are_distinct, bool fast) {
    if (!is_real(type)) return {Combine::Add};
    if (are_distinct) return {Combine::Add, Addition::Distinct};
    return {Combine::Add, fast ? Addition::Fast : Addition::FixedPoint};
  }

  /// Whether an engine may keep a table of sums for it.
  bool may_take_table() const { return addition == Addition::FixedPoint || addition == Addition::Fast; }

  static constexpr Role kRole = Role::Writer;
  Traits traits(Type) const {
    return {"scatter", addition == Addition::FixedPoint ? 16U : 4U, Nature::Memory,
            addition == Addition::Fast ? Exactness::Fast : Exactness::Exact};
  }
  static Access access(std::size_t k) { return k == 0 ? Access::Whole : Access::Reduced; }
  bool fits(const InstructionView& at) const {
    return at.arity() == 3 && (!is_narrow(at.type()) || combine == Combine::Replace) && at.type(0) == at.type() &&
           at.shape(0) == at.shape() && at.type(1) == Type::I64 && at.type(2) == at.type() &&
           (addition != Addition::None) == (combine == Combine::Add && is_real(at.type())) &&
           (at.size(2) == 1 || (at.shape(2) == at.shape(1) && combine != Combine::Fill));
  }
  static double work(const InstructionView& at) { return at.size(1); }
  static Box least_box(const InstructionView& at, const Box&) { return Box::whole(at.shape()); }
  static Id part(Cut& cut) { return cut.whole(); }
  /// Only integers are combined by Max.
  static Id tangent(const Tangent& tangent) { return tangent.linear_in({0, 2}); }
};

using Updates = TypeList<Update, Scatter>;

}  // namespace steep::detail::prim
