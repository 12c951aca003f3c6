// Additions to the language: elementwise functions, gradients and rewrites of your own.
#pragma once

#include <array>
#include <steep/complex/derivatives.hpp>
#include <steep/detail/extension.hpp>
#include <tuple>
#include <type_traits>

namespace steep {

namespace detail {

/// Calls a function of typed arrays on untyped ones.
template <class... T, class F>
decltype(auto) call_typed(F& f, std::span<const Value> operands) {
  return [&]<std::size_t... K>(std::index_sequence<K...>) -> decltype(auto) {
    return f(Array<T>(operands[K])...);
  }(std::index_sequence_for<T...>{});
}

/// Any string, with the line that passed it.
struct FunctionText {
  template <class Text>
    requires std::is_constructible_v<std::string, Text>
  FunctionText(Text&& source, Site own_site = Site()) : text(std::forward<Text>(source)), site(own_site) {}

  std::string text;
  Site site;
};

// What users get is in a namespace of its own. Otherwise `gradient(f, x)` would also find this namespace's `gradient`.
namespace extension {

template <class Signature>
class DefinedFunction;

template <class Result, class... In>
class DefinedFunction<Result(In...)> {
  static_assert(sizeof...(In) >= 1 && sizeof...(In) <= 8, "define_function takes one to eight operands");
  static_assert((std::is_arithmetic_v<Result> && ... && std::is_arithmetic_v<In>),
                "define_function takes a signature of real numbers, integers and bool, such as float(float, int)");

 public:
  template <class Host, class... Slope>
  DefinedFunction(std::string name, FunctionText opencl, Host host, Slope... slopes)
      : number_(define({std::move(name),
                        std::move(opencl.text),
                        opencl.site,
                        type_of<Result>,
                        {type_of<In>...},
                        host_form(host),
                        identity_of(host)})),
        slopes_{slope_form(std::move(slopes))...} {
    static_assert(sizeof...(Slope) == 0 || sizeof...(Slope) == sizeof...(In),
                  "define_function takes one slope for each operand, or none at all");
  }

  /// The operands broadcast, and may be host numbers.
  Array<Result> operator()(const Array<In>&... operands) const {
    return Array<Result>(call_defined(number_, std::array{operands.handle()...}, slopes_));
  }

 private:
  template <class Host>
  static HostForm host_form(Host host) {
    static_assert(std::is_invocable_r_v<Result, const Host&, In...>, "the host function must have the signature");
    return [host = std::move(host)](void* result, const void* const* operands, std::size_t count) {
      [&]<std::size_t... K>(std::index_sequence<K...>) {
        for (std::size_t i = 0; i < count; ++i)
          static_cast<Result*>(result)[i] = static_cast<Result>(host(static_cast<const In*>(operands[K])[i]...));
      }(std::index_sequence_for<In...>{});
    };
  }

  /// An address that stands for its type, and then its bytes.
  template <class Host>
  static std::string identity_of(const Host& host) {
    if constexpr (!std::is_trivially_copy_constructible_v<Host>) return {};
    static char of_type = 0;
    return std::to_string(reinterpret_cast<std::uintptr_t>(&of_type)) +
           std::string(reinterpret_cast<const char*>(&host), std::is_empty_v<Host> ? 0 : sizeof(Host));
  }

  template <class Slope>
  static ArrayFunction slope_form(Slope slope) {
    static_assert(std::is_invocable_v<Slope&, Array<In>...>, "a slope takes an array for each of the operands");
    return [slope = std::move(slope)](std::span<const Value> operands) mutable -> Value {
      return Array<Result>(call_typed<In...>(slope, operands)).handle();
    };
  }

  std::uint32_t number_;
  std::vector<ArrayFunction> slopes_;
};

template <class A>
concept RealOrComplexArray =
    AnyComplexArray<A> || std::derived_from<A, Array<float>> || std::derived_from<A, Array<double>>;

template <class A>
concept HoldsArrays = RealOrComplexArray<typename A::value_type> || requires(const A& a) {
  requires RealOrComplexArray<std::remove_cvref_t<decltype(std::get<0>(a))>>;
};

/// One real array for an operand, a result or a gradient. Anything that has no gradient gives an empty Mask.
template <class A>
Value packed(const A& a) {
  if constexpr (AnyComplexArray<A>) {
    return stacked(a);
  } else if constexpr (RealOrComplexArray<A>) {
    return a.handle();
  } else {
    return Value(Type::Bool);
  }
}

/// The inverse of that. What has no gradient stands for itself.
template <class A>
auto unpacked(const Value& value, const A& like) {
  if constexpr (AnyComplexArray<A>) {
    return unstacked<AsReal<typename A::value_type>>(value);
  } else if constexpr (RealOrComplexArray<A>) {
    return Array<typename A::value_type>(value);
  } else {
    return like;
  }
}

/// Takes an array, or a tuple or a container of them.
template <class Gradients>
std::vector<Value> all_packed(const Gradients& gradients) {
  if constexpr (RealOrComplexArray<Gradients>) {
    return {packed(gradients)};
  } else if constexpr (requires { std::tuple_size<Gradients>::value; }) {
    return std::apply([](const auto&... each) { return std::vector{packed(each)...}; }, gradients);
  } else {
    std::vector<Value> all;
    all.reserve(gradients.size());
    for (const auto& each : gradients) all.push_back(packed(each));
    return all;
  }
}

template <class F, class Pullback>
class FunctionWithGradient {
 public:
  FunctionWithGradient(F f, Pullback pullback)
      : f_(std::move(f)), pullback_(std::make_shared<Pullback>(std::move(pullback))) {}

  template <class... A>
  auto operator()(A... operands) const {
    using Result = std::remove_cvref_t<std::invoke_result_t<F&, A...>>;
    static_assert(RealOrComplexArray<Result>, "with_gradient takes a function that gives one floating-point array");
    static_assert(std::is_invocable_v<Pullback&, Result, Result, A...>,
                  "a pullback takes the weights, the result and then the operands");
    static_assert(!(HoldsArrays<A> || ...),
                  "with_gradient takes each array as an operand of its own, and no container");
    if (!is_differentiating()) return Result(f_(operands...));

    // The pullback may run after this call has returned. So it has a copy of each operand that is not passed to it.
    const auto on_operands = [... like = as_pattern(operands)](auto& function, std::span<const Value> own,
                                                               auto... first) {
      return [&]<std::size_t... K>(std::index_sequence<K...>) {
        return function(first..., unpacked(own[K], like)...);
      }(std::index_sequence_for<A...>{});
    };
    const auto forwards = [&](std::span<const Value> own) { return packed(on_operands(f_, own)); };
    const auto backwards = [on_operands, pullback = pullback_](const Value& weights, const Value& result,
                                                               std::span<const Value> own) {
      return all_packed(on_operands(*pullback, own, unpacked(weights, Result()), unpacked(result, Result())));
    };
    return Result(unpacked(call_with_pullback(forwards, backwards, std::vector<Value>{packed(operands)...}), Result()));
  }

 private:
  /// Only the type of an array that has a gradient, and all of anything else.
  template <class A>
  static auto as_pattern(const A& operand) {
    if constexpr (RealOrComplexArray<A>) {
      return Array<typename A::value_type>();
    } else {
      return operand;
    }
  }

  mutable F f_;
  std::shared_ptr<Pullback> pullback_;
};

}  // namespace extension

template <class Result, class... In, class To>
RuleDefinition rule_of(std::function<Result(In...)> from, To to, Site site) {
  static_assert(sizeof...(In) > 0 && (!AnyComplexArray<std::remove_cvref_t<In>> && ...),
                "a rule takes one or more arrays of real numbers, integers or bool");
  static_assert(std::is_invocable_v<To&, In...>, "both sides of a rule take the same arrays");
  using Other = std::remove_cvref_t<std::invoke_result_t<To&, In...>>;
  const auto untyped = [](auto side) -> ArrayFunction {
    return [side = std::move(side)](std::span<const Value> operands) mutable -> Value {
      return call_typed<typename std::remove_cvref_t<In>::value_type...>(side, operands).handle();
    };
  };
  return {untyped(std::move(from)),
          untyped(std::move(to)),
          {type_of<typename std::remove_cvref_t<In>::value_type>...},
          type_of<typename std::remove_cvref_t<Result>::value_type>,
          type_of<typename Other::value_type>,
          site};
}

}  // namespace detail

/// An elementwise function that fuses like a built-in one. The operands are a, b, c ... in the OpenCL text, and the
/// interpreter calls `host`. There is one slope for each operand, or none at all.
///
///     const auto cube = define_function<float(float)>(
///         "cube", "return a * a * a;", [](float a) { return a * a * a; }, [](Arrayf32 a) { return 3 * a * a; });
template <class Signature, class Host, class... Slope>
detail::extension::DefinedFunction<Signature> define_function(std::string name, detail::FunctionText opencl, Host host,
                                                              Slope... slopes) {
  return {std::move(name), std::move(opencl), std::move(host), std::move(slopes)...};
}

/// `f`, with `pullback(weights, result, operands...)` in place of its own derivative. That gives the gradient of
/// `sum(weights * result)` by each floating-point array among the operands. Both may hold inline kernels.
///
///     const auto rounded = with_gradient([](Arrayf32 x) { return round(x); },
///                                        [](Arrayf32 weights, Arrayf32, Arrayf32) { return weights; });
template <class F, class Pullback>
detail::extension::FunctionWithGradient<F, Pullback> with_gradient(F f, Pullback pullback) {
  return {std::move(f), std::move(pullback)};
}

/// While it lives, this thread's expressions of the first form are recorded in the second. Older rules come first.
///
///     const UseRewrite rule([](Arrayf32 x) { return log(1 + x); }, [](Arrayf32 x) { return log1p(x); });
class [[nodiscard]] UseRewrite {
 public:
  /// Throws ArgumentError if the sides differ in type, and ShapeError if they differ in shape.
  template <class From, class To>
  UseRewrite(From from, To to, detail::Site site = detail::Site()) {
    static_assert(
        requires { std::function(from); }, "the first side of a rule must name its types, as in (Arrayf32 x)");
    rule_ = detail::use_rule(detail::rule_of(std::function(std::move(from)), std::move(to), site));
  }
  UseRewrite(const UseRewrite&) = delete;
  UseRewrite& operator=(const UseRewrite&) = delete;

 private:
  std::shared_ptr<const detail::Rule> rule_;
};

}  // namespace steep
