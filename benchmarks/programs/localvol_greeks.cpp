// A call under local volatility, and its sensitivity to all 1,800 nodes of a bilinear surface.
// The adjoint is written by hand, where JAX uses grad. x is the logarithm of the price over the strike.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {
namespace local_volatility {
namespace {

constexpr int kTimes = 30, kLevels = 60;
constexpr std::size_t kSteps = 156;
constexpr float kLowest = -1.5F, kDx = 3.0F / (kLevels - 1), kDt = 3.0F / kSteps;

/// Where each path is on the surface.
struct Cell {
  /// The flat position of the cell's first corner.
  Arrayi32 corner;
  /// How far into the cell the path is, in level and in time.
  Arrayf32 a;
  float b;
  /// The volatility there, and its derivative with respect to x.
  Arrayf32 sigma, slope;
};

Cell cell_of(const Arrayf32& surface, const Arrayf32& x, std::size_t step) {
  const float t = static_cast<float>(step) * (kTimes - 1) / kSteps, b = t - std::floor(t);
  const Arrayf32 level = (x - kLowest) / kDx, clamped = clamp(level, 0, kLevels - 1.001F), a = clamped - floor(clamped);
  const Arrayi32 corner = cast<int>(clamped) + static_cast<int>(t) * kLevels;
  const auto at = [&](int offset) { return gather(surface, corner + offset, Edge::Clamp); };
  const Arrayf32 low = (1 - b) * at(0) + b * at(kLevels), high = (1 - b) * at(1) + b * at(kLevels + 1);
  return {corner, a, b, (1 - a) * low + a * high, cond(level == clamped, (high - low) / kDx, 0)};
}

Checksums price_and_sensitivities(Setup setup, const Arrayf32& surface, std::size_t paths) {
  // Forward, keeping each step's states and shocks.
  RNGf32 rng(2);
  std::vector<Arrayf32> states, shocks;
  Arrayf32 x = zeros_f32(paths);
  optional_eval(setup, x);
  for (std::size_t n = 0; n < kSteps; ++n) {
    const Arrayf32 z = std::sqrt(kDt) * rng_normal_make(rng, paths), sigma = cell_of(surface, x, n).sigma;
    states.push_back(x);
    shocks.push_back(z);
    x += sigma * (z - 0.5F * kDt * sigma);
    optional_eval(setup, x, z);
  }
  const Arrayf32 price = mean(max(0, 100 * exp(x) - 100));

  // Backward. x_bar is the derivative with respect to x.
  Arrayf32 x_bar = cond(x > 0, 100 * exp(x) / paths, 0), surface_bar = zeros_f32(kLevels, kTimes);
  optional_eval(setup, price, x_bar, surface_bar);
  const Arrayi32 right = index_i32(1, 1, 4) % 2, later = index_i32(1, 1, 4) / 2;  // a cell's corners, along Y
  for (std::size_t n = kSteps; n-- > 0;) {
    const Cell cell = cell_of(surface, states[n], n);
    const Arrayf32 sigma_bar = x_bar * (shocks[n] - kDt * cell.sigma);
    surface_bar = scatter_add(surface_bar, cell.corner + right + kLevels * later,
                              sigma_bar * cond(right, cell.a, 1 - cell.a) * cond(later, cell.b, 1 - cell.b));
    x_bar += sigma_bar * cell.slope;
    optional_eval(setup, surface_bar, x_bar);
  }
  (void)(price + sum(surface_bar)).read_scalar();
  return each_of([=] { return std::vector{price, sum(surface_bar)}; });
}

}  // namespace
}  // namespace local_volatility

Run localvol_greeks(Setup setup) {
  using namespace local_volatility;
  const std::size_t paths = pick(setup, 1U << 14, 1U << 21);
  const Arrayf32 level = kLowest + kDx * index_f32(0, kLevels);
  const Arrayf32 surface = 0.2F - 0.05F * level + 0.06F * level * level + 0.001F * index_f32(1, 1, kTimes);
  eval(surface);
  return [=] { return price_and_sensitivities(setup, surface, paths); };
}

}  // namespace bench::programs
