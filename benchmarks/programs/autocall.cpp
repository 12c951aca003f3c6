// An autocallable on the worst of 20 assets, with 8 call dates, by Sobol points and a Brownian bridge.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {
namespace {

/// The Cholesky factor of a matrix with 1 on its diagonal and 0.7 elsewhere.
Arrayf32 correlation_factor(std::size_t n) {
  std::vector<float> c(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = i == j ? 1 : 0.7;
      for (std::size_t k = 0; k < j; ++k) rest -= c[i * n + k] * c[j * n + k];
      c[i * n + j] = static_cast<float>(i == j ? std::sqrt(rest) : rest / c[j * n + j]);
    }
  }
  return make({n, n}, c);
}

/// The matrix that turns independent normals into a Brownian path, by halving its intervals.
Arrayf32 bridge_matrix(std::size_t steps, float years) {
  const float dt = years / static_cast<float>(steps);
  std::vector<float> b((steps + 1) * steps);  // The first row is the path's start.
  b[steps * steps] = std::sqrt(years);
  std::size_t used = 1;
  for (std::size_t width = steps; width > 1; width /= 2) {
    for (std::size_t low = 0; low < steps; low += width, ++used) {
      const std::size_t middle = low + width / 2, high = low + width;
      for (std::size_t j = 0; j < used; ++j) b[middle * steps + j] = (b[low * steps + j] + b[high * steps + j]) / 2;
      b[middle * steps + used] = std::sqrt(dt * static_cast<float>(width) / 4);
    }
  }
  return make2(steps, steps, b.data() + steps);
}

}  // namespace

Run autocall(Setup setup) {
  const std::size_t paths = pick(setup, 1U << 10, 1U << 19), assets = 20, steps = 64;
  const float rate = 0.03F, years = 2, dt = years / steps;
  const Arrayf32 cholesky = correlation_factor(assets), bridge = bridge_matrix(steps, years);
  return reading([=] {
    // Paths run along X, assets along Y, and time along Z.
    const Arrayi64 dimension = reshape(index_i64(0, assets * steps), {1, assets, steps});
    const Arrayf32 z = normal_icdf(Sobol().skipping(1).uniform<float>(dimension, paths));
    const Arrayf32 W = reshape(matmul(bridge, reshape(z, {paths * assets, steps})), {paths, assets, steps});
    const Arrayf32 sigma = 0.15F + 0.005F * index_f32(1, 1, assets), t = dt * (Arrayf32::index(Z, {1, 1, steps}) + 1);
    const Arrayf32 worst = min((rate - sigma * sigma / 2) * t + sigma * matmul(cholesky, W), Y);
    Arrayf32 alive = 1, value = 0;
    for (std::size_t date = steps / 8; date <= steps; date += steps / 8) {
      const auto n = static_cast<float>(date);
      const Arrayf32 called = cond(section(worst, Z, date - 1) >= -0.1F, alive, 0);
      value += called * ((1 + 0.08F * n * dt) * std::exp(-rate * n * dt));
      alive -= called;
    }
    value += alive * std::exp(-rate * years) *
             cond(min(worst, Z) < std::log(0.5F), min(1, exp(section(worst, Z, steps - 1))), 1);
    return mean(value).read_scalar();
  });
}

}  // namespace bench::programs
