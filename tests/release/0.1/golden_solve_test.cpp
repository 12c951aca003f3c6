// The bits of conjugate gradient's solutions, with its counts and residuals.
#include "golden.hpp"

namespace golden {
namespace {

class GoldenSolves : public Pinning {
 protected:
  static constexpr std::size_t kSide = 37, kUnknowns = kSide * kSide;

  /// A grid's Laplacian with an uneven diagonal, so that Jacobi's preconditioner matters.
  template <class T>
  static SparseMatrix<T> uneven_laplacian(T scale = 1) {
    const std::vector<T> extra = numbers<T>(kUnknowns, -12, 0, false);
    std::vector<typename SparseMatrix<T>::Triplet> entries;
    for (std::size_t i = 0; i < kUnknowns; ++i) {
      entries.push_back({i, i, scale * (4 + extra[i])});
      if (i % kSide > 0) entries.insert(entries.end(), {{i, i - 1, -scale}, {i - 1, i, -scale}});
      if (i >= kSide) entries.insert(entries.end(), {{i, i - kSide, -scale}, {i - kSide, i, -scale}});
    }
    return SparseMatrix<T>::from_triplets(kUnknowns, kUnknowns, entries);
  }

  template <class T>
  void pin_solution(const std::string& name, const Solution<T>& solution, SolveStatus status = SolveStatus::Converged) {
    EXPECT_EQ(solution.status, status) << name;
    pin(named<T>("cg " + name), solution.x);
    // The count comes first, so that golden.inc shows it.
    expect_recorded(named<T>("cg " + name + " count and residual"),
                    std::vector<std::uint64_t>{solution.iterations, bits_of(solution.residual)});
  }

  template <class T>
  void pin_sparse_solves() {
    const SparseMatrix<T> matrix = uneven_laplacian<T>();
    const Array<T> b = terms<T>(kUnknowns);
    pin_solution("jacobi", conjugate_gradient(matrix, b));
    pin_solution("plain", conjugate_gradient(matrix, b, {.jacobi = false}));
    pin_solution("cut short", conjugate_gradient(matrix, b, {.max_iterations = 9}), SolveStatus::IterationLimit);
  }
};
GOLDEN_ON_BOTH_ENGINES(GoldenSolves);

TEST_P(GoldenSolves, SparseSolvesKeepTheirBitsAndCounts) {
  pin_sparse_solves<float>();
  pin_sparse_solves<double>();
  expect_golden_bits();
}

TEST_P(GoldenSolves, WarmStartsRestartsAndOtherScalesKeepTheirBitsAndCounts) {
  const SparseMatrix<float> matrix = uneven_laplacian<float>();
  const Arrayf32 b = terms<float>(kUnknowns);
  pin_solution("warm", conjugate_gradient(matrix, b, {.first_guess = reverse(b)}));
  pin_solution("stagnating", conjugate_gradient(matrix, b, {.tolerance = 1e-12}), SolveStatus::Stagnated);
  pin_solution("tiny load", conjugate_gradient(matrix, b * 3e-25F));
  pin_solution("stiff", conjugate_gradient(uneven_laplacian(7e13F), b, {.jacobi = false}));
  expect_golden_bits();
}

TEST_P(GoldenSolves, DenseMatricesAndOperatorsKeepTheirBitsAndCounts) {
  const Arrayf32 dense = exp(-0.3F * abs(index_f32(0, 150, 150) - index_f32(1, 150, 150)));
  pin_solution("dense", conjugate_gradient(dense, terms<float>(150)));

  const auto beside = [](const Arrayf64& u, Axis axis) {
    return shift(u, axis, 1, Edge::Zero) + shift(u, axis, -1, Edge::Zero);
  };
  const auto laplacian = [&](const Arrayf64& u) { return 4 * u - beside(u, Axis::X) - beside(u, Axis::Y); };
  const auto smoother = [&](const Arrayf64& r) { return r + 0.2 * (beside(r, Axis::X) + beside(r, Axis::Y)); };
  pin_solution("operator", conjugate_gradient(laplacian, terms<double>({kSide, 29}), {.preconditioner = smoother}));
  expect_golden_bits();
}

}  // namespace
}  // namespace golden
