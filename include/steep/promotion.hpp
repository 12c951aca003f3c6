// The element type of a result, from the types of its operands.
#pragma once

#include <concepts>
#include <cstdint>
#include <steep/array.hpp>
#include <type_traits>

namespace steep {

template <class T>
concept AnyArray = std::derived_from<T, Array<typename T::value_type>>;

namespace detail {

template <class T>
concept AnyComplexArray = AnyArray<T> && kIsComplex<typename T::value_type>;

/// <steep/complex.hpp> has overloads of its own.
template <class T>
concept ArrayOrNumber = (AnyArray<T> && !AnyComplexArray<T>) || std::is_arithmetic_v<T>;

/// The real operand that has the same say in a result's precision. <steep/complex.hpp> adds the complex ones.
template <class A>
struct RealStandIn {
  using type = A;
};
template <class A>
using AsReal = typename RealStandIn<A>::type;

// bool is the lowest type, so it stands for "no say" in a common type.
template <class A>
struct Vote {
  using OfArrays = bool;
  // Clang 14 forms an operator's result type before it checks the constraints, so any type can arrive here.
  using OfNumbers = std::conditional_t<std::is_arithmetic_v<A>, A, bool>;
};
template <AnyArray A>
  requires(!AnyComplexArray<A>)
struct Vote<A> {
  using OfArrays = typename A::value_type;
  using OfNumbers = bool;
};

template <class... A>
struct CommonElement {
  using Arrays = std::common_type_t<typename Vote<A>::OfArrays...>;
  using Numbers = ElementFor<std::common_type_t<typename Vote<A>::OfNumbers...>>;
  static constexpr bool kNumbersDecide =
      !(AnyArray<A> || ...) || (std::is_integral_v<Arrays> && std::is_floating_point_v<Numbers>);
  static constexpr bool kMaskCounts = std::is_same_v<Arrays, bool> && !std::is_same_v<Numbers, bool>;
  using type = std::conditional_t<kNumbersDecide, Numbers, std::conditional_t<kMaskCounts, std::int32_t, Arrays>>;
};

/// Arrays follow C++'s conversions. Host numbers take the arrays' type, unless that would drop a fraction.
template <class... A>
using Common = typename CommonElement<A...>::type;
/// In arithmetic, a mask is an i32 of 0 or 1.
template <class... A>
using Arithmetic = std::conditional_t<kIsNarrow<Common<A...>>, std::int32_t, Common<A...>>;
/// In work on bits, masks stay masks.
template <class... A>
using Bitwise = std::conditional_t<std::is_same_v<Common<A...>, bool>, bool, Arithmetic<A...>>;
/// Functions of real numbers turn integers into f64.
template <class... A>
using Real = std::conditional_t<std::is_floating_point_v<Common<A...>>, Common<A...>, double>;
template <class...>
using Truth = bool;

template <ArrayOrNumber A>
Operand operand(const A& a) {
  if constexpr (AnyArray<A>) {
    return a.handle();
  } else {
    return a;
  }
}

/// An array as it is, or a host number as an array of one element.
template <ArrayOrNumber A>
auto as_array(const A& a) {
  return Array<Common<A>>(a);
}

}  // namespace detail

/// Arrays and host numbers, with one array at least.
template <class... A>
concept Operands = (AnyArray<A> || ...) && (detail::ArrayOrNumber<A> && ...);

/// The result of arithmetic on these operands.
template <class... A>
using Promoted = Array<detail::Arithmetic<A...>>;

}  // namespace steep
