// Checks that the table is complete, and looks up an Operation's rules in it.
#include "core/ir/primitives.hpp"

#include <limits>

#include <fmt/format.h>

#include <steep/error.hpp>

namespace steep::detail {
namespace {

template <class P>
constexpr Role checked_role() {
  static_assert(HasBasicRules<P>);
  static_assert(!kIsComputed<P> || HasComputingRules<P>);
  return P::kRole;
}

constexpr auto kRoles = []<class... P>(TypeList<P...>) { return std::array{checked_role<P>()...}; }(Primitives{});
static_assert(kind_of<prim::Input>() == 0, "an Operation starts as an Input");

}  // namespace

bool Operation::is(const Function& function) const {
  return is<prim::Elementwise>() && &as<prim::Elementwise>().function() == &function;
}

Role Operation::role() const { return kRoles[kind_]; }

Traits Operation::traits() const {
  return visit(*this, [this](const auto& primitive) { return primitive.traits(type); });
}

Access Operation::access(std::size_t operand) const {
  return visit(*this, [operand](const auto& primitive) { return primitive.access(operand); });
}

void throw_unexpected(const Operation& op) {
  throw Error(fmt::format("internal error: {} was not expected here", name_of(op)));
}

Number prim::identity_of(Reducer reducer, Type type) {
  return with_type(type, [&]<class T>(T) -> Number {
    using Limits = std::numeric_limits<T>;
    if (reducer == Reducer::Product) return T{1};
    if constexpr (std::floating_point<T>) {
      if (reducer == Reducer::Sum) return -T{0};
      return reducer == Reducer::Min ? Limits::infinity() : -Limits::infinity();
    } else {
      if (reducer == Reducer::Sum) return T{0};
      return reducer == Reducer::Min ? Limits::max() : Limits::lowest();
    }
  });
}

}  // namespace steep::detail
