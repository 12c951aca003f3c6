// Records elementwise functions, constants and indices.
#include <fmt/format.h>

#include <optional>
#include <steep/error.hpp>
#include <utility>

#include "core/ir/scalar.hpp"
#include "core/support/float_mode.hpp"
#include "core/support/settings.hpp"
#include "core/support/text.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

/// An exponent beyond i32 becomes the nearest one that is as odd or even, which keeps the result's sign.
Value narrow_exponent(const Value& n) {
  const Value inside = exactly(fn::min, is_signed_integer(n.type()) ? exactly(fn::max, n, INT32_MIN) : n, INT32_MAX);
  return convert(exactly(fn::bit_xor, inside, exactly(fn::bit_and, exactly(fn::bit_xor, inside, n), 1)), Type::I32);
}

Value convert_operand(const Value& operand, Type to, Type domain) {
  const bool wide_exponent = is_real(domain) && to == Type::I32 && !is_narrow(operand.type());
  return wide_exponent ? narrow_exponent(operand) : convert(operand, to);
}

Value record_function(const Function& function, Type type, std::initializer_list<Operand> operands, Writer writer) {
  const Overload& overload = function.on(type);
  if (overload.loop == nullptr)
    throw ArgumentError(fmt::format("{}: it does not take {}", function.name, name_of(type)));
  Shape shape;
  std::array<std::optional<Value>, kMostFunctionOperands> converted;
  std::array<const Value*, kMostFunctionOperands> in{};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& operand = operands.begin()[k];
    if (operand.array == nullptr) {
      in[k] =
          &converted[k].emplace(record_constant(convert_number(function.name, operand.number, overload.operands[k])));
      continue;
    }
    shape = broadcast(function.name, shape, operand.array->shape());
    in[k] = operand.array->type() == overload.operands[k]
                ? operand.array
                : &converted[k].emplace(convert_operand(*operand.array, overload.operands[k], type));
  }
  const bool fast = writer == Writer::User && current_math() == Math::Fast;
  return record(function_operation(function, type, fast), shape, std::span(in).first(operands.size()), writer);
}

}  // namespace

Number convert_number(std::string_view operation, Number number, Type type) {
  if (number.type == type) return number;
  const DefaultFloatMode mode;
  return with_type(number.type, [&]<class From>(From) {
    const auto from = from_bits<From>(number.bits);
    return with_type(type, [&]<class To>(To) -> Number {
      if constexpr (std::integral<From> && std::integral<To> && !std::same_as<From, bool> && !std::same_as<To, bool>) {
        if (!std::in_range<To>(from))
          throw ArgumentError(fmt::format("{}: the number {} does not fit {}", operation, from, name_of(type)));
      }
      return scalar::convert<To>(from);
    });
  });
}

Value apply(const Function& function, Type type, std::initializer_list<Operand> operands) {
  return record_function(function, type, operands, Writer::User);
}

Value apply_exact(const Function& function, Type type, std::initializer_list<Operand> operands) {
  return record_function(function, type, operands, Writer::Library);
}

Value convert(const Value& array, Type type) {
  if (array.type() == type) return array;
  return record(function_operation(cast_function(type), array.type()), array.shape(), {&array});
}

Value duplicate(const Value& array) {
  return record(function_operation(fn::copy, array.type()), array.shape(), {&array});
}

Value full(Type type, const Shape& shape, Number number) {
  return record_constant(convert_number("Array", number, type), checked(shape));
}

Value iota(Type type, Axis axis, const Shape& shape) { return record({prim::Iota{axis}, type}, checked(shape)); }

Axis numbered_axis(std::size_t axis) {
  if (axis >= kAxes.size())
    throw ArgumentError(fmt::format("index: there is no axis {}; 0 is X and 1 is Y", as_written(axis)));
  return kAxes[axis];
}

}  // namespace steep::detail
