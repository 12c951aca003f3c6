// A call under local volatility, and its sensitivity to all 1,800 nodes of a bilinear surface.
// x is the logarithm of the price over the strike.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {

Run localvol_greeks(Setup setup) {
  constexpr int kTimes = 30, kLevels = 60, kSteps = 156;
  constexpr float kLowest = -1.5F, kDx = 3.0F / (kLevels - 1), kDt = 3.0F / kSteps;
  const std::size_t paths = pick(setup, 1U << 14, 1U << 21) * static_cast<std::size_t>(setup.steps_factor);
  const auto price = [=](const Arrayf32& surface) {
    RNGf32 rng(2);
    Arrayf32 x = zeros_f32(paths);
    for (int n = 0; n < kSteps; ++n) {
      const float t = static_cast<float>(n) * (kTimes - 1) / kSteps, b = t - std::floor(t);
      const Arrayf32 level = clamp((x - kLowest) / kDx, 0, kLevels - 1.001F), a = level - floor(level);
      const Arrayi32 corner = cast<int>(level) + static_cast<int>(t) * kLevels;
      const auto at = [&](int offset) { return gather(surface, corner + offset, Edge::Clamp); };
      const Arrayf32 low = (1 - b) * at(0) + b * at(kLevels), high = (1 - b) * at(1) + b * at(kLevels + 1);
      const Arrayf32 sigma = (1 - a) * low + a * high;
      x += sigma * (std::sqrt(kDt) * rng_normal_make(rng, paths) - 0.5F * kDt * sigma);
    }
    return mean(max(0, 100 * exp(x) - 100));
  };
  const Arrayf32 level = kLowest + kDx * index_f32(0, kLevels);
  return with_gradient_sums(price, 0.2F - 0.05F * level + 0.06F * level * level + 0.001F * index_f32(1, 1, kTimes));
}

}  // namespace bench::programs
