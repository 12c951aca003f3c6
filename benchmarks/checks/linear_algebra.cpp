// Host references for conjugate gradient and for matrix products.
#include <cmath>
#include <limits>
#include <numeric>

#include "workloads.hpp"

namespace bench::checks {
namespace {

/// out = A x for the matrix exp(-kKmsDecay |i - j|). Each triangle is a recurrence, so the matrix is never formed.
template <class T>
void apply_kms(const std::vector<T>& x, std::vector<T>& out) {
  const double ratio = std::exp(-static_cast<double>(kKmsDecay));
  Doubles from_left(x.size());
  double running = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    running = ratio * running + x[i];
    from_left[i] = running;
  }
  running = 0;
  for (std::size_t i = x.size(); i-- > 0;) {
    out[i] = static_cast<T>(from_left[i] + ratio * running);
    running = ratio * running + x[i];
  }
}

void apply_laplacian(const Doubles& u, Doubles& out, std::size_t side) {
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x) {
      const std::size_t i = y * side + x;
      double value = 4 * u[i];
      if (x > 0) value -= u[i - 1];
      if (x + 1 < side) value -= u[i + 1];
      if (y > 0) value -= u[i - side];
      if (y + 1 < side) value -= u[i + side];
      out[i] = value;
    }
  }
}

/// Conjugate gradient from zero. Its vectors are rounded to T, because rounding slows its convergence.
template <class T, class Apply>
Doubles cg_iterate(const std::vector<T>& b, const Apply& apply) {
  const auto dot = [](const std::vector<T>& u, const std::vector<T>& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  Doubles x(b.size());
  std::vector<T> r = b, p = b, ap(b.size());
  double rr = dot(r, r);
  for (int iteration = 0; iteration < kCgIterations; ++iteration) {
    apply(p, ap);
    const double alpha = rr / dot(p, ap), previous_rr = rr;
    for (std::size_t i = 0; i < b.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] = static_cast<T>(r[i] - alpha * ap[i]);
    }
    rr = dot(r, r);
    const double beta = rr / previous_rr;
    for (std::size_t i = 0; i < b.size(); ++i) p[i] = static_cast<T>(r[i] + beta * p[i]);
  }
  return x;
}

template <class T>
Check product_of(const std::vector<T>& a, const std::vector<T>& b, std::size_t side) {
  // Each term adds a rounding at most. That is too little for a product in any lower precision.
  const double tolerance = static_cast<double>(side) * std::numeric_limits<T>::epsilon() / 4;
  return elements(a.size(), 4096, [&](std::size_t i) {
    long double total = 0;
    for (std::size_t k = 0; k < side; ++k)
      total += static_cast<long double>(a[i / side * side + k]) * b[k * side + i % side];
    return Expected{static_cast<double>(total), tolerance};
  });
}

}  // namespace

Check dense_cg(const Floats& b) {
  // In single precision, the order of a product's sum moves this iterate by as much as a few iterations do.
  return close_to(cg_iterate(b, apply_kms<float>), 0.015);
}

Check dense_product(const Floats& x) {
  Doubles product(x.size());
  apply_kms(Doubles(x.begin(), x.end()), product);
  return close_to(std::move(product), 1e-5);
}

Check sparse_cg(const Doubles& b, std::size_t side) {
  // The grids are far from converged by then, so one iteration more or less moves the iterate by over 1e-4.
  return close_to(cg_iterate(b, [=](const Doubles& u, Doubles& out) { apply_laplacian(u, out, side); }), 1e-8);
}

Check matrix_product(const Floats& a, const Floats& b, std::size_t side) { return product_of(a, b, side); }

Check matrix_product(const Doubles& a, const Doubles& b, std::size_t side) { return product_of(a, b, side); }

}  // namespace bench::checks
