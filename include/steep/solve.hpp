// Conjugate gradient, for symmetric positive definite systems of float or double.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <steep/array.hpp>
#include <steep/promotion.hpp>
#include <steep/sparse.hpp>
#include <string_view>
#include <tuple>
#include <utility>

namespace steep {

/// A linear map. Its result has the shape of its argument.
template <class T>
using Operator = std::function<Array<T>(const Array<T>&)>;

template <class T>
struct SolveOptions {
  static_assert(detail::OneOf<T, float, double>, "conjugate gradient solves for float or double");

  /// On |b - Ax| / |b|. 0 picks 1e-5 for float and 1e-8 for double.
  double tolerance = 0;
  /// 0 picks ten for each unknown, and at least 100.
  std::size_t max_iterations = 0;
  /// Divides by a matrix's diagonal, when no preconditioner is given. One that is not positive throws ArgumentError.
  bool jacobi = true;
  /// Close to the inverse of A, and itself symmetric and positive definite.
  Operator<T> preconditioner = {};
  std::optional<Array<T>> first_guess = {};
  /// Gets each iteration's number, from 1, and its running estimate of the relative residual.
  std::function<void(std::size_t iteration, double residual)> on_iteration = {};
};

enum class SolveStatus { Converged, IterationLimit, Stagnated, Indefinite, IndefinitePreconditioner, NotFinite };

/// A phrase for a message, such as "the matrix is not positive definite".
std::string_view describe(SolveStatus);

template <class T>
struct Solution {
  /// After a breakdown, the last iterate before it.
  Array<T> x;
  bool converged = false;
  std::size_t iterations = 0;
  /// |b - Ax| / |b|, computed afresh from x.
  double residual = 0;
  SolveStatus status = SolveStatus::IterationLimit;

  /// For `auto [x, converged, iterations, residual] = conjugate_gradient(A, b)`.
  template <std::size_t K>
  auto& get() & {
    return std::get<K>(std::tie(x, converged, iterations, residual));
  }
  template <std::size_t K>
  const auto& get() const& {
    return std::get<K>(std::tie(x, converged, iterations, residual));
  }
  template <std::size_t K>
  auto get() && {
    return std::move(get<K>());
  }
};

namespace detail {
template <class T>
Solution<T> solve_operator(const Operator<T>&, const Array<T>& b, const SolveOptions<T>&);
}

/// Solves A x = b for a vector b. Shapes that do not fit throw ShapeError. A solve that fails has `converged` false,
/// and its status says why.
///
///     const Solution<double> solution = conjugate_gradient(A, b, {.tolerance = 1e-10});
///     if (!solution.converged) std::cerr << describe(solution.status);
template <class T>
Solution<T> conjugate_gradient(const SparseMatrix<T>&, const Array<T>& b, const SolveOptions<T>& = {});
template <class T>
Solution<T> conjugate_gradient(const Array<T>& dense, const Array<T>& b, const SolveOptions<T>& = {});
/// `apply(p)` gives A p. Here b may also be a grid, with a height and a depth.
template <class T, std::invocable<Array<T>> F>
  requires(!AnyArray<F>)
Solution<T> conjugate_gradient(F apply, const Array<T>& b, const SolveOptions<T>& options = {}) {
  return detail::solve_operator<T>([&](const Array<T>& p) { return apply(p); }, b, options);
}

}  // namespace steep

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these.
template <class T>
struct std::tuple_size<steep::Solution<T>> : std::integral_constant<std::size_t, 4> {};
template <std::size_t K, class T>
struct std::tuple_element<K, steep::Solution<T>>
    : std::tuple_element<K, std::tuple<steep::Array<T>, bool, std::size_t, double>> {};
// NOLINTEND(bugprone-std-namespace-modification)
