// Cloud-in-cell deposition of drifting particles on a periodic grid, with 16 particles a cell.
#include "arrays.hpp"

namespace bench::programs {

Run deposit(Setup setup) {
  const std::size_t side = pick(setup, 64U, 2048U);
  const int steps = pick(setup, 3, 10);
  const auto hashed_positions = [&](unsigned seed) {
    Arrayu32 h = (index_u32(0, 16 * side * side) + seed) * 2654435761U;
    h = (h ^ (h >> 15)) * 2246822519U;
    return cast<float>((h ^ (h >> 13)) >> 12) * (static_cast<float>(side) / 1048576.F);
  };
  const Arrayf32 x0 = hashed_positions(1), y0 = hashed_positions(1U << 30);
  eval(x0, y0);
  return reading([=] {
    Arrayf32 density = zeros_f32(side, side);
    for (int step = 0; step < steps; ++step) {
      const auto t = static_cast<float>(step);
      const Arrayf32 x = x0 + 0.375F * t, y = y0 + 0.125F * t, fx = x - floor(x), fy = y - floor(y);
      const Arrayi32 i = cast<int>(x), j = cast<int>(y);
      for (int dy = 0; dy < 2; ++dy) {
        for (int dx = 0; dx < 2; ++dx)
          density((i + dx) % side, (j + dy) % side) += (dx == 1 ? fx : 1 - fx) * (dy == 1 ? fy : 1 - fy);
      }
    }
    return energy(density);
  });
}

}  // namespace bench::programs
