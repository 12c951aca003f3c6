// Checks a system, fills in the options that were left out, and starts the iteration.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <sstream>
#include <steep/steep.hpp>
#include <string>

#include "lib/solve/differentiable.hpp"
#include "lib/solve/iteration.hpp"
#include "lib/solve/space.hpp"
#include "lib/trace/tape.hpp"

namespace steep {
namespace {

std::string text(const Shape& shape) { return (std::ostringstream() << shape).str(); }

void require_like_b(std::string_view what, const Shape& shape, const Shape& b) {
  if (shape != b)
    throw ShapeError(fmt::format("conjugate_gradient: {} has the shape {}, but b has {}", what, text(shape), text(b)));
}

/// A result of another shape could broadcast, and give a wrong answer.
template <class T>
Operator<T> shape_checked(std::string_view what, Operator<T> apply) {
  return [what, apply = std::move(apply)](const Array<T>& argument) {
    Array<T> result = apply(argument);
    require_like_b(what, result.shape(), argument.shape());
    return result;
  };
}

/// Empty for a constant diagonal, which would only scale the directions and so change no iterate.
template <class T>
Operator<T> jacobi(const detail::Space<T>& space, const Array<T>& diagonal) {
  const std::array<T, 2> range = space.range(diagonal);
  if (range[0] <= 0 && any_of(diagonal == range[0]).read_scalar()) {
    throw ArgumentError(fmt::format(
        "conjugate_gradient: element {} of the diagonal, counting from 0, is {}, but Jacobi's preconditioner needs "
        "the positive diagonal of a positive definite matrix",
        space.first + static_cast<std::size_t>(argmin(diagonal).read_scalar()), range[0]));
  }
  if (range[0] == range[1]) return {};
  // Any multiple of the inverse serves, and that of a denormal would overflow.
  const T numerator = std::fpclassify(range[0]) == FP_SUBNORMAL ? std::numeric_limits<T>::min() : 1;
  const Array<T> inverse = numerator / diagonal;
  eval(inverse);
  return [inverse](const Array<T>& r) { return inverse * r; };
}

template <class T>
detail::Space<T> own_space(std::size_t size) {
  const auto range = [](const Array<T>& a) {
    std::array<T, 2> ends{};
    concat({min(a), max(a)}, Axis::X).read(ends);
    return ends;
  };
  const auto inner = [](const Array<T>& u, const Array<T>& v) { return dot_product(u, v); };
  return {.inner = inner, .range = range, .size = size, .is_in_one_process = true};
}

template <class T, class Matrix, class Diagonal>
Solution<T> solve_matrix(const Matrix& matrix, std::size_t rows, std::size_t columns, Diagonal diagonal,
                         const Array<T>& b, const SolveOptions<T>& options) {
  if (rows != columns) {
    throw ShapeError(
        fmt::format("conjugate_gradient: the matrix must be square, but has {} rows and {} columns", rows, columns));
  }
  if (b.shape() != Shape(rows)) {
    throw ShapeError(fmt::format("conjugate_gradient: b must be a vector of {} elements, but has the shape {}", rows,
                                 text(b.shape())));
  }
  const auto apply = [&](const Array<T>& p) { return matmul(matrix, p); };
  return detail::solve_in<T>(own_space<T>(rows), apply, diagonal(), b, options);
}

}  // namespace

std::string_view describe(SolveStatus status) {
  return std::array{"the residual met the tolerance",
                    "the iterations reached their limit",
                    "rounding keeps the residual above the tolerance",
                    "the matrix is not positive definite",
                    "the preconditioner is not positive definite",
                    "a NaN or an infinity appeared"}
      .at(static_cast<std::size_t>(status));
}

template <class T>
Solution<T> detail::solve_in(const Space<T>& space, const Operator<T>& apply, const std::optional<Array<T>>& diagonal,
                             const Array<T>& b, SolveOptions<T> options) {
  if (b.shape().batch != 1)
    throw ShapeError(fmt::format("conjugate_gradient: it solves one system, but b has {} items", b.shape().batch));
  if (options.first_guess) require_like_b("the first guess", options.first_guess->shape(), b.shape());
  if (!(options.tolerance >= 0))
    throw ArgumentError(
        fmt::format("conjugate_gradient: the tolerance is {}, but must be 0 or more", options.tolerance));

  if (options.tolerance == 0) options.tolerance = std::is_same_v<T, float> ? 1e-5 : 1e-8;
  if (options.max_iterations == 0) options.max_iterations = std::max<std::size_t>(100, 10 * space.size);
  // A user's function may read arrays or have effects, so it is called in each iteration.
  const bool calls_user = !diagonal || options.preconditioner || options.on_iteration;
  const TestOn test_on = space.is_in_one_process && !calls_user ? TestOn::Device : TestOn::Host;
  if (options.preconditioner) {
    options.preconditioner = shape_checked("the preconditioner's result", options.preconditioner);
  } else if (options.jacobi && diagonal && space.size > 0) {
    options.preconditioner = jacobi(space, *diagonal);
  }
  const Operator<T> checked = shape_checked("the operator's result", apply);
  if (Tape::is_open() && space.is_in_one_process && space.size > 0)
    return iterate_on_tape(checked, space, b, options, test_on);
  return iterate(checked, space, b, options, test_on);
}

template <class T>
Solution<T> detail::solve_operator(const Operator<T>& apply, const Array<T>& b, const SolveOptions<T>& options) {
  return solve_in<T>(own_space<T>(b.size()), apply, {}, b, options);
}

template <class T>
Solution<T> conjugate_gradient(const SparseMatrix<T>& matrix, const Array<T>& b, const SolveOptions<T>& options) {
  const auto diagonal = [&] { return matrix.diagonal(); };
  return solve_matrix(matrix, matrix.rows(), matrix.columns(), diagonal, b, options);
}

template <class T>
Solution<T> conjugate_gradient(const Array<T>& dense, const Array<T>& b, const SolveOptions<T>& options) {
  const Shape shape = dense.shape();
  if (shape.depth != 1 || shape.batch != 1)
    throw ShapeError(fmt::format("conjugate_gradient: it takes one matrix, but the shape is {}", text(shape)));
  const auto diagonal = [&] { return reshape(dense, shape.size()).slice(Axis::X, 0, shape.size(), shape.width + 1); };
  return solve_matrix(dense, shape.height, shape.width, diagonal, b, options);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define STEEP_SOLVERS(T)                                                                                             \
  template Solution<T> detail::solve_in(const detail::Space<T>&, const Operator<T>&, const std::optional<Array<T>>&, \
                                        const Array<T>&, SolveOptions<T>);                                           \
  template Solution<T> detail::solve_operator(const Operator<T>&, const Array<T>&, const SolveOptions<T>&);          \
  template Solution<T> conjugate_gradient(const SparseMatrix<T>&, const Array<T>&, const SolveOptions<T>&);          \
  template Solution<T> conjugate_gradient(const Array<T>&, const Array<T>&, const SolveOptions<T>&);
// NOLINTEND(bugprone-macro-parentheses)
STEEP_SOLVERS(float)
STEEP_SOLVERS(double)

}  // namespace steep
