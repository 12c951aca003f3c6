// Three objectives of statistics, each by itself or with its gradient.
#include "arrays.hpp"

namespace bench::programs {
namespace {

Arrayf32 noise_f32(Shape shape, unsigned seed) { return on_device(Arrayf32(noise(shape, seed))); }

/// The largest element only guards against overflow, and so has no part in the derivative, as in JAX's logsumexp.
Arrayf32 log_sum_exp_along(const Arrayf32& a, Axis axis) {
  const Arrayf32 largest = stop_gradient(max(a, axis));
  return largest + log(sum(exp(a - largest), axis));
}

}  // namespace

Run log_sum_exp(Setup setup) {
  const auto f = [](const Arrayf32& x) { return log_sum_exp_along(x, X); };
  return objective(setup, f, 8 * noise_f32(pick(setup, 1U << 22, 1U << 28), 1));
}

Run least_squares(Setup setup) {
  const std::size_t rows = pick(setup, 1U << 13, 1U << 18), columns = 1024;
  const Arrayf32 A = on_device(noise_f32({columns, rows}, 1) - 0.5F), b = noise_f32(rows, 2);
  const auto f = [=](const Arrayf32& x) {
    const Arrayf32 residual = matmul(A, x) - b;
    return mean(residual * residual);
  };
  return objective(setup, f, noise_f32(columns, 3));
}

/// The log-likelihood of Gaussians with diagonal covariances. Points run along X, coordinates along Y and components
/// along Z.
Run mixture(Setup setup) {
  constexpr std::size_t kCoordinates = 8, kComponents = 32;
  const Arrayf32 points = on_device(4 * noise_f32({pick(setup, 1U << 15, 1U << 22), kCoordinates}, 1));
  const auto f = [=](const Arrayf32& logits, const Arrayf32& means, const Arrayf32& log_scales) {
    const Arrayf32 z = (points - means) * exp(-log_scales);
    const Arrayf32 log_weights = logits - log_sum_exp_along(logits, Z) - sum(log_scales, Y);
    return mean(log_sum_exp_along(log_weights - 0.5F * sum(z * z, Y), Z));
  };
  const Shape each{1, kCoordinates, kComponents};
  return objective(setup, f, noise_f32({1, 1, kComponents}, 2), 4 * noise_f32(each, 3), noise_f32(each, 4) - 0.5F);
}

}  // namespace bench::programs
