// European puts by Crank-Nicolson. Options run along X, and the nodes of each one's grid along Y.
// The tridiagonal systems are solved by parallel cyclic reduction, whose factors are computed once.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {

Run cn_pde(Setup setup) {
  const std::size_t options = pick(setup, 256U, 20'000U);
  const int nodes = 256, steps = 200;
  const Arrayf64 K = 80 + 40 * index_f64(0, options) / options;
  const Arrayf64 sigma = 0.15 + 0.002 * (index_i32(0, options) * 37 % 100);
  eval(K, sigma);
  return reading([=] {
    const double r = 0.03, h = 0.5 / steps;
    const int centre = nodes / 2;
    const auto beside = [](const Arrayf64& values, int by) { return shift(values, Y, by, Edge::Clamp); };
    const Arrayi32 y = index_i32(1, 1, nodes);
    const Mask inside = y > 0 && y < nodes - 1;
    const Arrayf64 dx = 10 * sigma / nodes, diffusion = 0.5 * sigma * sigma / (dx * dx);
    const Arrayf64 drift = (r - 0.5 * sigma * sigma) / (2 * dx);
    const Arrayf64 lower = h * (diffusion - drift), middle = h * (-2 * diffusion - r), upper = h * (diffusion + drift);
    const Arrayf64 lowest = 100 * exp(-centre * dx);
    Arrayf64 u = max(0, K - 100 * exp((y - centre) * dx));
    Arrayf64 a = cond(inside, -lower, 0), b = cond(inside, 1 - middle, 1), c = cond(inside, -upper, 0);
    eval(lower, middle, upper, lowest, u, a, b, c);

    // Each level removes the unknowns at the distance s from every equation.
    std::vector<Arrayf64> below, above;
    for (int s = 1; s < nodes; s *= 2) {
      const Arrayf64 p = -a / beside(b, s), q = -c / beside(b, -s);
      b += p * beside(c, s) + q * beside(a, -s);
      a = p * beside(a, s);
      c = q * beside(c, -s);
      eval(p, q, a, b, c);
      below.push_back(p);
      above.push_back(q);
    }

    for (int n = 1; n <= steps; ++n) {
      Arrayf64 d = cond(inside, u + lower * beside(u, 1) + middle * u + upper * beside(u, -1),
                        cond(y == 0, K * std::exp(-r * n / steps) - lowest, 0));
      for (std::size_t level = 0; level < below.size(); ++level) {
        const int s = 1 << level;
        d += below[level] * beside(d, s) + above[level] * beside(d, -s);
      }
      u = d / b;
      eval(u);
    }
    return mean(section(u, Y, centre)).read_scalar();
  });
}

}  // namespace bench::programs
