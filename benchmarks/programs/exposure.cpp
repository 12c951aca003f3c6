// Counterparty exposure: keeps every path at every date, and then takes each date's mean, its 97.5% quantile, and
// its mean over the paths that breach a limit.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {

Run exposure(Size size) {
  const std::size_t paths = pick(size, 1U << 13, 1U << 20);
  const int dates = pick(size, 32, 256);
  return [=] {
    const float dt = 5.0F / static_cast<float>(dates);
    RNGf32 rng(5);
    Arrayf32 x = zeros_f32(paths);
    eval(x);
    std::vector<Arrayf32> values;
    for (int n = 1; n <= dates; ++n) {
      x += -0.1F * dt * x + 0.01F * std::sqrt(dt) * rng_normal_make(rng, paths);
      values.push_back(max(0, 100 * (1 - exp(-x * (5 - dt * static_cast<float>(n))))));
      eval(x, values.back());  // Without it, each stretch of dates would build its own kernel.
    }
    const Arrayf32 cube = concat(values, Batch);  // quantile takes no axis, so the dates must be the batch.
    eval(cube);
    const Arrayf32 breach = cast<float>(max(cube, Batch) > 8);
    (void)mean(mean(cube) + quantile(cube, 0.975) + sum(breach * cube) / sum(breach), Batch).read_scalar();
    return each_of([=] {
      return std::vector{mean(mean(cube), Batch), mean(quantile(cube, 0.975), Batch),
                         mean(sum(breach * cube) / sum(breach), Batch)};
    });
  };
}

}  // namespace bench::programs
