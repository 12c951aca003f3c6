// Derivatives of functions that take or give complex arrays. Those that only use them inside need nothing from here.
//
// As in PyTorch, the gradient of a real L by z = x + iy is dL/dx + i dL/dy, so a step against it lowers L. If any
// parameter or the result is complex, then so are the value and all the derivatives. Each parameter stays real or
// complex, and takes the precision of the first.
#pragma once

#include <optional>
#include <steep/complex/rearrange.hpp>
#include <steep/gradient.hpp>
#include <tuple>

namespace steep {

namespace detail {

template <class T, class A>
using ParameterFor = std::conditional_t<AnyComplexArray<A> || kIsComplex<A>, ComplexArray<AsReal<T>>, Array<AsReal<T>>>;

template <class F, class T, class... Rest>
concept GivesComplex =
    AnyComplexArray<std::remove_cvref_t<std::invoke_result_t<F&, Array<T>, ParameterFor<T, Rest>...>>>;

template <class F, class T, class... Rest>
concept MeetsComplex = kIsComplex<T> || ((AnyComplexArray<Rest> || kIsComplex<Rest>) || ...) ||
                       (std::floating_point<T> && GivesComplex<F, T, Rest...>);

/// Both parts as one array of twice the batch items, for a derivative that takes or gives a single array.
template <class T>
Value stacked(const ComplexArray<T>& z) {
  return concat({real(z), imag(z)}, Axis::Batch).handle();
}
template <class T>
ComplexArray<T> unstacked(const Value& both) {
  const std::size_t items = both.shape().batch / 2;
  return ComplexArray<T>(Complex{slice(both, Axis::Batch, 0, items, 1), slice(both, Axis::Batch, items, 2 * items, 1)});
}
template <class T>
Derivatives<std::complex<T>> unstacked(const std::vector<Value>& results) {
  Derivatives<std::complex<T>> all{unstacked<T>(results[0]), {}};
  for (std::size_t k = 1; k < results.size(); ++k) all.by.push_back(unstacked<T>(results[k]));
  return all;
}

/// The next one or two of a list of parts, as an array.
template <class A>
A take_parts(const Value*& next) {
  next += kParts<typename A::value_type>;
  if constexpr (AnyComplexArray<A>) {
    return A(Complex{next[-2], next[-1]});
  } else {
    return A(next[-1]);
  }
}

/// `reverse` is detail::gradient or the like, and `f` gives a real array.
template <class T, class Reverse, class F, class... Parameters>
Derivatives<std::complex<T>> in_reverse(Reverse reverse, F f, const Parameters&... parameters) {
  std::vector<Value> parts;
  for (const AnyHandle each : {AnyHandle(&parameters.handle())...}) {
    parts.push_back(*each.re);
    if (each.im != nullptr) parts.push_back(*each.im);
  }
  const Differentiable of_parts = [&](std::span<const Value> given) {
    const Value* next = given.data();
    // Braces take the parameters from left to right.
    return Array<T>(std::apply(f, std::tuple<Parameters...>{take_parts<Parameters>(next)...})).handle();
  };
  const std::vector<Value> results = reverse(of_parts, parts);
  const Value* next = results.data();
  return {take_parts<Array<T>>(next), {ComplexArray<T>(take_parts<Parameters>(next))...}};
}

template <class T, class F, class... Parameters>
Derivatives<std::complex<T>> complex_vjp(F& f, const ComplexArray<T>& weights, const Parameters&... parameters) {
  std::optional<ComplexArray<T>> value;
  const auto weighted = [&](const auto&... given) {
    const ComplexArray<T>& z = value.emplace(f(given...));
    check_weights(weights.shape(), z.shape());
    return real(weights) * real(z) + imag(weights) * imag(z);
  };
  const auto reverse = [](const Differentiable& g, std::span<const Value> parts) {
    return vjp(g, Array<T>(1).handle(), parts);
  };
  auto by = in_reverse<T>(reverse, weighted, parameters...).by;
  return {*value, std::move(by)};  // NOLINT(bugprone-unchecked-optional-access): in_reverse has called `weighted`.
}

/// A complex parameter moves along the real axis.
template <class T>
Array<T> moved(const Array<T>&, const Array<T>& re) {
  return re;
}
template <class T>
ComplexArray<T> moved(const ComplexArray<T>& z, const Array<T>& re) {
  return make_complex(re, imag(z));
}

}  // namespace detail

/// `f` gives one real number.
template <class F, class T, class... Rest>
  requires detail::MeetsComplex<F, T, Rest...>
auto gradient(F f, const Array<T>& first, const Rest&... rest) {
  static_assert(!detail::GivesComplex<F, T, Rest...>,
                "gradient needs a real function: take real(f) or abs(f), or use vjp");
  return detail::in_reverse<detail::AsReal<T>>(detail::gradient, f, first, detail::ParameterFor<T, Rest>(rest)...);
}

/// `by[k]` is the gradient of the sum of `real(conj(weights) * f(...))`.
template <class F, class T, class... Rest>
  requires detail::MeetsComplex<F, T, Rest...>
auto vjp(F f, const std::type_identity_t<Array<T>>& weights, const Array<T>& first, const Rest&... rest) {
  return detail::complex_vjp<detail::AsReal<T>>(f, weights, first, detail::ParameterFor<T, Rest>(rest)...);
}
template <class F, std::floating_point T, class W, class... Rest>
auto vjp(F f, const ComplexArray<W>& weights, const Array<T>& first, const Rest&... rest) {
  return detail::complex_vjp<T>(f, weights, first, detail::ParameterFor<T, Rest>(rest)...);
}

template <class F, class T>
  requires detail::MeetsComplex<F, T>
auto jvp(F f, const Array<T>& x, const std::type_identity_t<Array<T>>& direction) {
  using Part = detail::AsReal<T>;
  using Z = ComplexArray<Part>;
  detail::check_direction(direction.shape(), x.shape());
  const detail::Differentiable of_parts = [&](std::span<const detail::Value> given) {
    if constexpr (detail::kIsComplex<T>) {
      return detail::stacked(Z(f(detail::unstacked<Part>(given[0]))));
    } else {
      return detail::stacked(Z(f(Array<T>(given[0]))));
    }
  };
  if constexpr (detail::kIsComplex<T>) {
    return detail::unstacked<Part>(detail::jvp(of_parts, detail::stacked(x), detail::stacked(direction)));
  } else {
    return detail::unstacked<Part>(detail::jvp(of_parts, x.handle(), direction.handle()));
  }
}

/// By a complex parameter, this is the derivative along the real axis. For a holomorphic function, that is f'(z).
template <class F, class T, class... Rest>
  requires detail::MeetsComplex<F, T, Rest...>
auto derivatives(F f, const Array<T>& first, const Rest&... rest) {
  using Part = detail::AsReal<T>;
  const auto by_each = [&]<class... Parameters>(const Parameters&... parameters) {
    const detail::Differentiable of_real_parts = [&](std::span<const detail::Value> given) {
      const detail::Value* next = given.data();
      const std::tuple<Parameters...> moved{detail::moved(parameters, detail::take_parts<Array<Part>>(next))...};
      return detail::stacked(ComplexArray<Part>(std::apply(f, moved)));
    };
    return detail::differentiate(of_real_parts, std::vector<detail::Value>{real(parameters).handle()...});
  };
  return detail::unstacked<Part>(by_each(first, detail::ParameterFor<T, Rest>(rest)...));
}

template <class T>
ComplexArray<T> stop_gradient(const ComplexArray<T>& z) {
  return make_complex(stop_gradient(real(z)), stop_gradient(imag(z)));
}

}  // namespace steep
