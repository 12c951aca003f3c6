// The expressions of a kernel: immutable, typed trees that fold as they are built.
//
// They follow OpenCL C. Operands of different types convert as in C, and a scalar spreads over a vector's lanes. A
// comparison gives a *test*, which is 1 where it holds in a scalar but -1 in a vector. `to_mask` turns a test into a
// value of Type::Bool, which is always -1 or 0.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "core/ir/function.hpp"

namespace steep::detail::jit {

struct Block;

/// Global memory holds elements of their stored type, and the others of their computed type.
enum class Space : std::uint8_t { Private, Local, Global };

struct ValueType {
  Type element{};
  int width = 1;                        ///< 1 when every lane has the same value
  std::optional<Space> points_to = {};  ///< for a pointer to such elements

  bool operator==(const ValueType&) const = default;
};

// clang-format off
enum class Operator : std::uint8_t {
  Add, Subtract, Multiply, Divide, Remainder, ShiftRight, BitAnd,
  // These give tests.
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or,
};
// clang-format on

/// What each lane of a load or store adds to their common base.
enum class LanePattern : std::uint8_t {
  Same,       ///< nothing
  Aligned,    ///< 0, 1, 2 ... from a base that is a multiple of the width
  Adjacent,   ///< 0, 1, 2 ...
  Nearby,     ///< offsets, which are adjacent except at an edge
  Scattered,  ///< offsets
};

/// What the root of an expression does. Each comment starts with the operands.
namespace node {

/// (): a scalar, with the bits that to_bits gives.
struct Literal {
  std::uint64_t bits;
  bool operator==(const Literal&) const = default;
};
/// (): a parameter, a variable or a definition. Two names differ even if their text is equal.
struct Name {
  std::string text;
  bool operator==(const Name& other) const { return this == &other; }
};
/// (): where the work item stands in its launch.
enum class WorkItem : std::uint8_t { GlobalId, LocalId, GroupSize };
/// (left, right)
struct Infix {
  Operator op;
  bool operator==(const Infix&) const = default;
};
enum class Primitive : std::uint8_t {
  Not,          ///< (test)
  Mask,         ///< (test)
  Choice,       ///< (test, if true, if false)
  Cast,         ///< (value): converts a number, spreads a scalar over lanes, or changes what a pointer points to
  Reinterpret,  ///< (value): the same bits
  Compose,      ///< (part ...): a vector of all their lanes
  EvenLanes,    ///< (vector)
  OddLanes,     ///< (vector)
};
/// (vector): one of its lanes.
struct Select {
  int lane;
  bool operator==(const Select&) const = default;
};
/// (operand ...): a row of the function table. `fast` allows the device's native form, and contraction.
struct Apply {
  const Function* function;
  Type domain;
  bool fast;
  bool operator==(const Apply&) const = default;
};
/// (argument ...): one instance of a helper of jit/source/prelude.hpp, or without an instance one of OpenCL's
/// built-ins.
struct Call {
  std::string name;
  std::optional<ValueType> instance;
  bool operator==(const Call&) const = default;
};
/// (array, base), and then the number of live lanes or the offsets, as the pattern needs. See jit/kernel/memory.hpp.
struct Load {
  LanePattern pattern;
  bool streams;
  bool operator==(const Load&) const = default;
};

using Any = std::variant<Literal, Name, WorkItem, Infix, Primitive, Select, Apply, Call, Load>;

}  // namespace node

class Value;
Value infix(Operator, const Value& left, const Value& right);

/// A handle to an expression. Its operators build larger ones, even `==`, so `same` compares two values.
class Value {
 public:
  /// No value. Only `empty`, `block`, `hash` and `same` take it.
  Value() = default;
  /// A literal of Type::I32, so that numbers can stand in expressions.
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Value(T number) : Value({Type::I32}, node::Literal{static_cast<std::uint32_t>(number)}) {}
  /// A name exists within `block`, or without one in the whole kernel.
  Value(ValueType, node::Any, std::vector<Value> operands = {}, Block* block = nullptr);

  bool empty() const { return tree_ == nullptr; }
  const ValueType& full_type() const;
  Type type() const { return full_type().element; }
  int width() const { return full_type().width; }
  const node::Any& root() const;
  /// Null if the root is another kind of node.
  template <class Node>
  const Node* root_if() const {
    return std::get_if<Node>(&root());
  }
  std::span<const Value> operands() const;

  /// The deepest block among those of the names that it reads, or null.
  Block* block() const;
  /// Whether that block is still being written.
  bool in_scope() const;
  std::size_t hash() const;
  /// Whether both have the same structure and read the same names.
  friend bool same(const Value&, const Value&);

  friend Value operator+(const Value& a, const Value& b) { return infix(Operator::Add, a, b); }
  friend Value operator-(const Value& a, const Value& b) { return infix(Operator::Subtract, a, b); }
  friend Value operator*(const Value& a, const Value& b) { return infix(Operator::Multiply, a, b); }
  friend Value operator/(const Value& a, const Value& b) { return infix(Operator::Divide, a, b); }
  friend Value operator%(const Value& a, const Value& b) { return infix(Operator::Remainder, a, b); }
  friend Value operator>>(const Value& a, const Value& b) { return infix(Operator::ShiftRight, a, b); }
  friend Value operator&(const Value& a, const Value& b) { return infix(Operator::BitAnd, a, b); }
  friend Value operator==(const Value& a, const Value& b) { return infix(Operator::Equal, a, b); }
  friend Value operator!=(const Value& a, const Value& b) { return infix(Operator::NotEqual, a, b); }
  friend Value operator<(const Value& a, const Value& b) { return infix(Operator::Less, a, b); }
  friend Value operator<=(const Value& a, const Value& b) { return infix(Operator::LessEqual, a, b); }
  friend Value operator>(const Value& a, const Value& b) { return infix(Operator::Greater, a, b); }
  friend Value operator>=(const Value& a, const Value& b) { return infix(Operator::GreaterEqual, a, b); }
  friend Value operator&&(const Value& a, const Value& b) { return infix(Operator::And, a, b); }
  friend Value operator||(const Value& a, const Value& b) { return infix(Operator::Or, a, b); }
  Value operator!() const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

struct HashValue {
  std::size_t operator()(const Value& value) const { return value.hash(); }
};
struct SameValue {
  bool operator()(const Value& a, const Value& b) const { return same(a, b); }
};
using ValueSet = std::unordered_set<Value, HashValue, SameValue>;
using ValueMap = std::unordered_map<Value, Value, HashValue, SameValue>;

constexpr std::size_t mix_hash(std::size_t hash, std::size_t more) { return hash * 1'000'003 + more; }

Value literal(Number);
template <class T>
Value literal(Type type, T number) {
  return literal(with_type(type, [&]<class To>(To) { return Number(static_cast<To>(number)); }));
}
/// The number of an integer literal from 0 to 2^31 - 1.
std::optional<std::int64_t> small_integer(const Value&);
/// The number of any literal of a signed type.
std::optional<std::int64_t> signed_integer(const Value&);
/// The numbers of two literals that fold. Both fit 32 bits, so no sum or product overflows here, and if one is negative
/// then both types are signed.
std::optional<std::pair<std::int64_t, std::int64_t>> known_integers(const Value&, const Value&);

Value named(std::string text, ValueType, Block* block = nullptr);
/// These three have Type::U64.
Value global_id();
Value local_id();
Value group_size();

/// The type to which both operands of an operator convert.
ValueType common_type(const Value&, const Value&);
/// A conversion as in C, which keeps the width. Code::convert is the language's own, which saturates.
Value cast(const Value&, Type);
/// A scalar in each of `width` lanes. A vector stays as it is.
Value widened(const Value&, int width);
/// The same bits, in as many lanes of `type` as they fill.
Value reinterpret(const Value&, Type type);
Value to_mask(const Value& test);
Value choose(const Value& test, const Value& if_true, const Value& if_false);

Value compose(std::vector<Value> parts);
/// 0, 1 ... width - 1.
Value lane_numbers(Type, int width);
Value lane_of(const Value& vector, int lane);
Value even_lanes(const Value& vector);
Value odd_lanes(const Value& vector);

/// These three take integers.
Value minimum(const Value&, const Value&);
Value maximum(const Value&, const Value&);
Value clamp_between(const Value&, const Value& low, const Value& high);
Value count_bits(const Value&);
/// A scalar test, with a hint that it nearly always holds. The other branch then pays for the registers that it needs.
Value usually(const Value& test);

Value apply_function(const Function&, Type domain, std::span<const Value> operands, bool fast = false);
/// Calls the instance of the helper file `name` that has the type `instance`. A pointer to global memory stands for
/// the type as it is stored there.
Value call_helper(std::string name, ValueType instance, ValueType result, std::vector<Value> arguments);
/// A scalar test of whether a test or mask holds in any lane.
Value any_lane(const Value&);

}  // namespace steep::detail::jit
