// Counterparty exposure: keeps every path at every date, and then takes each date's mean, its 97.5% quantile, and
// its mean over the paths that breach a limit.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {

Run exposure(Setup setup) {
  const std::size_t paths = pick(setup, 1U << 13, 1U << 20);
  const int dates = pick(setup, 32, 256);
  return [=] {
    const float dt = 5.0F / static_cast<float>(dates);
    RNGf32 rng(5);
    Arrayf32 x = zeros_f32(paths);
    optional_eval(setup, x);
    std::vector<Arrayf32> values;
    for (int n = 1; n <= dates; ++n) {
      x += -0.1F * dt * x + 0.01F * std::sqrt(dt) * rng_normal_make(rng, paths);
      values.push_back(max(0, 100 * (1 - exp(-x * (5 - dt * static_cast<float>(n))))));
      optional_eval(setup, x, values.back());
    }
    const Arrayf32 cube = concat(values, Batch);  // quantile takes no axis, so the dates must be the batch.
    optional_eval(setup, cube);
    const Arrayf32 breach = cast<float>(max(cube, Batch) > 8);
    (void)mean(mean(cube) + quantile(cube, 0.975) + sum(breach * cube) / sum(breach), Batch).read_scalar();
    return each_of([=] {
      return std::vector{mean(mean(cube), Batch), mean(quantile(cube, 0.975), Batch),
                         mean(sum(breach * cube) / sum(breach), Batch)};
    });
  };
}

}  // namespace bench::programs
