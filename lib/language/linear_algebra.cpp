// Records matrix products. A product with a vector is a reduction.
#include <fmt/format.h>

#include <cmath>
#include <steep/error.hpp>
#include <steep/linear_algebra.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

Value times(const Value& a, const Value& b) { return apply(fn::multiply, a.type(), {a, b}); }

/// Sums a matrix along one axis, weighted by a vector.
Value weighted_sum(const Value& matrix, Axis axis, const Value& vector, const Shape& result) {
  // The order of a sum depends on its length alone, so the other axis of the source gives the same bits.
  if (const auto source = untransposed(matrix))
    return weighted_sum(*source, axis == Axis::X ? Axis::Y : Axis::X, vector, result);
  const Value weights = reshape(vector, with_extent(matrices(vector.shape(), 1, 1), axis, matrix.shape()[axis]));
  return reduce(Reducer::Sum, times(matrix, weights), only(axis), result);
}

/// The engines take one matrix for every product, or one for each.
Value gemm_operand(const Value& array, const Shape& result, bool& transposed) {
  const auto source = untransposed(array);
  transposed = source.has_value();
  const Value& operand = source ? *source : array;
  const Shape& shape = operand.shape();
  return shape.depth * shape.batch == 1 ? operand : spread(operand, matrices(result, shape.width, shape.height));
}

Value scaled(const Value& array, double factor, std::string_view name) {
  if (!is_real(array.type()) && !(std::trunc(factor) == factor && std::fabs(factor) < 0x1p63)) {
    throw ArgumentError(fmt::format("matmul: {} is {}, but a product of integers needs a whole number", name, factor));
  }
  if (factor == 1) return array;
  return times(array, record_constant(convert_number(
                          "matmul", is_real(array.type()) ? Number(factor) : Number(static_cast<std::int64_t>(factor)),
                          array.type())));
}

}  // namespace

Value matmul(const Value& a, const Value& b) {
  const Shape &left = a.shape(), &right = b.shape();
  const bool vector = is_vector_operand(right, left.width);
  if (vector && right.width != left.width) {
    throw ShapeError(
        fmt::format("matmul: the matrix is {} wide but the vector has {} elements", left.width, right.width));
  }
  if (!vector && right.height != left.width) {
    throw ShapeError(
        fmt::format("matmul: the left matrix is {} wide but the right one is {} high", left.width, right.height));
  }
  const Shape count = broadcast("matmul", left, right, kMatrixListAxes);
  if (vector) return weighted_sum(a, Axis::X, b, matrices(count, left.height, 1));
  const Shape result = matrices(count, right.width, left.height);
  if (left.width == 1) return times(a, b);
  if (right.width == 1) return weighted_sum(a, Axis::X, b, result);
  if (left.height == 1) return weighted_sum(b, Axis::Y, a, result);
  if (left.width == 0) return with_faults_of(full(a.type(), result, 0), a, b);

  prim::MatrixProduct layout{};
  const Value first = gemm_operand(a, result, layout.transposes_a),
              second = gemm_operand(b, result, layout.transposes_b);
  return record(layout.operation_for(a.type(), result, left.width), result, {&first, &second});
}

Value dot_product(const Value& a, const Value& b) {
  broadcast("dot_product", a.shape(), b.shape());
  return reduce_sum(times(a, b), {});
}

Value outer(const Value& a, const Value& b) {
  if (a.shape().height != 1 || b.shape().height != 1) {
    throw ShapeError(fmt::format("outer: it takes two vectors, but the shapes are {} and {}", to_string(a.shape()),
                                 to_string(b.shape())));
  }
  return times(swap_axes(a, Axis::X, Axis::Y), b);
}

Value scale_and_add(const Value& product, const Value& c, double alpha, double beta) {
  const Shape shape = broadcast("matmul", product.shape(), c.shape());
  const Value first = scaled(product, alpha, "alpha");
  if (beta == 0) return with_faults_of(spread(first, shape), c);
  return apply(fn::add, product.type(), {first, scaled(c, beta, "beta")});
}

}  // namespace steep::detail
