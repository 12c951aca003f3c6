// Conjugate gradient, and matrix products.
#include <fmt/format.h>

#include <steep/opencl.hpp>

#include "checks/workloads.hpp"
#include "demos/cg.hpp"
#include "hand.hpp"
#include "viennacl.hpp"

#ifdef STEEP_HAVE_CLBLAST
#include <clblast.h>
#endif
#ifdef STEEP_HAVE_CBLAS
#include <cblas.h>
#endif

namespace bench {
namespace {

using namespace steep;
using checks::kCgIterations;

template <class Matrix, class T>
Array<T> plain_loop(const Matrix& A, const Array<T>& b) {
  int iterations = 0;
  return demo::solve(A, b, [&](double) { return ++iterations < kCgIterations; });
}

/// The same iterations without reading the residual, as the peers' fastest spellings do.
template <class Matrix, class T>
Array<T> loop_with_no_read(const Matrix& A, const Array<T>& b) {
  Array<T> x = Array<T>::zeros(b.size()), r = b, p = b, rr = dot_product(b, b);
  for (int iteration = 0; iteration < kCgIterations; ++iteration) {
    const Array<T> Ap = matmul(A, p), previous_rr = rr, alpha = rr / dot_product(p, Ap);
    x += alpha * p;
    r -= alpha * Ap;
    rr = dot_product(r, r);
    p = r + rr / previous_rr * p;
    eval(x, r, p, rr);
  }
  return x;
}

/// The library's solver, with a tolerance that it cannot meet.
template <class Matrix, class T>
Array<T> by_the_solver(const Matrix& A, const Array<T>& b) {
  return conjugate_gradient(A, b, {.tolerance = 1e-300, .max_iterations = kCgIterations, .jacobi = false}).x;
}

void dense_cg(Harness& harness, Hand& hand, std::size_t n) {
  const std::string name = fmt::format("cg_dense_{}", n);
  if (!harness.wants(name)) return;
  const std::vector<float> right = noise(n, 1, -0.5f);
  const Arrayf32 A = demo::kms_matrix(n, checks::kKmsDecay), b = on_device(n, right);
  eval(A);
  const std::vector<float> matrix = A.to_vector();

  // The least for a solver that reads its residual: each iteration must multiply, and wait for a number.
  // A GPU gives a row to each group, and a CPU four rows to each work item.
  const cl::Buffer out = hand.buffer(n);
  const auto multiply = hand.launcher("gemv", harness.gpu ? n * 256 : n / 4, harness.gpu ? 256 : 16, out,
                                      hand.buffer(matrix), hand.buffer(right), static_cast<cl_uint>(n));
  const auto products = [&] {
    for (int iteration = 0; iteration < kCgIterations; ++iteration) {
      multiply();
      hand.read(out, 1);
    }
  };
  std::vector<Contender> contenders{
      evaluating("steep", [&] { return plain_loop(A, b); }),
      evaluating("steep, with no read", [&] { return loop_with_no_read(A, b); }),
      evaluating("steep, conjugate_gradient", [&] { return by_the_solver(A, b); }),
      {"hand-written products alone", products, [&] { return hand.read(out, n); }, {}, checks::dense_product(right)}};
  if (auto peer = viennacl_cg(matrix, right)) contenders.push_back(std::move(*peer));
  harness.compare(name, checks::dense_cg(right), contenders);
}

/// The 5-point Laplacian of a square grid.
SparseMatrix<double> poisson(std::size_t side) {
  std::vector<SparseMatrix<double>::Triplet> entries;
  for (std::size_t i = 0; i < side * side; ++i) {
    entries.push_back({i, i, 4});
    if (i % side > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
    if (i >= side) entries.insert(entries.end(), {{i, i - side, -1}, {i - side, i, -1}});
  }
  return SparseMatrix<double>::from_triplets(side * side, side * side, entries);
}

void sparse_cg(Harness& harness, std::size_t side) {
  const std::string name = fmt::format("cg_sparse_{}", side);
  if (!harness.wants(name)) return;
  const SparseMatrix<double> A = poisson(side);
  const std::vector<double> right = noise<double>(side * side, 1);
  const Arrayf64 b = on_device(right.size(), right);
  std::vector<Contender> contenders{evaluating("steep", [&] { return plain_loop(A, b); }),
                                    evaluating("steep, with no read", [&] { return loop_with_no_read(A, b); }),
                                    evaluating("steep, conjugate_gradient", [&] { return by_the_solver(A, b); })};
  if (auto peer = viennacl_cg(A, right)) contenders.push_back(std::move(*peer));
  harness.compare(name, checks::sparse_cg(right, side), contenders);
}

template <class T>
void gemm(Harness& harness, [[maybe_unused]] Hand& hand, const std::string& name) {
  if (!harness.wants(name)) return;
  const std::size_t n = harness.gpu ? 4096 : 1024;
  const std::vector<T> x = noise<T>(n * n, 1, -0.5f), y = noise<T>(n * n, 2, -0.5f);
  const Array<T> a = on_device({n, n}, x), b = on_device({n, n}, y);
  const checks::Check check = checks::matrix_product(x, y, n);
  std::vector<Contender> contenders{evaluating("steep", [&] { return matmul(a, b); })};
#ifdef STEEP_HAVE_CLBLAST
  const opencl::Borrowed left = opencl::borrow(a), right = opencl::borrow(b);
  const cl::Buffer out = hand.buffer(n * n * sizeof(T) / sizeof(float));
  const auto by_clblast = [&] {
    using clblast::Transpose;
    clblast::Gemm<T>(clblast::Layout::kRowMajor, Transpose::kNo, Transpose::kNo, n, n, n, 1, left.get(), 0, n,
                     right.get(), 0, n, 0, out(), 0, n, &hand.queue());
    hand.queue.finish();
  };
  // On a CPU its first call takes many seconds, and it is several times slower than a BLAS.
  if (harness.gpu) contenders.push_back({"CLBlast, untuned", by_clblast, [&] { return hand.read<T>(out, n * n); }});
#endif
#ifdef STEEP_HAVE_CBLAS
  std::vector<T> z(n * n);
  const auto by_cblas = [&, m = static_cast<int>(n)] {
    if constexpr (std::is_same_v<T, float>) {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, m, m, 1, x.data(), m, y.data(), m, 0, z.data(), m);
    } else {
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, m, m, 1, x.data(), m, y.data(), m, 0, z.data(), m);
    }
  };
  if (!harness.gpu) contenders.push_back({"OpenBLAS", by_cblas, [&] { return z; }});
#endif
  harness.compare(name, check, contenders);
}

}  // namespace

void linear_algebra(Harness& harness, Hand& hand) {
  dense_cg(harness, hand, 1024);
  dense_cg(harness, hand, harness.gpu ? 16384 : 4096);
  gemm<float>(harness, hand, "gemm_f32");
  if (!current_device().value_or(DeviceInfo{}).fp64) return;
  gemm<double>(harness, hand, "gemm_f64");
  sparse_cg(harness, 128);
  sparse_cg(harness, harness.gpu ? 2048 : 1024);
}

}  // namespace bench
