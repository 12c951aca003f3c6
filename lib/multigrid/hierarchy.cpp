// A level is coarsened in four steps: its nodes are aggregated; the near-null vectors are cut into a tentative
// prolongation; that is smoothed; and R A P gives the next matrix. Each matrix is scaled to a unit diagonal, and the
// scales go into the restrictions and prolongations.
#include "lib/multigrid/hierarchy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/support/float_mode.hpp"
#include "lib/multigrid/coarsest.hpp"
#include "lib/multigrid/prolongation.hpp"
#include "lib/multigrid/scaling.hpp"
#include "lib/multigrid/smoother.hpp"

namespace steep::detail::amg {
namespace {

/// With no row's sum above this, every eigenvalue is within a half of 1, and a coarser level has nothing to add.
constexpr double kRowSumForSmootherAlone = 1.5;
/// On a mesh, a coarse matrix has at most about as many entries as the fine one. On a network it can be dense.
constexpr std::size_t kMostGrowth = 2;
/// The set-up's own rounding, as a share of the diagonal.
constexpr double kLeastNoise = 64 * std::numeric_limits<double>::epsilon();

/// A level's equations, with a unit diagonal.
class System {
 public:
  System() = default;
  System(Matrix matrix, bool is_symmetric_matrix) : a(std::move(matrix)), is_symmetric(is_symmetric_matrix) {
    if (is_symmetric) return;
    transpose = transposed(a, a.rows());
    part_ = symmetric_part(a, transpose);
  }

  std::size_t size() const { return a.rows(); }
  const Matrix& symmetric() const { return is_symmetric ? a : part_.matrix; }
  Spectrum spectrum() const { return {eigenvalue_ceiling(symmetric()), part_.skew}; }

  Matrix a, transpose;  // the second only if it differs
  bool is_symmetric = true;
  Nodes nodes;
  std::vector<Vector> near_null;
  Vector noise;  ///< for each unknown, how much of a vector's energy may be rounding

 private:
  SymmetricPart part_;
};

/// Sets the level's restriction and prolongation, and gives R A P.
Matrix project(const System& fine, const Tentative& tentative, Matrix wide, double damping, Level& level) {
  const std::size_t size = tentative.coarse_nodes.of_unknown.size();
  // Smoothing R with the transpose leans it upwind, which keeps the coarse levels of a convection problem stable.
  if (!fine.is_symmetric)
    level.restriction = transposed(smoothed(wide, fine.transpose, damping, fine.nodes, tentative), size);
  level.prolongation = smoothed(std::move(wide), fine.a, damping, fine.nodes, tentative);
  if (fine.is_symmetric) level.restriction = transposed(level.prolongation, size);
  const std::size_t most_entries = kMostGrowth * fine.a.values.size();
  if (auto product = galerkin_product(level.restriction, fine.a, level.prolongation, most_entries))
    return std::move(*product);

  level.prolongation = tentative.p;
  level.restriction = transposed(tentative.p, size);
  return galerkin_product(level.restriction, fine.a, level.prolongation, SIZE_MAX).value_or(Matrix());
}

Vector noise_of_columns(const Matrix& p, std::size_t columns, const Vector& noise_of_rows) {
  Vector noise(columns);
  for (std::size_t row = 0; row < p.rows(); ++row) {
    for (std::size_t k = p.starts[row]; k < p.starts[row + 1]; ++k)
      noise[p.column(k)] += p.values[k] * p.values[k] * noise_of_rows[row];
  }
  return noise;
}

/// Fills in the level, but for its coarse matrix. The result is empty if no coarser level is needed.
System coarsen(const System& fine, const Settings& settings, Level& level) {
  const Spectrum spectrum = fine.spectrum();
  level.weights = smoother_weights(settings.smoother_degree, spectrum);
  if (largest_row_sum(fine.a) <= kRowSumForSmootherAlone) return {};

  Tentative tentative;
  Matrix wide;
  {
    const Couplings couplings = find_couplings(fine.symmetric(), fine.nodes, fine.near_null);
    const Aggregates aggregates = aggregate(couplings, settings.strength_threshold);
    tentative = fit_near_null(aggregates, fine.nodes, fine.near_null);
    wide = widened(tentative, fine.nodes, aggregates, couplings, settings.strength_threshold);
  }
  Matrix product = project(fine, tentative, std::move(wide), prolongation_damping(spectrum), level);

  // An unknown without energy is left out. It may stand for the whole of a part that nothing holds in place.
  Vector noise = noise_of_columns(tentative.p, product.rows(), fine.noise), roots(product.rows());
  each_on_diagonal(product, [&](std::size_t row, std::size_t k) {
    if (product.values[k] > noise[row]) roots[row] = std::sqrt(product.values[k]);
    noise[row] = quotient(noise[row], roots[row] * roots[row]);
  });
  divide(product, roots, roots);
  divide(level.restriction, roots, {});
  divide(level.prolongation, {}, roots);

  System coarse(std::move(product), fine.is_symmetric);
  coarse.nodes = std::move(tentative.coarse_nodes);
  coarse.near_null = improved(coarse.symmetric(), std::move(tentative.coarse_near_null), roots);
  coarse.noise = std::move(noise);
  return coarse;
}

}  // namespace

Hierarchy build_hierarchy(Matrix a, std::vector<Vector> near_null, const Settings& settings) {
  const DefaultFloatMode mode;
  const std::size_t size = a.rows();
  if (size > settings.coarsest_size) clear_columns_of_fixed_unknowns(a);
  const Scaling scaling = scale_to_unit_diagonal(a);
  System system(std::move(a), scaling.is_symmetric);
  while (system.nodes.of_unknown.size() < size) system.nodes.append(settings.unknowns_per_node);
  system.near_null = near_null.empty()
                         ? guess_near_null(system.symmetric(), scaling.columns, settings.unknowns_per_node)
                         : improved(system.symmetric(), std::move(near_null), scaling.columns);
  system.noise.assign(size, std::max(2 * settings.epsilon, kLeastNoise));

  // Each level has at most half as many nodes as the one before.
  Hierarchy hierarchy;
  std::vector<Level>& levels = hierarchy.levels;
  while (system.size() > settings.coarsest_size) {
    System coarse = coarsen(system, settings, levels.emplace_back());
    if (levels.size() > 1) levels[levels.size() - 2].coarse_matrix = std::move(system.a);
    system = std::move(coarse);
  }
  hierarchy.inverse = dense_inverse(system.a, system.noise, system.is_symmetric);

  if (levels.empty()) {
    for (std::size_t k = 0; k < size * size; ++k)
      hierarchy.inverse[k] = quotient(hierarchy.inverse[k], scaling.columns[k / size] * scaling.rows[k % size]);
  } else {
    divide(levels[0].restriction, {}, scaling.rows);
    divide(levels[0].prolongation, scaling.columns, {});
  }
  return hierarchy;
}

}  // namespace steep::detail::amg
