// The primitives whose elements follow from their position and from their operands at that position.
// Each comment begins with the operands.
#pragma once

#include "core/ir/rules.hpp"
#include "core/ir/user_function.hpp"

namespace steep::detail::prim {

/// (): one bound number, in any shape.
struct Constant {
  /// For a view's start in a loop: the small offset that it is likely to stand for. See jit/emit/assumptions.hpp.
  bool has_hint = false;
  std::int8_t hint = 0;

  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"constant", 0, Nature::Position, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.arity() == 0; }
  static double work(const InstructionView& at) { return at.size(); }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.in_place(); }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (): an array whose elements are all written before they are read. An engine may leave it unfilled, or take it as 0.
struct Blank {
  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"blank", 0, Nature::Position, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.arity() == 0; }
  static double work(const InstructionView&) { return 1; }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.in_place(); }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (): in a loop's body, the number of the pass, from 0.
struct Counter {
  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"counter", 1, Nature::Position, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.type() == Type::I64 && at.size() == 1 && at.arity() == 0; }
  static double work(const InstructionView&) { return 1; }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.in_place(); }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (position): a number of the bound table. It is how a rolled loop reads a number that changes with the pass.
struct Table {
  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"table", 1, Nature::Arithmetic, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.has_numbers(0, 1) && at.type(0) == Type::I64; }
  static double work(const InstructionView&) { return 1; }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.in_place(); }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (): the position along an axis.
struct Iota {
  Axis axis;

  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"index", 1, Nature::Position, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.arity() == 0; }
  static double work(const InstructionView& at) { return at.size(); }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  Id part(Cut& cut) const {
    if (cut.box.shape[axis] == cut.at.shape()[axis]) return cut.in_place();
    const Id within = cut.out.iota(Type::I64, axis, cut.box.shape);
    const Id moved = cut.out.call(fn::add, {within, cut.out.constant(Type::I64, cut.box.first(axis))});
    return cut.out.convert(moved, cut.at.type());
  }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (base, a stride for each of `strided_axes`, then a counter, its stride and its count for each loop): an AffineForm.
/// It is long only along `axes`.
struct Affine {
  AxisSet axes;
  AxisSet strided_axes;  ///< along the others the stride is 1, which lets a kernel load whole vectors

  /// Calls `number` or `counter` with each operand in turn.
  template <class CounterName, class AddNumber, class AddCounter>
  static Affine lay_out(const AffineForm<CounterName>& form, Type type, AddNumber number, AddCounter counter) {
    const auto index = [&](std::int64_t n) { number(type == Type::I32 ? Number(static_cast<int>(n)) : Number(n)); };
    Affine affine{long_axes(form.shape()), 0};
    index(form.base);
    for (const Axis axis : kAxes) {
      for (const auto& term : form.terms) {
        if (term.counter || term.axis != axis || term.count == 1 || term.stride == 1) continue;
        affine.strided_axes |= only(axis);
        index(term.stride);
      }
    }
    for (const auto& term : form.terms) {
      if (!term.counter) continue;
      counter(*term.counter);
      index(term.stride);
      number(static_cast<std::int64_t>(term.count));
    }
    return affine;
  }
  /// The operand that holds the stride along one of `strided_axes`.
  std::size_t stride_operand(Axis axis) const { return 1 + count_axes(strided_axes & axes_below(only(axis))); }
  /// The counters are every third operand from here on.
  std::size_t first_counter() const { return 1 + count_axes(strided_axes); }

  /// The inverse of lay_out. Nothing if a number is not known, as in a rolled loop.
  std::optional<AffineForm<Id>> form(const InstructionView& at) const {
    bool known = true;
    const auto number = [&](std::size_t k) {
      known &= at.number(k).has_value();
      return at.number(k).value_or(0);
    };
    AffineForm<Id> form{number(0)};
    for (const Axis axis : kAxes) {
      if (has(axes, axis))
        form.terms.push_back({has(strided_axes, axis) ? number(stride_operand(axis)) : 1, at.shape()[axis], axis});
    }
    for (std::size_t k = first_counter(); k < at.arity(); k += 3)
      form.terms.push_back({number(k + 1), static_cast<std::size_t>(number(k + 2)), Axis::X, at.operand(k)});
    return known ? std::optional(form) : std::nullopt;
  }
  /// An index within a cut's box, with that trace's counters.
  static AffineForm<Id> within(AffineForm<Id> form, Cut& cut) {
    for (auto& term : form.terms) {
      if (term.counter) {
        term.counter = cut.fetch(*term.counter, {});
      } else {
        form.base += term.stride * static_cast<std::int64_t>(cut.box.first(term.axis));
        term.count = cut.box.shape[term.axis];
      }
    }
    std::erase_if(form.terms, [](const auto& term) { return term.count == 1; });
    return form;
  }

  static constexpr Role kRole = Role::Map;
  /// An address costs next to nothing beside its load.
  static Traits traits(Type) { return {"affine", 0, Nature::Position, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  bool fits(const InstructionView& at) const {
    return is_signed_integer(at.type()) && long_axes(at.shape()) == axes && at.has_numbers(0, at.arity()) &&
           at.arity() >= first_counter() && (at.arity() - first_counter()) % 3 == 0;
  }
  static double work(const InstructionView& at) { return at.size(); }
  Box least_box(const InstructionView& at, const Box& box) const { return form(at) ? box : Box::whole(at.shape()); }
  Id part(Cut& cut) const {
    const auto whole_form = form(cut.at);
    return whole_form ? cut.out.affine(cut.at.type(), within(*whole_form, cut)) : cut.whole();
  }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (seed, draw number, and perhaps the number of the first element): normals for a real type, and else words.
struct Random {
  bool threefry;  ///< or else Philox
  bool fast;      ///< recorded under Math::Fast

  static constexpr std::size_t kFirstElement = 2;

  static constexpr Role kRole = Role::Map;
  Traits traits(Type type) const {
    return {"random", is_real(type) ? 40U : 16U, Nature::Draw, fast ? Exactness::Fast : Exactness::Exact};
  }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.has_numbers(0, 2) || at.has_numbers(0, 3); }
  static double work(const InstructionView& at) { return at.size(); }
  /// Elements are numbered in flat order.
  static Box least_box(const InstructionView& at, const Box& box) {
    return at.knows_numbers(kFirstElement) ? box.contiguous(at.shape()) : Box::whole(at.shape());
  }
  static Id part(Cut& cut) {
    if (cut.box.shape == cut.at.shape()) return cut.in_place();
    const std::int64_t earlier = cut.at.arity() > kFirstElement ? cut.at.number(kFirstElement).value_or(0) : 0;
    const std::uint64_t first = static_cast<std::uint64_t>(earlier) + cut.box.offset_in(cut.at.shape());
    return cut.same({cut.operand(0), cut.operand(1), cut.out.constant(first)});
  }
  static Id tangent(const Tangent&) { return kNone; }
};

/// (the function's operands, which broadcast): a row of the function table.
struct Elementwise {
  std::uint8_t row;
  Type domain;  ///< selects the overload
  bool fast;    ///< recorded under Math::Fast

  const Function& function() const { return function_table()[row]; }

  static constexpr Role kRole = Role::Map;
  Traits traits(Type) const {
    const Function& own = function();
    // A uniform draw counts as one draw, and not as work on one.
    const bool only_moves = own.cost == 0 || &own == &fn::unit_interval;
    return {own.name, own.cost, only_moves ? Nature::Move : Nature::Arithmetic,
            fast ? Exactness::Fast : Exactness::Exact};
  }
  static Access access(std::size_t) { return Access::InPlace; }
  bool fits(const InstructionView& at) const {
    const Overload& overload = function().on(domain);
    bool fit = overload.loop != nullptr && overload.result == at.type() && at.arity() == function().arity;
    for (std::size_t k = 0; fit && k < at.arity(); ++k)
      fit = at.type(k) == overload.operands[k] && broadcasts_to(at.shape(k), at.shape());
    return fit;
  }
  static double work(const InstructionView& at) { return at.size(); }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.in_place(); }
  Id tangent(const Tangent& tangent) const {
    return tangent.algebra.differentiate(function(), domain, fast, tangent.result, tangent.operands, tangent.tangents);
  }
};

/// (the function's operands, which broadcast): a function that a user has defined.
struct UserCall {
  std::uint32_t number;

  const UserSource& source() const { return *user_function(number).source; }

  static constexpr Role kRole = Role::Map;
  Traits traits(Type) const {
    const UserSource& own = source();
    return {own.name, own.cost, Nature::Arithmetic, Exactness::Users};
  }
  static Access access(std::size_t) { return Access::InPlace; }
  bool fits(const InstructionView& at) const {
    const UserSource& own = source();
    bool fit = own.result == at.type() && at.arity() == own.operands.size();
    for (std::size_t k = 0; fit && k < at.arity(); ++k)
      fit = at.type(k) == own.operands[k] && broadcasts_to(at.shape(k), at.shape());
    return fit;
  }
  static double work(const InstructionView& at) { return at.size(); }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.in_place(); }
  /// Its slopes are recorded after it, as `with_slope`. A derivative that needs this one is refused beforehand.
  static Id tangent(const Tangent&) { return kNone; }
};

using Maps = TypeList<Constant, Blank, Counter, Table, Iota, Affine, Random, Elementwise, UserCall>;

}  // namespace steep::detail::prim
