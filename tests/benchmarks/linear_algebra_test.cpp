// The checks of conjugate gradient and of products pass the right result, and fail planted faults.
#include "demos/cg.hpp"
#include "verdicts.hpp"

namespace bench {
namespace {

using namespace steep;

template <class Matrix, class T>
Array<T> iterate_after(int count, const Matrix& A, const std::vector<T>& b) {
  return demo::solve(A, make(b), [&](double) { return --count > 0; });
}

TEST_F(BenchmarkCheck, SparseCgFailsOnAnyOtherNumberOfIterations) {
  constexpr std::size_t kSide = 64;
  std::vector<SparseMatrix<double>::Triplet> entries;
  for (std::size_t i = 0; i < kSide * kSide; ++i) {
    entries.push_back({i, i, 4});
    if (i % kSide > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
    if (i >= kSide) entries.insert(entries.end(), {{i, i - kSide, -1}, {i - kSide, i, -1}});
  }
  const auto A = SparseMatrix<double>::from_triplets(kSide * kSide, kSide * kSide, entries);
  const checks::Doubles b = noise<double>(kSide * kSide, 1);
  const checks::Check check = checks::sparse_cg(b, kSide);
  EXPECT_THAT(iterate_after(100, A, b), Passes(check));
  for (const int count : {1, 99, 101}) EXPECT_THAT(iterate_after(count, A, b), Fails(check)) << count;
}

TEST_F(BenchmarkCheck, DenseCgFailsWhenItStopsEarly) {
  // A smaller system has converged by then.
  const Arrayf32 A = demo::kms_matrix(1024, checks::kKmsDecay);
  const checks::Floats b = noise(1024, 1, -0.5f);
  const checks::Check check = checks::dense_cg(b);
  EXPECT_THAT(iterate_after(100, A, b), Passes(check));
  EXPECT_THAT(iterate_after(90, A, b), Fails(check));
  EXPECT_THAT(matmul(A, make(b)), Passes(checks::dense_product(b)));
  EXPECT_THAT(matmul(A, reverse(make(b), Axis::X)), Fails(checks::dense_product(b)));
}

TEST_F(BenchmarkCheck, AProductFailsOnATransposedOrSwappedOperand) {
  const checks::Floats x = noise(32 * 32, 1, -0.5f), y = noise(32 * 32, 2, -0.5f);
  const Arrayf32 a = make({32, 32}, x), b = make({32, 32}, y);
  const checks::Check check = checks::matrix_product(x, y, 32);
  EXPECT_THAT(matmul(a, b), Passes(check));
  EXPECT_THAT(matmul(transpose(a), b), Fails(check));
  EXPECT_THAT(matmul(a, transpose(b)), Fails(check));
  EXPECT_THAT(matmul(b, a), Fails(check));
}

TEST_F(BenchmarkCheck, AProductOfDoublesFailsInSinglePrecision) {
  const checks::Doubles x = noise<double>(32 * 32, 1, -0.5f), y = noise<double>(32 * 32, 2, -0.5f);
  const Arrayf64 a = make({32, 32}, x), b = make({32, 32}, y);
  const checks::Check check = checks::matrix_product(x, y, 32);
  EXPECT_THAT(matmul(a, b), Passes(check));
  EXPECT_THAT(matmul(cast<float>(a), cast<float>(b)), Fails(check));
}

}  // namespace
}  // namespace bench
