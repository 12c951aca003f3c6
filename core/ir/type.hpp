// The table of element types, and dispatch from a run-time type to a template.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <steep/detail/type.hpp>
#include <string>
#include <string_view>
#include <type_traits>

namespace steep::detail {

/// Each has the letter that NumPy gives it.
enum class TypeFamily : char { Mask = 'b', Signed = 'i', Unsigned = 'u', Real = 'f' };

struct TypeRow {
  std::string_view name, cast_name;
  TypeFamily family;
  std::size_t stored_bytes;                 ///< in an array
  std::size_t computed_bytes;               ///< in a kernel's registers
  std::string_view stored_as, computed_as;  ///< in OpenCL C
};

// clang-format off
/// In the order of Type. In a kernel, a mask is 0 or -1.
inline constexpr std::array<TypeRow, ElementTypes::kSize> kTypeTable{{
    {"bool", "to_bool", TypeFamily::Mask,     1, 4, "uchar",  "int"},
    {"i32",  "to_i32",  TypeFamily::Signed,   4, 4, "int",    "int"},
    {"u32",  "to_u32",  TypeFamily::Unsigned, 4, 4, "uint",   "uint"},
    {"i64",  "to_i64",  TypeFamily::Signed,   8, 8, "long",   "long"},
    {"u64",  "to_u64",  TypeFamily::Unsigned, 8, 8, "ulong",  "ulong"},
    {"f32",  "to_f32",  TypeFamily::Real,     4, 4, "float",  "float"},
    {"f64",  "to_f64",  TypeFamily::Real,     8, 8, "double", "double"},
    {"i8",   "to_i8",   TypeFamily::Signed,   1, 4, "char",   "int"},
    {"u8",   "to_u8",   TypeFamily::Unsigned, 1, 4, "uchar",  "int"},
    {"i16",  "to_i16",  TypeFamily::Signed,   2, 4, "short",  "int"},
    {"u16",  "to_u16",  TypeFamily::Unsigned, 2, 4, "ushort", "int"},
}};
// clang-format on
static_assert(!kTypeTable.back().name.empty(), "each element type needs a row");

inline constexpr auto kTypes = [] {
  std::array<Type, ElementTypes::kSize> types{};
  for (std::size_t k = 0; k < types.size(); ++k) types[k] = static_cast<Type>(k);
  return types;
}();

constexpr std::size_t ordinal(Type type) { return static_cast<std::size_t>(type); }
constexpr const TypeRow& row_of(Type type) { return kTypeTable[ordinal(type)]; }

constexpr std::string_view name_of(Type type) { return row_of(type).name; }
constexpr std::size_t size_of(Type type) { return row_of(type).stored_bytes; }
constexpr std::size_t computed_size_of(Type type) { return row_of(type).computed_bytes; }
constexpr bool is_real(Type type) { return row_of(type).family == TypeFamily::Real; }
constexpr bool is_signed_integer(Type type) { return row_of(type).family == TypeFamily::Signed; }
/// A narrow type is only stored, moved, converted and chosen from. Any other work on it is done in a wider one.
constexpr bool is_narrow(Type type) { return size_of(type) < computed_size_of(type); }
/// The type itself, unless it is narrow.
constexpr Type arithmetic_type(Type type) { return is_narrow(type) ? Type::I32 : type; }
constexpr Type signed_like(Type type) { return computed_size_of(type) == 8 ? Type::I64 : Type::I32; }
constexpr Type unsigned_like(Type type) { return computed_size_of(type) == 8 ? Type::U64 : Type::U32; }

/// OpenCL's name for a vector, such as float4.
inline std::string vector_name(std::string_view element, int width) {
  return std::string(element) + (width == 1 ? "" : std::to_string(width));
}
/// OpenCL's name for `width` elements in registers.
inline std::string cl_type(Type type, int width = 1) { return vector_name(row_of(type).computed_as, width); }
/// OpenCL's name for `width` elements in a buffer.
inline std::string memory_type(Type type, int width = 1) { return vector_name(row_of(type).stored_as, width); }

/// The inverse of to_bits.
template <ElementType T>
constexpr T from_bits(std::uint64_t bits) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else {
    return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(bits));
  }
}

template <class Visitor, class First, class... Rest>
decltype(auto) with_type_among(TypeList<First, Rest...>, Type type, Visitor& visitor) {
  if constexpr (sizeof...(Rest) > 0) {
    if (type != type_of<First>) return with_type_among(TypeList<Rest...>{}, type, visitor);
  }
  return visitor(First{});
}

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <class Visitor>
decltype(auto) with_type(Type type, Visitor&& visitor) {
  return with_type_among(ElementTypes{}, type, visitor);
}

/// The same, with an unsigned integer of the type's stored size, for code that only moves elements.
template <class Visitor>
decltype(auto) with_word_of(Type type, Visitor&& visitor) {
  if (size_of(type) == 1) return visitor(std::uint8_t{});
  if (size_of(type) == 2) return visitor(std::uint16_t{});
  if (size_of(type) == 4) return visitor(std::uint32_t{});
  return visitor(std::uint64_t{});
}

/// The value of an integer or a truth value. A u64 wraps.
inline std::int64_t as_integer(Number number) {
  return with_type(number.type, [&]<class T>(T) { return static_cast<std::int64_t>(from_bits<T>(number.bits)); });
}

}  // namespace steep::detail
