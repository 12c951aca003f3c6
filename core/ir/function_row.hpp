// Turns a generic lambda into a table row. The lambda's constraint and signature are the row's type rule.
#pragma once

#include <concepts>
#include <utility>

#include "core/ir/function.hpp"
#include "core/support/with_fma.hpp"

namespace steep::detail {

template <class T>
concept Floating = std::floating_point<T>;
template <class T>
concept Integer = std::integral<T> && !is_narrow(type_of<T>);
template <class T>
concept Bits = Integer<T> || std::same_as<T, bool>;
template <class T>
concept Numeric = Floating<T> || Integer<T>;

template <class Lambda, class T, class Method = decltype(&Lambda::template operator()<T>)>
struct Instance;

template <class Lambda, class T, class Result, class... In>
struct Instance<Lambda, T, Result (Lambda::*)(In...) const> {
  static constexpr std::uint8_t kArity = sizeof...(In);

  template <std::size_t... K>
  static void each(Result* __restrict out, const void* const* in, std::size_t count, std::index_sequence<K...>) {
    const std::array from{in[K]...};
    for (std::size_t i = 0; i < count; ++i)
      out[i] = Lambda{}.template operator()<T>(static_cast<const In*>(from[K])[i]...);
  }
  static void loop(void* out, const void* const* in, std::size_t count) {
    const auto work = [=] { each(static_cast<Result*>(out), in, count, std::index_sequence_for<In...>{}); };
    if constexpr (Floating<T>) {
      with_fma(work);
    } else {
      work();
    }
  }
  static constexpr Overload overload() { return {&loop, type_of<Result>, {type_of<In>...}}; }
};

template <class Lambda, class T>
constexpr void add_overload(Function& function) {
  if constexpr (requires { &Lambda::template operator()<T>; }) {
    function.arity = Instance<Lambda, T>::kArity;
    function.overloads[ordinal(type_of<T>)] = Instance<Lambda, T>::overload();
  }
}

template <class Lambda>
constexpr Function row(std::string_view name, std::uint8_t cost, Lambda, Spelling spelling = {}) {
  Function function{name, 0, cost, spelling, {}};
  [&]<class... T>(TypeList<T...>) { (add_overload<Lambda, T>(function), ...); }(ElementTypes{});
  return function;
}

constexpr Function operator|(Function function, Derivative derivative) {
  function.derivative = derivative;
  return function;
}

}  // namespace steep::detail
