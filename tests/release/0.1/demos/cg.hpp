// Conjugate gradient, reading the residual in every iteration.
#pragma once

#include <functional>
#include <steep/steep.hpp>

namespace demo {

/// A Kac-Murdock-Szego matrix, which is positive definite. A smaller decay makes it harder.
/// These are its rows from `begin` up to `end`.
inline steep::Arrayf32 kms_rows(std::size_t n, float decay, std::size_t begin, std::size_t end) {
  using namespace steep;
  return exp(-decay * abs(index_f32(0, n, end - begin) - (index_f32(1, n, end - begin) + begin)));
}
inline steep::Arrayf32 kms_matrix(std::size_t n, float decay) { return kms_rows(n, decay, 0, n); }

/// Solves A x = b. `go_on` gets the squared residual after each iteration. `over` is nothing, or an mpi::Partition.
template <class Matrix, class T, class... Over>
steep::Array<T> solve(const Matrix& A, const steep::Array<T>& b, const std::function<bool(double)>& go_on,
                      const Over&... over) {
  using namespace steep;
  Array<T> x = Array<T>::zeros(b.size());
  Array<T> r = b, p = b, rr = dot_product(b, b, over...);
  for (;;) {
    const Array<T> Ap = matmul(A, p);
    const Array<T> alpha = rr / dot_product(p, Ap, over...);
    x += alpha * p;
    r -= alpha * Ap;
    const Array<T> new_rr = dot_product(r, r, over...);
    p = r + new_rr / rr * p;
    rr = new_rr;
    if (!go_on(rr.read_scalar())) return x;
  }
}

}  // namespace demo
