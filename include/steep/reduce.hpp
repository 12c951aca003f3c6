// Reductions. Without an axis they leave one number for each batch item; along an axis or a list of
// axes, each keeps extent 1.
// The order of operations depends on the length alone, so every engine gives the same bits.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <steep/array.hpp>
#include <steep/elementwise.hpp>
#include <type_traits>

namespace steep {

template <class T>
using Summed = Array<std::conditional_t<detail::kIsNarrow<T>, std::int64_t, T>>;
template <class T>
using Averaged = Array<std::conditional_t<std::is_floating_point_v<T>, T, double>>;

namespace detail {
template <class>
using Position = Arrayi64;
template <class>
using Verdict = Mask;
Value dot_product(const Value&, const Value&);

/// The axes that a reduction runs over. By default they are those of a batch item.
struct ReducedAxes {
  ReducedAxes() = default;
  ReducedAxes(Axis);
  /// Throws ArgumentError if an axis is repeated.
  ReducedAxes(const char* operation, std::initializer_list<Axis>);

  std::uint8_t set = 0b0111;  ///< bit k stands for axis k
};
}  // namespace detail

// The input is converted to `In`, and the result is an `Out`. A list's type is deduced, so that `{}` stays Axis::X.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates.
#define STEEP_REDUCTION(name, Out, In)                                      \
  namespace detail {                                                        \
  Value reduce_##name(const Value&, ReducedAxes);                           \
  }                                                                         \
  template <class T>                                                        \
  Out<T> name(const Array<T>& a) {                                          \
    return Out<T>(detail::reduce_##name(In<T>(a).handle(), {}));            \
  }                                                                         \
  template <class T>                                                        \
  Out<T> name(const Array<T>& a, Axis axis) {                               \
    return Out<T>(detail::reduce_##name(In<T>(a).handle(), axis));          \
  }                                                                         \
  template <class T, std::same_as<Axis> A>                                  \
  Out<T> name(const Array<T>& a, std::initializer_list<A> axes) {           \
    return Out<T>(detail::reduce_##name(In<T>(a).handle(), {#name, axes})); \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Integers keep their type, and so can wrap: `sum(cast<std::int64_t>(a))` has room for a sum of 32-bit ones.
STEEP_REDUCTION(sum, Summed, Summed)
STEEP_REDUCTION(product, Summed, Summed)
STEEP_REDUCTION(mean, Averaged, Averaged)
/// The sample's variance and standard deviation, which divide by n - 1. One pass, and stable.
STEEP_REDUCTION(variance, Averaged, Averaged)
STEEP_REDUCTION(stddev, Averaged, Averaged)
/// The square root of the sum of squares. It is right even where the squares overflow or underflow.
STEEP_REDUCTION(norm, Averaged, Averaged)
/// NaN propagates. An empty input throws ShapeError.
STEEP_REDUCTION(min, Array, Array)
STEEP_REDUCTION(max, Array, Array)
/// The position of the first extreme, in the flat order of the axes that are reduced. A NaN counts as the extreme.
STEEP_REDUCTION(argmin, detail::Position, Array)
STEEP_REDUCTION(argmax, detail::Position, Array)
STEEP_REDUCTION(any_of, detail::Verdict, detail::Verdict)
STEEP_REDUCTION(all_of, detail::Verdict, detail::Verdict)
#undef STEEP_REDUCTION

/// `sum(a * b)`.
template <class A, class B>
  requires Operands<A, B>
Promoted<A, B> dot_product(const A& a, const B& b) {
  using Result = Promoted<A, B>;
  return Result(detail::dot_product(Result(a).handle(), Result(b).handle()));
}

}  // namespace steep
