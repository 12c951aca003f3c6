// The element types, and host numbers whose type is known only at run time.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace steep::detail {

enum class Type : std::uint8_t { Bool, I32, U32, I64, U64, F32, F64, I8, U8, I16, U16 };

template <class... T>
struct TypeList {
  static constexpr std::size_t kSize = sizeof...(T);
  /// kSize for a type that is not in the list.
  template <class Wanted>
  static constexpr std::size_t position_of() {
    std::size_t position = 0;
    (void)((std::is_same_v<Wanted, T> || (++position, false)) || ...);
    return position;
  }
};

/// In the order of Type.
using ElementTypes = TypeList<bool, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double,
                              std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>;

template <class T, class... Listed>
concept OneOf = (std::same_as<T, Listed> || ...);

template <class T>
concept ElementType = (ElementTypes::position_of<T>() < ElementTypes::kSize);

/// C++ promotes these to `int`, and arrays of them likewise take part in arithmetic as a wider type.
template <class T>
inline constexpr bool kIsNarrow = sizeof(T) < sizeof(std::int32_t);

/// The element type that a host number counts as: `short` gives i32 and `long long` i64.
template <class T>
using ElementFor = std::conditional_t<
    std::is_same_v<T, bool> || (ElementType<T> && !kIsNarrow<T>), T,
    std::conditional_t<std::is_floating_point_v<T>, double,
                       std::conditional_t<kIsNarrow<T>, std::int32_t,
                                          std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>>;

/// Every use of an element type passes through here, so that a wrong one gives a single error.
template <class T>
constexpr Type find_type() {
  constexpr bool kHeld = ElementType<T>;
  static_assert(
      kHeld,
      "an Array holds bool, an integer from int8_t to uint64_t, float, double, or with <steep/complex.hpp> a complex");
  return static_cast<Type>(ElementTypes::position_of<T>());
}

template <class T>
inline constexpr Type type_of = find_type<T>();

/// An element's bits, extended with zeros.
template <ElementType T>
constexpr std::uint64_t to_bits(T element) {
  if constexpr (std::is_same_v<T, bool>) {
    return element ? 1 : 0;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(element);
  } else {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(element);
  }
}

/// A host number. It travels as bits, so that the library and not the caller's compiler converts it.
struct Number {
  Number() = default;
  template <class T, class Held = std::conditional_t<ElementType<T>, T, ElementFor<T>>>
    requires std::is_arithmetic_v<T>
  constexpr Number(T number) : type(type_of<Held>), bits(to_bits(static_cast<Held>(number))) {}
  constexpr Number(Type element_type, std::uint64_t element_bits) : type(element_type), bits(element_bits) {}

  Type type = Type::Bool;
  std::uint64_t bits = 0;
};

}  // namespace steep::detail
