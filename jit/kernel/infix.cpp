// Gives each operator its type by the rules of OpenCL C, and folds it where an integer operand is known.
#include "jit/kernel/value.hpp"

namespace steep::detail::jit {
namespace {

constexpr bool gives_test(Operator op) { return op >= Operator::Equal; }

bool is_scalar_test(const Value& value) {
  const auto* const root = value.root_if<node::Infix>();
  return root != nullptr && gives_test(root->op) && value.width() == 1;
}

ValueType type_of_result(Operator op, const Value& left, const Value& right) {
  if (op == Operator::ShiftRight) return left.full_type();
  const ValueType common = common_type(left, right);
  if (!gives_test(op)) return common;
  return {common.width == 1 ? Type::I32 : signed_like(common.element), common.width};
}

/// Takes integers of 32 bits. Nothing for what is undefined, or depends on their type.
std::optional<std::int64_t> evaluate(Operator op, std::int64_t a, std::int64_t b) {
  // clang-format off
  switch (op) {
    case Operator::Add:          return a + b;
    case Operator::Subtract:     return a - b;
    case Operator::Multiply:     return a * b;
    case Operator::Divide:       return b == 0 ? std::nullopt : std::optional(a / b);
    case Operator::Remainder:    return b == 0 ? std::nullopt : std::optional(a % b);
    case Operator::ShiftRight:   return b < 0 || b >= 32 ? std::nullopt : std::optional(a >> b);
    case Operator::BitAnd:       return a & b;
    case Operator::Equal:        return a == b;
    case Operator::NotEqual:     return a != b;
    case Operator::Less:         return a < b;
    case Operator::LessEqual:    return a <= b;
    case Operator::Greater:      return a > b;
    case Operator::GreaterEqual: return a >= b;
    case Operator::And:          return a != 0 && b != 0;
    case Operator::Or:           return a != 0 || b != 0;
  }
  // clang-format on
  return {};
}

/// The operand that equals the result, as in x + 0 or 0 * x, or null.
const Value* deciding_operand(Operator op, const Value& left, const Value& right) {
  const auto a = small_integer(left), b = small_integer(right);
  switch (op) {
    case Operator::Add:
      if (a == 0) return &right;
      return b == 0 ? &left : nullptr;
    case Operator::Subtract:
    case Operator::ShiftRight:
      return b == 0 ? &left : nullptr;
    case Operator::Multiply:
      if (a == 0 || b == 1) return &left;
      return b == 0 || a == 1 ? &right : nullptr;
    case Operator::Divide:
      return a == 0 || b == 1 ? &left : nullptr;
    case Operator::BitAnd:
      return b == 0 ? &right : nullptr;
    case Operator::And:
      if (a == 0) return &left;
      if (b == 1 && is_scalar_test(left)) return &left;
      return a == 1 && is_scalar_test(right) ? &right : nullptr;
    case Operator::Or:
      return a == 0 && is_scalar_test(right) ? &right : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

ValueType common_type(const Value& a, const Value& b) {
  if (a.full_type().points_to || a.width() > 1) return a.full_type();
  if (b.width() > 1) return b.full_type();
  const Type x = a.type(), y = b.type();
  if (is_real(x) != is_real(y)) return {is_real(x) ? x : y};
  if (computed_size_of(x) != computed_size_of(y)) return {computed_size_of(x) > computed_size_of(y) ? x : y};
  return {row_of(y).family == TypeFamily::Unsigned || x == Type::Bool ? y : x};
}

Value infix(Operator op, const Value& left, const Value& right) {
  const ValueType type = type_of_result(op, left, right);
  const auto known = known_integers(left, right);
  if (const auto number = known ? evaluate(op, known->first, known->second) : std::nullopt)
    return literal(type.element, *number);
  // Real numbers never fold: -0 + 0 is +0, and 0 * NaN is NaN.
  const bool real = !type.points_to && (is_real(left.type()) || is_real(right.type()));
  if (op == Operator::Remainder && small_integer(right) == 1) return widened(literal(type.element, 0), type.width);
  if (const Value* const result = real ? nullptr : deciding_operand(op, left, right))
    return widened(cast(*result, type.element), type.width);
  return {type, node::Infix{op}, {left, right}};
}

Value Value::operator!() const { return {type_of_result(Operator::Equal, *this, 0), node::Primitive::Not, {*this}}; }

}  // namespace steep::detail::jit
