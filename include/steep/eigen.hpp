// Arrays to and from the dense vectors and matrices of Eigen. It includes nothing of Eigen's.
#pragma once

#include <cstddef>
#include <span>
#include <steep/array.hpp>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace steep {

namespace detail {

template <DenseMatrix M>
Shape shape_of(const M& matrix) {
  return M::IsVectorAtCompileTime ? Shape(matrix.size()) : Shape(matrix.cols(), matrix.rows());
}

}  // namespace detail

/// Copies a matrix, a Map, a block or an expression, whatever its storage order and strides: `matrix(row, column)`
/// becomes the element at x = column, y = row. A type that is always one row or one column gives height 1.
template <detail::DenseMatrix M>
  requires(!std::ranges::contiguous_range<M>)
Array<typename M::Scalar> make(const M& matrix) {
  const auto& packed = matrix.eval();
  using Packed = std::remove_cvref_t<decltype(packed)>;
  using Result = Array<typename M::Scalar>;
  const Shape shape = detail::shape_of(matrix);
  if constexpr (Packed::IsRowMajor || Packed::IsVectorAtCompileTime) {
    return Result::make2(shape.width, shape.height, packed.data());
  } else {
    return transpose(Result::make2(shape.height, shape.width, packed.data()));
  }
}

template <class T>
template <class M>
  requires detail::DenseMatrix<std::remove_cvref_t<M>>
void Array<T>::read(M&& matrix, Site site) const {
  static_assert(std::is_same_v<typename std::remove_cvref_t<M>::Scalar, T>, "read needs the array's own element type");
  const Shape room = detail::shape_of(matrix);
  if (std::remove_cvref_t<M>::IsVectorAtCompileTime ? room.size() != size() : room != shape()) {
    throw ShapeError("read: the array has " + std::to_string(size()) + " elements in rows of " +
                     std::to_string(shape().width) + " but the matrix has " + std::to_string(matrix.rows()) +
                     " rows of " + std::to_string(matrix.cols()));
  }
  const std::vector<T> elements = to_vector(site);
  auto next = elements.begin();
  for (std::ptrdiff_t row = 0; row < matrix.rows(); ++row) {
    for (std::ptrdiff_t column = 0; column < matrix.cols(); ++column) matrix(row, column) = *next++;
  }
}

}  // namespace steep
