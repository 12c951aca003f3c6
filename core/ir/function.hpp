// A row of the table of elementwise functions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <steep/detail/value.hpp>
#include <string_view>

#include "core/ir/derivative.hpp"
#include "core/ir/type.hpp"

namespace steep::detail {

inline constexpr std::size_t kMostFunctionOperands = 4;

/// Applies a function to `count` elements. The result overlaps no operand.
using HostLoop = void (*)(void* result, const void* const* operands, std::size_t count);

/// A function on one element type. Without a loop, the function does not take that type.
struct Overload {
  HostLoop loop = nullptr;
  Type result{};
  std::array<Type, kMostFunctionOperands> operands{};
};

/// OpenCL C expressions. {0} to {3} are the operands, {T} their type, {I} and {U} the integer
/// types of its size, {R} the result's type, {S} that as it is stored, and {f} a literal's suffix. A mask is an int of
/// 0 or -1. A name such as steep_exp_{T} brings in the embedded file exp.cl.
struct Spelling {
  std::string_view all = {};  ///< unless a field below applies; if empty, the built-in with the row's name
  std::string_view integer = {};
  std::string_view signed_integer = {};
  std::string_view mask = {};
  std::string_view native = {};  ///< f32 on a GPU under Math::Fast
};

struct Function {
  std::string_view name;
  std::uint8_t arity;
  std::uint8_t cost;  ///< roughly, in additions
  Spelling spelling;
  std::array<Overload, kTypes.size()> overloads;
  Derivative derivative = nullptr;  ///< of each function that takes and gives real numbers; `flat` if it is 0

  const Overload& on(Type type) const { return overloads[ordinal(type)]; }
};

extern const std::span<const Function> kFunctionTable;
inline std::span<const Function> function_table() { return kFunctionTable; }
/// The function that converts any type to `type`.
const Function& cast_function(Type type);

inline std::uint8_t row_of(const Function& function) {
  return static_cast<std::uint8_t>(&function - function_table().data());
}

/// The rows that the library itself records or looks for.
namespace fn {
extern const Function &abs, &add, &again, &bit_and, &clamp, &cond, &copy, &divide, &fabs, &floor, &fma, &isequal,
    &isgreater, &isgreaterequal, &isinf, &isless, &islessequal, &isnan, &log, &mad24, &max, &min, &modulo, &moves_as,
    &mul_hi, &multiply, &negate, &bit_not, &bit_or, &scramble, &shift_right, &over, &scaled, &sqrt, &stop_gradient,
    &subtract, &times, &unit_interval, &with_slope, &bit_xor;
}

}  // namespace steep::detail
