// Poisson's equation in 3-D, by conjugate gradient with a multigrid V(1,1) cycle as its preconditioner.
#include "arrays.hpp"

namespace bench::programs {
namespace {

Arrayf64 neighbours(const Arrayf64& u) {
  Arrayf64 total = shift(u, X, 1, Edge::Zero) + shift(u, X, -1, Edge::Zero);
  for (const Axis axis : {Y, Z}) total += shift(u, axis, 1, Edge::Zero) + shift(u, axis, -1, Edge::Zero);
  return total;
}

Arrayf64 poisson(const Arrayf64& u) { return 6 * u - neighbours(u); }

/// One sweep of red-black Gauss-Seidel.
Arrayf64 relax(Arrayf64 u, const Arrayf64& f, int first_colour) {
  const Shape shape = f.shape();
  const Arrayi32 colour = (Arrayi32::index(X, shape) + Arrayi32::index(Y, shape) + Arrayi32::index(Z, shape)) & 1;
  for (const int each : {first_colour, 1 - first_colour}) u = cond(colour == each, (f + neighbours(u)) / 6, u);
  return u;
}

/// Full weighting, onto every second point.
Arrayf64 coarsen(Arrayf64 r) {
  for (const Axis axis : {X, Y, Z}) {
    const std::size_t n = r.shape()[axis];
    r = 0.25 * r.slice(axis, 0, n - 2, 2) + 0.5 * r.slice(axis, 1, n - 1, 2) + 0.25 * r.slice(axis, 2, n, 2);
  }
  return r;
}

/// Trilinear interpolation, onto the next finer grid.
Arrayf64 prolong(const Arrayf64& coarse) {
  const int last = static_cast<int>(coarse.shape().width) - 1, n = 2 * last + 3;
  const Shape shape{n, n, n};
  const Arrayi32 x = Arrayi32::index(X, shape), y = Arrayi32::index(Y, shape), z = Arrayi32::index(Z, shape);
  Arrayf64 fine = cond((x & y & z & 1) == 1, coarse(min(x / 2, last), min(y / 2, last), min(z / 2, last)), 0);
  for (const Axis axis : {X, Y, Z})
    fine = fine + 0.5 * (shift(fine, axis, 1, Edge::Zero) + shift(fine, axis, -1, Edge::Zero));
  return fine;
}

Arrayf64 v_cycle(const Arrayf64& f) {
  if (f.size() == 1) return f / 6;
  Arrayf64 u = relax(Arrayf64::full(f.shape(), 0), f, 0);
  const Arrayf64 residual = 4 * coarsen(f - poisson(u));
  u += prolong(v_cycle(residual));
  return relax(u, f, 1);
}

}  // namespace

Run mgcg(Setup setup) {
  const int n = pick(setup, 31, 255);
  const Arrayf64 b = Arrayf64::full({n, n, n}, 1);
  return reading([=] {
    const Solution<double> solution =
        conjugate_gradient(poisson, b, {.tolerance = 1e-8, .max_iterations = 100, .preconditioner = v_cycle});
    if (!solution.converged) throw Error("mgcg did not converge");
    return mean(solution.x).read_scalar();
  });
}

}  // namespace bench::programs
