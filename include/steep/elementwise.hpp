// Operators and functions that work element by element. Operands broadcast, and may be host numbers.
// Functions named as in OpenCL C have its meaning.
#pragma once

#include <concepts>
#include <cstdint>
#include <steep/array.hpp>
#include <steep/promotion.hpp>

namespace steep {

namespace detail {

template <class... A>
concept IntegerOperands = Operands<A...> && std::integral<Common<A...>>;
template <class A, class B>
concept IntegerExponent = Operands<A, B> && std::integral<Common<B>>;
template <class A>
using SameSizeReal = std::conditional_t<sizeof(Common<A>) == 8, double, float>;
template <class...>
using Exponent = std::int32_t;
template <class A, class>
using RealOfFirst = Real<A>;

template <class Result, class In, class... A>
Array<Result> call(const Function& function, const A&... operands) {
  return Array<Result>(apply(function, type_of<In>, {operand(operands)...}));
}

/// + - * / on real operands. <steep/complex.hpp> specializes this, since operators of its own would lengthen a
/// compiler's message for every wrong operand.
template <class A, class B>
struct Operators {
  using T = Arithmetic<A, B>;

#define STEEP_ROW(row)                                     \
  static Array<T> row(const A& a, const B& b) {            \
    static const Function& function = find_function(#row); \
    return call<T, T>(function, a, b);                     \
  }
  STEEP_ROW(add)
  STEEP_ROW(subtract)
  STEEP_ROW(multiply)
  STEEP_ROW(divide)
#undef STEEP_ROW
};

}  // namespace detail

// `row` names the operation in the library's table. It runs on type `In` and gives type `Out`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates.
#define STEEP_UNARY(name, row, Accepts, Out, In)                          \
  template <class A>                                                      \
    requires Accepts<A>                                                   \
  Array<detail::Out<A>> name(const A& a) {                                \
    static const detail::Function& function = detail::find_function(row); \
    return detail::call<detail::Out<A>, detail::In<A>>(function, a);      \
  }
#define STEEP_BINARY(name, row, Accepts, Out, In)                             \
  template <class A, class B>                                                 \
    requires Accepts<A, B>                                                    \
  Array<detail::Out<A, B>> name(const A& a, const B& b) {                     \
    static const detail::Function& function = detail::find_function(row);     \
    return detail::call<detail::Out<A, B>, detail::In<A, B>>(function, a, b); \
  }
#define STEEP_TERNARY(name, Accepts, Type)                                                \
  template <class A, class B, class C>                                                    \
    requires Accepts<A, B, C>                                                             \
  Array<detail::Type<A, B, C>> name(const A& a, const B& b, const C& c) {                 \
    static const detail::Function& function = detail::find_function(#name);               \
    return detail::call<detail::Type<A, B, C>, detail::Type<A, B, C>>(function, a, b, c); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define STEEP_REAL1(name) STEEP_UNARY(name, #name, Operands, Real, Real)
#define STEEP_REAL2(name) STEEP_BINARY(name, #name, Operands, Real, Real)
#define STEEP_INTEGER1(name) STEEP_UNARY(name, #name, detail::IntegerOperands, Arithmetic, Arithmetic)
#define STEEP_INTEGER2(name) STEEP_BINARY(name, #name, detail::IntegerOperands, Arithmetic, Arithmetic)
#define STEEP_TEST1(name) STEEP_UNARY(name, #name, Operands, Truth, Real)
#define STEEP_TEST2(name, row) STEEP_BINARY(name, row, Operands, Truth, Arithmetic)

// Arithmetic. Integers wrap, and give 0 when divided by 0. On floating point, % is fmod.
STEEP_UNARY(operator+, "copy", Operands, Arithmetic, Arithmetic)
STEEP_UNARY(operator-, "negate", Operands, Arithmetic, Arithmetic)
STEEP_UNARY(abs, "abs", Operands, Arithmetic, Arithmetic)
STEEP_UNARY(sign, "sign", Operands, Arithmetic, Arithmetic)
template <class A, class B>
  requires Operands<detail::AsReal<A>, detail::AsReal<B>>
auto operator+(const A& a, const B& b) {
  return detail::Operators<A, B>::add(a, b);
}
template <class A, class B>
  requires Operands<detail::AsReal<A>, detail::AsReal<B>>
auto operator-(const A& a, const B& b) {
  return detail::Operators<A, B>::subtract(a, b);
}
template <class A, class B>
  requires Operands<detail::AsReal<A>, detail::AsReal<B>>
auto operator*(const A& a, const B& b) {
  return detail::Operators<A, B>::multiply(a, b);
}
template <class A, class B>
  requires Operands<detail::AsReal<A>, detail::AsReal<B>>
auto operator/(const A& a, const B& b) {
  return detail::Operators<A, B>::divide(a, b);
}
STEEP_BINARY(operator%, "modulo", Operands, Arithmetic, Arithmetic)

// NaN propagates, and -0 is below +0. fmin and fmax drop a NaN.
STEEP_BINARY(min, "min", Operands, Common, Common)
STEEP_BINARY(max, "max", Operands, Common, Common)
STEEP_TERNARY(clamp, Operands, Common)

// Bits. On masks, ~ & | ^ are logical. Shift counts are taken modulo the width.
STEEP_UNARY(operator~, "not", detail::IntegerOperands, Bitwise, Bitwise)
STEEP_BINARY(operator&, "and", detail::IntegerOperands, Bitwise, Bitwise)
STEEP_BINARY(operator|, "or", detail::IntegerOperands, Bitwise, Bitwise)
STEEP_BINARY(operator^, "xor", detail::IntegerOperands, Bitwise, Bitwise)
STEEP_BINARY(operator<<, "shift_left", detail::IntegerOperands, Arithmetic, Arithmetic)
STEEP_BINARY(operator>>, "shift_right", detail::IntegerOperands, Arithmetic, Arithmetic)

// Comparisons and logic. && and || always evaluate both sides.
STEEP_TEST2(operator==, "isequal")
STEEP_TEST2(operator!=, "isnotequal")
STEEP_TEST2(operator<, "isless")
STEEP_TEST2(operator<=, "islessequal")
STEEP_TEST2(operator>, "isgreater")
STEEP_TEST2(operator>=, "isgreaterequal")
STEEP_TEST2(isequal, "isequal")
STEEP_TEST2(isnotequal, "isnotequal")
STEEP_TEST2(isless, "isless")
STEEP_TEST2(islessequal, "islessequal")
STEEP_TEST2(isgreater, "isgreater")
STEEP_TEST2(isgreaterequal, "isgreaterequal")
STEEP_TEST2(islessgreater, "islessgreater")
STEEP_TEST2(isordered, "isordered")
STEEP_TEST2(isunordered, "isunordered")
STEEP_UNARY(operator!, "not", Operands, Truth, Truth)
STEEP_BINARY(operator&&, "and", Operands, Truth, Truth)
STEEP_BINARY(operator||, "or", Operands, Truth, Truth)
STEEP_TEST1(isnan)
STEEP_TEST1(isfinite)
STEEP_TEST1(isinf)
STEEP_TEST1(isnormal)
STEEP_TEST1(signbit)

// Functions of real numbers with the same bits on every engine.
STEEP_REAL1(sqrt)
STEEP_REAL1(rsqrt)
STEEP_REAL1(exp)
STEEP_REAL1(log)
STEEP_REAL1(erf)
STEEP_REAL1(erfc)
STEEP_REAL1(normal_cdf)
STEEP_REAL1(normal_icdf)
STEEP_REAL1(fabs)
STEEP_REAL1(floor)
STEEP_REAL1(ceil)
STEEP_REAL1(trunc)
STEEP_REAL1(rint)
STEEP_REAL1(round)
STEEP_REAL1(degrees)
STEEP_REAL1(radians)
STEEP_REAL2(copysign)
STEEP_REAL2(fdim)
STEEP_REAL2(fmax)
STEEP_REAL2(fmin)
STEEP_REAL2(maxmag)
STEEP_REAL2(minmag)
STEEP_REAL2(step)
STEEP_TERNARY(fma, Operands, Real)
STEEP_TERNARY(mad, Operands, Real)
STEEP_TERNARY(mix, Operands, Real)
STEEP_TERNARY(smoothstep, Operands, Real)
STEEP_UNARY(nan, "nan", detail::IntegerOperands, SameSizeReal, SameSizeReal)
STEEP_UNARY(ilogb, "ilogb", Operands, Exponent, Real)
STEEP_BINARY(ldexp, "ldexp", detail::IntegerExponent, RealOfFirst, RealOfFirst)
STEEP_REAL1(acos)
STEEP_REAL1(acosh)
STEEP_REAL1(acospi)
STEEP_REAL1(asin)
STEEP_REAL1(asinh)
STEEP_REAL1(asinpi)
STEEP_REAL1(atan)
STEEP_REAL1(atanh)
STEEP_REAL1(atanpi)
STEEP_REAL1(cbrt)
STEEP_REAL1(cos)
STEEP_REAL1(cosh)
STEEP_REAL1(cospi)
STEEP_REAL1(exp2)
STEEP_REAL1(exp10)
STEEP_REAL1(expm1)
STEEP_REAL1(lgamma)
STEEP_REAL1(log2)
STEEP_REAL1(log10)
STEEP_REAL1(log1p)
STEEP_REAL1(logb)
STEEP_REAL1(sin)
STEEP_REAL1(sinh)
STEEP_REAL1(sinpi)
STEEP_REAL1(tan)
STEEP_REAL1(tanh)
STEEP_REAL1(tanpi)
STEEP_REAL1(tgamma)
STEEP_REAL2(atan2)
STEEP_REAL2(atan2pi)
STEEP_REAL2(fmod)
STEEP_REAL2(hypot)
STEEP_REAL2(nextafter)
STEEP_REAL2(pow)
STEEP_REAL2(powr)
STEEP_REAL2(remainder)
STEEP_BINARY(pown, "pown", detail::IntegerExponent, RealOfFirst, RealOfFirst)
STEEP_BINARY(rootn, "rootn", detail::IntegerExponent, RealOfFirst, RealOfFirst)

// Functions of integers.
STEEP_INTEGER1(clz)
STEEP_INTEGER1(popcount)
STEEP_INTEGER2(abs_diff)
STEEP_INTEGER2(add_sat)
STEEP_INTEGER2(hadd)
STEEP_INTEGER2(mul24)
STEEP_INTEGER2(mul_hi)
STEEP_INTEGER2(rhadd)
STEEP_INTEGER2(rotate)
STEEP_INTEGER2(sub_sat)
STEEP_TERNARY(mad24, detail::IntegerOperands, Arithmetic)
STEEP_TERNARY(mad_hi, detail::IntegerOperands, Arithmetic)
STEEP_TERNARY(mad_sat, detail::IntegerOperands, Arithmetic)

#undef STEEP_TEST2
#undef STEEP_TEST1
#undef STEEP_INTEGER2
#undef STEEP_INTEGER1
#undef STEEP_REAL2
#undef STEEP_REAL1
#undef STEEP_TERNARY
#undef STEEP_BINARY
#undef STEEP_UNARY

/// `yes` where the test is not zero, and `no` elsewhere. Both are evaluated.
template <class P, detail::ArrayOrNumber A, detail::ArrayOrNumber B>
Array<detail::Common<A, B>> cond(const Array<P>& test, const A& yes, const B& no) {
  static const detail::Function& function = detail::find_function("cond");
  return detail::call<detail::Common<A, B>, detail::Common<A, B>>(function, test, yes, no);
}

/// Floating point to an integer truncates and saturates, and NaN gives 0.
template <class To, class T>
Array<To> cast(const Array<T>& a) {
  return Array<To>(detail::convert(a.handle(), detail::type_of<To>));
}

// These win over the std:: templates in a program that says `using namespace std`.
#define STEEP_BEFORE_STD(Kind)                                                \
  template <class T>                                                          \
  Array<T> min(const Kind<T>& a, const Kind<T>& b) {                          \
    return steep::min<Array<T>, Array<T>>(a, b);                              \
  }                                                                           \
  template <class T>                                                          \
  Array<T> max(const Kind<T>& a, const Kind<T>& b) {                          \
    return steep::max<Array<T>, Array<T>>(a, b);                              \
  }                                                                           \
  template <class T>                                                          \
  Array<T> clamp(const Kind<T>& a, const Kind<T>& low, const Kind<T>& high) { \
    return steep::clamp<Array<T>, Array<T>, Array<T>>(a, low, high);          \
  }
STEEP_BEFORE_STD(Array)
STEEP_BEFORE_STD(Element)
#undef STEEP_BEFORE_STD

}  // namespace steep
