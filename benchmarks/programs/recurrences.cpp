// Three programs after NPBench that are long chains of small steps, each of which needs the one before.
#include "arrays.hpp"

namespace bench::programs {

/// The shortest paths between all pairs of nodes.
Run floyd_warshall(Setup setup) {
  const std::size_t n = pick(setup, 200U, 2800U);
  const Arrayi32 edges = on_device(1 + Arrayi32(999 * noise({n, n}, 1)));
  return evaluating([=] {
    Arrayi32 path = edges;
    for (std::size_t k = 0; k < n; ++k) path = min(path, section(path, X, k) + section(path, Y, k));
    return path;
  });
}

/// Forward substitution with a lower triangle.
Run trisolv(Setup setup) {
  const std::size_t n = pick(setup, 200U, 8000U);
  const Mask diagonal = Arrayi32::index(X, {n, 1}) == Arrayi32::index(Y, {1, n});
  const Arrayf64 L = on_device(cond(diagonal, 1.0 + noise({n, n}, 1), noise({n, n}, 1) / n));
  const Arrayf64 b = noise_on_device(n, 2);
  return evaluating([=] {
    Arrayf64 x = zeros_f64(n);
    for (std::size_t known = 0; known < n; ++known) {
      const auto i = static_cast<int>(known);
      x[i] = (b[i] - dot_product(section(L, Y, known).slice(X, 0, known), x.slice(X, 0, known))) / L(i, i);
    }
    return x;
  });
}

/// Vertical advection in a weather model: Thomas's algorithm along X, which holds the levels of each column.
Run vadv(Setup setup) {
  const std::size_t side = pick(setup, 60U, 256U), levels = pick(setup, 40U, 160U);
  const Shape shape(levels, side, side);
  const Arrayf64 stage = noise_on_device(shape, 1), u = noise_on_device(shape, 2);
  const Arrayf64 wind = noise_on_device({levels, side, side + 1}, 3);
  const Arrayf64 position = noise_on_device(shape, 4), tendency = noise_on_device(shape, 5);
  return evaluating([=] {
    const double inverse_dt = 3.0 / 20;
    const auto at = [](const Arrayf64& a, std::size_t k) { return section(a, X, k); };
    const Arrayf64 w = 0.125 * (wind.slice(Z, 1, side + 1) + wind.slice(Z, 0, side));
    std::vector<Arrayf64> c(levels), d(levels), out(levels);
    for (std::size_t k = 0; k < levels; ++k) {
      Arrayf64 diagonal = inverse_dt, right = inverse_dt * at(position, k) + at(tendency, k) + at(stage, k);
      if (k > 0) {
        const Arrayf64 lower = -at(w, k);
        diagonal -= lower + c[k - 1] * lower;
        right -= lower * (at(u, k - 1) - at(u, k)) + d[k - 1] * lower;
      }
      if (k < levels - 1) {
        diagonal -= at(w, k + 1);
        right -= at(w, k + 1) * (at(u, k + 1) - at(u, k));
        c[k] = at(w, k + 1) / diagonal;
      }
      d[k] = right / diagonal;
    }
    out[levels - 1] = d[levels - 1];
    for (std::size_t k = levels - 1; k-- > 0;) out[k] = d[k] - c[k] * out[k + 1];
    return inverse_dt * (concat(out, X) - position);
  });
}

}  // namespace bench::programs
