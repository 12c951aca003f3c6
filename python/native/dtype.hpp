// The 13 element types of the array API standard, and its rules for promotion.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/ir/type.hpp"

namespace steep::python {

using detail::Type;

/// The real ones have the numbers of Type.
enum class DType : std::uint8_t { Bool, I32, U32, I64, U64, F32, F64, I8, U8, I16, U16, C64, C128 };
static_assert(static_cast<std::size_t>(DType::C64) == detail::ElementTypes::kSize);

/// A value of one kind fits any later one.
enum class Kind : std::uint8_t { Bool, Integer, Real, Complex };

constexpr bool is_complex(DType dtype) { return dtype >= DType::C64; }
/// The type of each part.
constexpr Type part_of(DType dtype) {
  return !is_complex(dtype) ? static_cast<Type>(dtype) : dtype == DType::C64 ? Type::F32 : Type::F64;
}
constexpr DType dtype_of(Type part, bool is_complex = false) {
  return !is_complex ? static_cast<DType>(part) : part == Type::F32 ? DType::C64 : DType::C128;
}
constexpr Kind kind_of(DType dtype) {
  if (is_complex(dtype)) return Kind::Complex;
  return dtype == DType::Bool ? Kind::Bool : detail::is_real(part_of(dtype)) ? Kind::Real : Kind::Integer;
}

/// As in "float32".
const char* name_of(DType);
/// That of a Python number by itself.
DType default_of(Kind);
/// Where the standard is silent, between kinds, the later kind's type wins, as in C++.
DType promote(DType, DType);
/// For an array and a Python number.
DType promote(DType, Kind number);

}  // namespace steep::python
