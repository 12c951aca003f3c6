// Generates the elementwise operations.
#include <optional>
#include <steep/extend.hpp>

#include "program.hpp"

namespace steep::fuzz {
namespace {

template <class T>
struct Function {
  const char* source;  ///< with a, b and c as {0}, {1} and {2}
  Any (*apply)(const Array<T>& a, const Array<T>& b, const Array<T>& c);
};

template <class T>
Array<T> own_choice(const Array<T>& a, const Array<T>& b, const Array<T>& c) {
  static const auto choice =
      define_function<T(T, T, T)>("own_choice", "return a < b ? c : b;", [](T x, T y, T z) { return x < y ? z : y; });
  return choice(a, b, c);
}

#define STEEP_ROW(source, ...)                                                                                    \
  {source, [](const Array<T>& a, [[maybe_unused]] const Array<T>& b, [[maybe_unused]] const Array<T>& c) -> Any { \
     return __VA_ARGS__;                                                                                          \
   }}
#define STEEP_PREFIX(op) STEEP_ROW("(" #op "{0})", op a)
#define STEEP_INFIX(op) STEEP_ROW("({0} " #op " {1})", a op b)
#define STEEP_1(name) STEEP_ROW(#name "({0})", name(a))
#define STEEP_2(name) STEEP_ROW(#name "({0}, {1})", name(a, b))
#define STEEP_3(name) STEEP_ROW(#name "({0}, {1}, {2})", name(a, b, c))

// clang-format off
template <class T>
const Function<T> kForAnyType[] = {
    STEEP_PREFIX(-), STEEP_PREFIX(+), STEEP_PREFIX(!), STEEP_INFIX(+), STEEP_INFIX(-), STEEP_INFIX(*), STEEP_INFIX(/),
    STEEP_INFIX(%), STEEP_INFIX(==), STEEP_INFIX(!=), STEEP_INFIX(<), STEEP_INFIX(<=), STEEP_INFIX(>), STEEP_INFIX(>=),
    STEEP_INFIX(&&), STEEP_INFIX(||), STEEP_1(abs), STEEP_1(sign), STEEP_2(min), STEEP_2(max), STEEP_3(clamp),
    STEEP_ROW("({0} * {1} + {2})", a * b + c), STEEP_ROW("({0} - {1} * {2})", a - b * c), STEEP_1(sqrt),
    STEEP_3(own_choice)};

template <class T>
const Function<T> kForIntegers[] = {
    STEEP_PREFIX(~), STEEP_INFIX(&), STEEP_INFIX(|), STEEP_INFIX(^), STEEP_INFIX(<<), STEEP_INFIX(>>), STEEP_1(clz),
    STEEP_1(popcount), STEEP_1(nan), STEEP_2(abs_diff), STEEP_2(add_sat), STEEP_2(sub_sat), STEEP_2(hadd),
    STEEP_2(rhadd), STEEP_2(mul24), STEEP_2(mul_hi), STEEP_2(rotate), STEEP_3(mad24), STEEP_3(mad_hi), STEEP_3(mad_sat)};

template <class T>
const Function<T> kForNarrowIntegers[] = {
    STEEP_2(min), STEEP_2(max), STEEP_ROW("cast</* its own type */>({0} * {1} + {2})", cast<T>(a * b + c))};

template <class T>
const Function<T> kForReals[] = {
    STEEP_1(rsqrt), STEEP_1(exp), STEEP_1(log), STEEP_1(erf), STEEP_1(erfc), STEEP_1(normal_cdf), STEEP_1(normal_icdf),
    STEEP_1(fabs), STEEP_1(floor), STEEP_1(ceil), STEEP_1(trunc), STEEP_1(rint), STEEP_1(round), STEEP_1(degrees),
    STEEP_1(radians), STEEP_1(ilogb), STEEP_1(isnan), STEEP_1(isfinite), STEEP_1(isinf), STEEP_1(isnormal),
    STEEP_2(fdim), STEEP_2(fmax), STEEP_2(fmin), STEEP_2(maxmag), STEEP_2(minmag), STEEP_2(step), STEEP_2(isequal),
    STEEP_2(isnotequal), STEEP_2(isless), STEEP_2(islessequal), STEEP_2(isgreater), STEEP_2(isgreaterequal),
    STEEP_2(islessgreater), STEEP_2(isordered), STEEP_2(isunordered), STEEP_3(fma), STEEP_3(mad), STEEP_3(mix),
    STEEP_3(smoothstep), STEEP_ROW("signbit(without_nan({0}))", signbit(without_nan(a))),
    STEEP_ROW("ldexp({0}, cast<int>({1} * 40))", ldexp(a, cast<int>(b * 40))),
    STEEP_ROW("copysign({0}, without_nan({1}))", copysign(a, without_nan(b))),
    STEEP_1(sin), STEEP_1(cos), STEEP_1(tan), STEEP_1(sinpi), STEEP_1(cospi), STEEP_1(tanpi), STEEP_1(asin),
    STEEP_1(acos), STEEP_1(atan), STEEP_2(atan2), STEEP_1(asinpi), STEEP_1(acospi), STEEP_1(atanpi), STEEP_2(atan2pi),
    STEEP_1(sinh), STEEP_1(cosh), STEEP_1(tanh), STEEP_1(asinh), STEEP_1(acosh), STEEP_1(atanh), STEEP_1(exp2),
    STEEP_1(exp10), STEEP_1(expm1), STEEP_1(log2), STEEP_1(log10), STEEP_1(log1p), STEEP_1(logb), STEEP_2(pow),
    STEEP_2(powr), STEEP_1(cbrt), STEEP_2(hypot), STEEP_1(lgamma), STEEP_1(tgamma), STEEP_2(fmod), STEEP_2(remainder),
    STEEP_1(sigmoid), STEEP_1(softplus),
    STEEP_2(nextafter), STEEP_ROW("pown({0}, cast<int>({1} * 4))", pown(a, cast<int>(b * 4))),
    STEEP_ROW("rootn({0}, cast<int>({1} * 4))", rootn(a, cast<int>(b * 4)))};
// clang-format on

template <class T>
const Function<T>& random_function(Dice& dice) {
  if (dice.percent(50)) return dice.one_of(kForAnyType<T>);
  if constexpr (std::is_floating_point_v<T>) {
    return dice.one_of(kForReals<T>);
  } else if constexpr (sizeof(T) < sizeof(int) && !std::is_same_v<T, bool>) {
    // The others would only repeat i32's.
    return dice.one_of(kForNarrowIntegers<T>);
  } else {
    return dice.one_of(kForIntegers<T>);
  }
}

Shape broadcast(Shape a, const Shape& b) {
  for (const Axis axis : kAxes) a[axis] = a[axis] == 1 ? b[axis] : a[axis];
  return a;
}

}  // namespace

Term Program::elementwise(const Term& a) {
  const Term b = converted(partner(a.shape()), a.type());
  const Term c = converted(partner(broadcast(a.shape(), b.shape())), a.type());
  return with_type(a.type(), [&]<class T>(T) -> Term {
    const Function<T>& function = random_function<T>(dice_);
    return {function.apply(a.as<T>(), b.as<T>(), c.as<T>()),
            fmt::format(fmt::runtime(function.source), a.source, b.source, c.source)};
  });
}

Term Program::mixed_types(const Term& a) {
  const Term b = partner(a.shape());
  const char op = dice_.one_of({'+', '+', '+', '*', '<'});
  const auto apply = [&](const auto& x, const auto& y) -> Any {
    if (op == '<') return x < y;
    return op == '+' ? x + y : x * y;
  };
  return {std::visit(apply, a.array, b.array), fmt::format("({} {} {})", a.source, op, b.source)};
}

Term Program::with_number(const Term& a) {
  const bool real = is_real(a.type()) || dice_.percent(10);
  const double value = number(real ? Type::F64 : Type::I32);
  const std::size_t form = dice_.below(6);
  const auto apply = [&](const auto& x, auto n) -> Any {
    if (form == 0) return x > n;
    return form == 1 ? x + n : form == 2 ? n - x : form == 3 ? x / n : form == 4 ? n * x : x * n + 1;
  };
  const char* source =
      std::array{"({0} > {1})", "({0} + {1})", "({1} - {0})", "({0} / {1})", "({1} * {0})", "({0} * {1} + 1)"}[form];
  const std::string literal = real ? fmt::format("{:#}", value) : fmt::format("{}", value);
  return a.map(fmt::format(fmt::runtime(source), a.source, literal),
               [&](const auto& x) { return real ? apply(x, value) : apply(x, static_cast<int>(value)); });
}

Term Program::choice(const Term& a) {
  const Term b = converted(partner(a.shape()), a.type());
  const Term test = converted(partner(broadcast(a.shape(), b.shape())), Type::F32);
  return a.map(fmt::format("cond({} > 0.5, {}, {})", test.source, a.source, b.source),
               [&]<class T>(const Array<T>& x) { return cond(test.as<float>() > 0.5, x, b.as<T>()); });
}

}  // namespace steep::fuzz
