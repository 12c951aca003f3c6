// The algebra in which a row of the function table states its derivative.
//
// Reverse mode transposes what a rule writes (core/passes/derivatives/transpose.cpp). So a tangent may only be added,
// subtracted, chosen by `select`, or be the one tangent among the operands of a function that is linear in it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <steep/detail/type.hpp>
#include <string_view>
#include <vector>

namespace steep::detail {

class Algebra;
class TraceBuilder;
struct Function;

/// A host number, or an instruction that an Algebra has written. Terms with a factor of the number 0 drop out.
struct Symbol {
  constexpr Symbol(double value = 0) : number(value) {}
  Symbol(Algebra& owner, std::uint32_t name, bool moves = false) : algebra(&owner), id(name), is_tangent(moves) {}
  bool is_zero() const { return algebra == nullptr && number == 0; }
  bool operator==(const Symbol&) const = default;

  Algebra* algebra = nullptr;
  std::uint32_t id = 0;
  bool is_tangent = false;  ///< it is linear in the tangents of the operands
  double number = 0;
};

/// A function's operands and result, and the derivatives of the operands by one parameter.
struct Dual {
  Symbol a, b, c, d, y, da, db, dc, dd;
};
using Derivative = Symbol (*)(const Dual&);
/// The rule of a function that only jumps.
Symbol flat(const Dual&);

/// Writes the rule of one instruction into a trace. It writes each distinct call once, so that the directions share
/// their slopes.
class Algebra {
 public:
  explicit Algebra(TraceBuilder& out) : out_(out) {}

  /// Takes and gives Ids, as a Tangent has them.
  std::uint32_t differentiate(const Function&, Type domain, bool fast, std::uint32_t result,
                              std::span<const std::uint32_t> operands, std::span<const std::uint32_t> tangents);
  /// For a rule that makes its own Symbols.
  void compute_in(Type domain, bool fast);
  Symbol call(const Function&, std::span<const Symbol> operands);
  /// The instruction that `write` adds for an operand, which is likewise written once for each name.
  template <class Write>
  Symbol shared(std::string_view name, const Symbol& operand, Write write) {
    const auto [entry, is_new] = others_.try_emplace({name, operand.id});
    if (is_new) entry->second = write();
    return {*this, entry->second, operand.is_tangent};
  }

 private:
  struct Call {
    const Function* function;
    std::vector<Symbol> operands;
    Symbol result;
  };
  std::uint32_t written(const Symbol&);

  TraceBuilder& out_;
  Type domain_{};
  bool fast_ = false;
  std::vector<Call> calls_;
  std::map<std::pair<std::string_view, std::uint32_t>, std::uint32_t> others_;
};

namespace symbolic {

/// One of the operands must be an array.
Symbol f(std::string_view function, const Symbol& a);
Symbol f(std::string_view function, const Symbol& a, const Symbol& b);
Symbol f(std::string_view function, const Symbol& a, const Symbol& b, const Symbol& c);
Symbol f(std::string_view function, const Symbol& a, const Symbol& b, const Symbol& c, const Symbol& d);

Symbol select(const Symbol& mask, const Symbol& yes, const Symbol& no);
/// `d * slope`, but 0 where either is, so that an infinite slope does not spoil what has not moved.
Symbol guarded(const Symbol& d, const Symbol& slope);

}  // namespace symbolic

Symbol operator-(const Symbol&);
Symbol operator+(const Symbol&, const Symbol&);
Symbol operator-(const Symbol&, const Symbol&);
Symbol operator*(const Symbol&, const Symbol&);
Symbol operator/(const Symbol&, const Symbol&);
/// Of masks.
Symbol operator&&(const Symbol&, const Symbol&);
Symbol operator||(const Symbol&, const Symbol&);

}  // namespace steep::detail
