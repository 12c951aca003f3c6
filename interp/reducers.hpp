// Each reducer as an identity and a combiner. `resume` rebuilds the state of a segment; see segments.hpp.
#pragma once

#include <algorithm>
#include <limits>
#include <steep/error.hpp>

#include "core/ir/attributes.hpp"
#include "core/ir/scalar.hpp"

namespace steep::detail::interp {

/// What a write leaves of an element.
template <class T>
T combined(Combine combine, T old, T value) {
  if (combine == Combine::Replace || combine == Combine::Fill) return value;
  return combine == Combine::Add ? scalar::add(old, value) : scalar::maximum(old, value);
}

template <class T, bool kLeast>
constexpr T worst() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) return kLeast ? Limits::infinity() : -Limits::infinity();
  return kLeast ? Limits::max() : Limits::min();
}

template <class T, T (*kCombine)(T, T)>
struct Plain {
  // A struct, because std::vector<bool> is not an array.
  struct State {
    T value;
  };
  static State lift(T x, std::size_t) { return {x}; }
  static State combine(State a, State b) { return {kCombine(a.value, b.value)}; }
  static T finish(State state) { return state.value; }
  static State resume(T value, const void*, std::size_t, std::size_t) { return {value}; }
  State identity;
};

template <class T, bool (*kBeats)(T, T)>
struct Extreme {
  struct State {
    T value;
    std::int64_t position;
  };
  static State lift(T x, std::size_t position) { return {x, static_cast<std::int64_t>(position)}; }
  static State combine(State a, State b) {
    return kBeats(b.value, a.value) || (!kBeats(a.value, b.value) && b.position < a.position) ? b : a;
  }
  static std::int64_t finish(State state) { return state.position; }
  static State resume(T value, const void* position, std::size_t first, std::size_t) {
    return {value, *static_cast<const std::int64_t*>(position) + static_cast<std::int64_t>(first)};
  }
  State identity;
};

/// Merges the means and squared deviations of two samples, which avoids subtracting large sums.
template <class T>
struct Deviations {
  struct State {
    T count, mean, squares;
  };
  static State lift(T x, std::size_t) { return {1, x, 0}; }
  static State combine(State a, State b) {
    const T count = a.count + b.count;
    const T gap = b.count == 0 ? 0 : b.mean - a.mean;
    const T move = gap * (b.count / std::max<T>(count, 1));
    return {count, a.mean + move, a.squares + b.squares + move * a.count * gap};
  }
  static T finish(State state) { return state.squares; }
  static State resume(T mean, const void* squares, std::size_t, std::size_t count) {
    return {static_cast<T>(count), mean, *static_cast<const T*>(squares)};
  }
  State identity;
};

template <class T>
struct RunningMean : Deviations<T> {
  static T finish(typename Deviations<T>::State state) { return state.mean; }
};

template <class T, class Visit>
void with_rule(Reducer reducer, Visit with) {
  constexpr std::int64_t kNowhere = std::numeric_limits<std::int64_t>::max();
  if (reducer == Reducer::Min) return with(Plain<T, scalar::minimum>{{worst<T, true>()}});
  if (reducer == Reducer::Max) return with(Plain<T, scalar::maximum>{{worst<T, false>()}});
  if (reducer == Reducer::ArgMin) return with(Extreme<T, scalar::beats_as_min>{{worst<T, true>(), kNowhere}});
  if (reducer == Reducer::ArgMax) return with(Extreme<T, scalar::beats_as_max>{{worst<T, false>(), kNowhere}});
  if constexpr (!kIsNarrow<T>) {
    // Only -0 leaves every number as it is.
    if (reducer == Reducer::Sum) return with(Plain<T, scalar::add>{{scalar::negate(T{0})}});
    if (reducer == Reducer::Product) return with(Plain<T, scalar::multiply>{{1}});
  }
  if constexpr (std::floating_point<T>) {
    if (reducer == Reducer::RunningMean) return with(RunningMean<T>{{{0, 0, 0}}});
    if (reducer == Reducer::SquaredDeviations) return with(Deviations<T>{{0, 0, 0}});
  }
  throw Error("internal error: a reducer met a type that it does not take");
}

}  // namespace steep::detail::interp
