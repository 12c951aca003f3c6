// Three programs after NPBench that are long chains of small steps, each of which needs the one before.
#include <steep/range.hpp>

#include "arrays.hpp"

namespace bench::programs {
namespace {

constexpr double kInverseDt = 3.0 / 20;

/// The two sweeps of vadv in for_range. Each carries what it needs of the level before.
Arrayf64 advect_by_for_range(const Arrayf64& w, const Arrayf64& u, const Arrayf64& source) {
  const Shape shape = u.shape();
  const int top = static_cast<int>(shape.width) - 1;
  const auto at = [](const Arrayf64& a, const auto& k) -> Arrayf64 { return a(k, Range{}, Range{}); };

  // Nothing lies below level 0.
  const Arrayf64 zero = Arrayf64::full({1, shape.height, shape.depth}, 0);
  Arrayf64 c = Arrayf64::full(shape, 0), d = c;
  Arrayf64 c_below = zero, d_below = zero, w_below = zero, flux_below = zero;
  const auto diagonal = [&] { return kInverseDt + w_below + c_below * w_below; };
  const auto right = [&](const auto& k) { return at(source, k) - flux_below + d_below * w_below; };
  const auto eliminate = [&](const Arrayi64& k) {
    const Arrayf64 w_above = at(w, k + 1), flux_above = w_above * (at(u, k + 1) - at(u, k));
    const Arrayf64 pivot = diagonal() - w_above;
    d_below = (right(k) - flux_above) / pivot;
    c_below = w_above / pivot;
    w_below = w_above;
    flux_below = flux_above;
    c(k, Range{}, Range{}) = c_below;
    d(k, Range{}, Range{}) = d_below;
  };
  for_range(0, top, eliminate, c, d, c_below, d_below, w_below, flux_below);

  // The solution takes d's place.
  Arrayf64 above = right(top) / diagonal();
  d(top, Range{}, Range{}) = above;
  const auto substitute = [&](const Arrayi64& done) {
    const Arrayi64 k = top - 1 - done;
    above = at(d, k) - at(c, k) * above;
    d(k, Range{}, Range{}) = above;
  };
  for_range(0, top, substitute, d, above);
  return d;
}

}  // namespace

/// The shortest paths between all pairs of nodes.
Run floyd_warshall(Setup setup) {
  const std::size_t n = pick(setup, 200U, 2800U);
  const Arrayi32 edges = on_device(1 + Arrayi32(999 * noise({n, n}, 1)));
  return evaluating([=] {
    Arrayi32 path = edges;
    if (setup.spelling == Spelling::ForRange) {
      const auto through = [&](const Arrayi64& k) { path = min(path, path(k, Range{}) + path(Range{}, k)); };
      for_range(0, static_cast<std::int64_t>(n), through, path);
      return path;
    }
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
    if (setup.spelling == Spelling::ForRange) {
      // x is still 0 from i on, so the whole row may be used.
      const auto solve_row = [&](const Arrayi64& i) { x[i] = (b[i] - dot_product(L(Range{}, i), x)) / L(i, i); };
      for_range(0, static_cast<std::int64_t>(n), solve_row, x);
      return x;
    }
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
    const auto at = [](const Arrayf64& a, std::size_t k) { return section(a, X, k); };
    const Arrayf64 w = 0.125 * (wind.slice(Z, 1, side + 1) + wind.slice(Z, 0, side));
    if (setup.spelling == Spelling::ForRange)
      return kInverseDt * (advect_by_for_range(w, u, kInverseDt * position + tendency + stage) - position);

    std::vector<Arrayf64> c(levels), d(levels), out(levels);
    for (std::size_t k = 0; k < levels; ++k) {
      Arrayf64 diagonal = kInverseDt, right = kInverseDt * at(position, k) + at(tendency, k) + at(stage, k);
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
    return kInverseDt * (concat(out, X) - position);
  });
}

}  // namespace bench::programs
