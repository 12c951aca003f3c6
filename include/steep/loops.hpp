// Kernels written in C++: a loop over positions, and loops that stay loops inside a kernel.
//
// A body is called to record it, once or a few times, and not once for each element or pass.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <steep/array.hpp>
#include <steep/promotion.hpp>
#include <steep/random.hpp>
#include <type_traits>
#include <vector>

namespace steep {

namespace detail {

/// One entry of a loop's state list. A body may move a vector's arrays, so they are found through their owner.
struct StateEntry {
  void* owner = nullptr;
  std::size_t count = 0;  ///< of its arrays, when the loop begins
  std::size_t parts = 1;  ///< of each: a complex array is two variables
  Value* (*at)(void* owner, std::size_t k) = nullptr;
  // Only a vector has these.
  std::size_t (*size)(void* owner) = nullptr;
  void (*resize)(void* owner, std::size_t count) = nullptr;
};

using LoopState = std::initializer_list<StateEntry>;
using LoopBody = std::function<void(const Value& counter)>;

void parallel_for(const Shape&, std::size_t dimensions, const std::function<void()>& body);
void for_range(std::int64_t begin, std::int64_t end, const LoopBody&, LoopState);
void for_range(const Value& begin, const Value& end, const LoopBody&, LoopState);
void while_loop(const std::function<Value()>& test, const std::function<void()>& body, LoopState);

/// The k-th of the real arrays that some arrays are made of.
template <class T>
Value* part_among(Array<T>* arrays, std::size_t k) {
  return &part_of(arrays[k / kParts<T>].handle(), k % kParts<T>);
}
template <class T>
StateEntry loop_state_of(Array<T>* arrays, std::size_t count) {
  return {arrays, count, kParts<T>,
          [](void* owner, std::size_t k) { return part_among(static_cast<Array<T>*>(owner), k); }};
}

template <class State>
StateEntry loop_state(State& state) {
  static_assert(AnyArray<State> && !std::is_const_v<State>, "a loop's state lists the arrays that its body changes");
  return loop_state_of(&state, 1);
}
template <class T, std::size_t N>
StateEntry loop_state(std::array<Array<T>, N>& arrays) {
  return loop_state_of(arrays.data(), N);
}
template <class T, class Allocator>
StateEntry loop_state(std::vector<Array<T>, Allocator>& arrays) {
  using Vector = std::vector<Array<T>, Allocator>;
  return {&arrays,
          arrays.size(),
          kParts<T>,
          [](void* owner, std::size_t k) { return part_among(static_cast<Vector*>(owner)->data(), k); },
          [](void* owner) { return static_cast<Vector*>(owner)->size(); },
          [](void* owner, std::size_t count) { static_cast<Vector*>(owner)->resize(count); }};
}
/// A generator advances whether it is listed or not.
template <class T>
StateEntry loop_state(RNG<T>&) {
  return {};
}

template <class T>
concept Bound = std::integral<T> || (AnyArray<T> && std::integral<typename T::value_type>);

template <class Body>
LoopBody loop_body(Body& body) {
  return [&](const Value& counter) { (void)body(Arrayi64(counter)); };
}

}  // namespace detail

/// Runs `body(i)`, `body(x, y)` or `body(x, y, z)` for each position of a shape. The indices are Arrayi64.
/// `a[i]` and `a(x, y)` read what `a` held before the loop, or what this iteration wrote there.
///
///     parallel_for(n, [&](auto i) { c[i] = a[i] + b[i]; });
template <class Body>
void parallel_for(Shape shape, Body body) {
  const auto at = [&](Axis axis) { return Arrayi64::index(axis, shape); };
  if constexpr (std::invocable<Body&, Arrayi64>) {
    detail::parallel_for(shape, 1, [&] { (void)body(at(Axis::X)); });
  } else if constexpr (std::invocable<Body&, Arrayi64, Arrayi64>) {
    detail::parallel_for(shape, 2, [&] { (void)body(at(Axis::X), at(Axis::Y)); });
  } else {
    static_assert(std::invocable<Body&, Arrayi64, Arrayi64, Arrayi64>, "the body takes one, two or three Arrayi64");
    detail::parallel_for(shape, 3, [&] { (void)body(at(Axis::X), at(Axis::Y), at(Axis::Z)); });
  }
}

/// Runs `body(k)` for k from `begin` up to `end`. `state` lists the arrays from outside that the body changes.
/// An entry may also be a std::array of arrays, or a std::vector of them whose size each pass keeps.
///
///     Arrayf32 total = 0;
///     for_range(0, n, [&](auto k) { total += a(k, y) * b(x, k); }, total);
template <class Body, class... State>
void for_range(std::int64_t begin, std::int64_t end, Body body, State&... state) {
  detail::for_range(begin, end, detail::loop_body(body), {detail::loop_state(state)...});
}

/// With arrays for bounds, each element has its own.
template <detail::Bound Begin, detail::Bound End, class Body, class... State>
  requires(AnyArray<Begin> || AnyArray<End>)
void for_range(const Begin& begin, const End& end, Body body, State&... state) {
  detail::for_range(Arrayi64(begin).handle(), Arrayi64(end).handle(), detail::loop_body(body),
                    {detail::loop_state(state)...});
}

/// Runs `body()` for as long as `test()` holds. Each element leaves the loop by itself, and its state then stays.
///
///     while_loop([&] { return x > 1; }, [&] { x /= 2; }, x);
template <class Test, class Body, class... State>
void while_loop(Test test, Body body, State&... state) {
  static_assert(AnyArray<std::remove_cvref_t<std::invoke_result_t<Test&>>>, "while_loop's test returns a Mask");
  detail::while_loop([&] { return Mask(test()).handle(); }, std::ref(body), {detail::loop_state(state)...});
}

}  // namespace steep
