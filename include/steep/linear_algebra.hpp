// Dense matrix products. A matrix has `height` rows of `width` elements.
#pragma once

#include <steep/array.hpp>
#include <steep/elementwise.hpp>
#include <steep/promotion.hpp>

namespace steep {

namespace detail {
Value matmul(const Value& a, const Value& b);
Value outer(const Value& a, const Value& b);
/// `alpha * product + beta * c`.
Value scale_and_add(const Value& product, const Value& c, double alpha, double beta);
}  // namespace detail

/// A right operand of height 1 is a vector, as long as the left one is wide; the result is a vector too.
/// Only beside a left operand of width 1 is a longer one a matrix of one row, so a column times a row is a matrix.
/// Depth and batch broadcast. A transposed operand is read in place.
template <class A, class B>
  requires Operands<A, B>
Promoted<A, B> matmul(const A& a, const B& b) {
  using Result = Promoted<A, B>;
  return Result(detail::matmul(Result(a).handle(), Result(b).handle()));
}

/// `alpha * matmul(a, b) + beta * c`. As in BLAS, c's values are not read when beta is 0.
template <class A, class B, class C>
  requires Operands<A, B, C>
Promoted<A, B, C> matmul(const A& a, const B& b, const C& c, double alpha = 1, double beta = 1) {
  using Result = Promoted<A, B, C>;
  return Result(detail::scale_and_add(matmul(Result(a), Result(b)).handle(), Result(c).handle(), alpha, beta));
}

/// The matrix whose row y is `a[y] * b`, from two vectors.
template <class A, class B>
  requires Operands<A, B>
Promoted<A, B> outer(const A& a, const B& b) {
  using Result = Promoted<A, B>;
  return Result(detail::outer(Result(a).handle(), Result(b).handle()));
}

}  // namespace steep
