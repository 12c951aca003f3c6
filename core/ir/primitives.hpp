// The table of primitives.
//
// A primitive is a struct in core/ir/primitives/. Its fields are its attributes, and its methods are its rules. No rule
// has a default, so a primitive that lacks one does not compile. Nor does an engine that has no entry for it.
#pragma once

#include <concepts>

#include "core/ir/primitives/control.hpp"
#include "core/ir/primitives/factors.hpp"
#include "core/ir/primitives/fourier.hpp"
#include "core/ir/primitives/lowered.hpp"
#include "core/ir/primitives/maps.hpp"
#include "core/ir/primitives/products.hpp"
#include "core/ir/primitives/updates.hpp"
#include "core/ir/primitives/views.hpp"
#include "core/ir/primitives/whole_arrays.hpp"

namespace steep::detail {

/// The rules of every primitive.
template <class P>
concept HasBasicRules = requires(const P& primitive, Type type, std::size_t operand, const InstructionView& at) {
  { P::kRole } -> std::convertible_to<Role>;
  { primitive.traits(type) } -> std::same_as<Traits>;
  { primitive.access(operand) } -> std::same_as<Access>;
  // Whether the types and shapes of the operands suit the result's.
  { primitive.fits(at) } -> std::same_as<bool>;
  // How many times the cost in its traits is paid.
  { primitive.work(at) } -> std::same_as<double>;
};

/// The further rules of a primitive that an engine computes.
template <class P>
concept HasComputingRules = requires(const P& primitive, const InstructionView& at, Cut& cut, const Tangent& tangent) {
  // The least box around a given one that can be computed by itself.
  { primitive.least_box(at, Box{}) } -> std::same_as<Box>;
  // The instructions for such a box.
  { primitive.part(cut) } -> std::same_as<Id>;
  // Its derivative. It is asked only for a real result, when some operand moves.
  { primitive.tangent(tangent) } -> std::same_as<Id>;
};

template <class P>
inline constexpr bool kFuses = P::kRole == Role::Map || P::kRole == Role::View;
template <class P>
inline constexpr bool kFillsArray = P::kRole == Role::Writer || P::kRole == Role::Library;
template <class P>
inline constexpr bool kIsComputed = kFuses<P> || P::kRole == Role::Reduction || kFillsArray<P>;

template <class... P, class... Q>
TypeList<P..., Q...> operator+(TypeList<P...>, TypeList<Q...>);

using Primitives = decltype(prim::Control{} + prim::Maps{} + prim::Views{} + prim::Updates{} + prim::WholeArrays{} +
                            prim::Products{} + prim::Factors{} + prim::Transforms{} + prim::Lowered{});
static_assert(Primitives::kSize <= 64, "Program::kinds has a bit for each");

template <class Primitive>
constexpr std::uint8_t kind_of() {
  constexpr std::size_t kPosition = Primitives::position_of<Primitive>();
  static_assert(kPosition < Primitives::kSize, "a primitive must be in the list at the end of its file");
  return kPosition;
}

template <class Visitor, class First, class... Rest>
decltype(auto) visit_among(TypeList<First, Rest...>, const Operation& op, Visitor& visitor) {
  using Entry = decltype(visitor(First{})) (*)(const Operation&, Visitor&);
  static constexpr std::array<Entry, 1 + sizeof...(Rest)> kEntries{
      [](const Operation& own, Visitor& call) { return call(own.as<First>()); },
      [](const Operation& own, Visitor& call) { return call(own.as<Rest>()); }...};
  return kEntries[op.kind()](op, visitor);
}

/// Calls `visitor` with an operation's primitive.
template <class Visitor>
decltype(auto) visit(const Operation& op, Visitor&& visitor) {
  return visit_among(Primitives{}, op, visitor);
}

/// Whether it applies a function to each element, be that one of the table's or a user's.
inline bool is_elementwise(const Operation& op) { return op.is<prim::Elementwise>() || op.is<prim::UserCall>(); }

/// Whether the result can change smoothly with the operands.
inline bool may_have_tangent(const Operation& op) {
  return is_real(op.type) && !(op.is<prim::Elementwise>() && op.as<prim::Elementwise>().function().derivative == flat);
}

/// For a primitive that reaches a stage which its role excludes.
[[noreturn]] void throw_unexpected(const Operation&);

inline Operation function_operation(const Function& function, Type domain, bool fast = false) {
  return {prim::Elementwise{row_of(function), domain, fast && is_real(domain)}, function.on(domain).result};
}

}  // namespace steep::detail
