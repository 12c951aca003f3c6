// Runs ViennaCL on Steep's context and queue.
#include "viennacl.hpp"

#include "checks/workloads.hpp"

#ifdef STEEP_HAVE_VIENNACL
#define VIENNACL_WITH_OPENCL
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <memory>
#include <numeric>
#include <steep/opencl.hpp>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>
#endif

namespace bench {

#ifdef STEEP_HAVE_VIENNACL
namespace {

void share_steeps_queue() {
  [[maybe_unused]] static const bool started = [] {
    // ViennaCL releases the handles that it is given.
    clRetainContext(steep::opencl::context());
    clRetainCommandQueue(steep::opencl::queue());
    viennacl::ocl::setup_context(0, steep::opencl::context(), steep::opencl::device(), steep::opencl::queue());
    return true;
  }();
}

/// ViennaCL's own solver, which fuses its kernels for a sparse matrix.
template <class Matrix, class T>
Contender solving(const std::shared_ptr<Matrix>& a, const std::vector<T>& b) {
  using Vector = viennacl::vector<T>;
  const auto right = std::make_shared<Vector>(b.size()), x = std::make_shared<Vector>(b.size());
  viennacl::copy(b, *right);
  const auto run = [=] {
    *x = viennacl::linalg::solve(*a, *right, viennacl::linalg::cg_tag(0, checks::kCgIterations));
    viennacl::backend::finish();
  };
  const auto result = [=] {
    std::vector<T> solution(x->size());
    viennacl::copy(*x, solution);
    return solution;
  };
  return {"ViennaCL", run, result};
}

}  // namespace

std::optional<Contender> viennacl_cg(const std::vector<float>& matrix, const std::vector<float>& b) {
  share_steeps_queue();
  const auto a = std::make_shared<viennacl::matrix<float>>(b.size(), b.size());
  // The sizes are multiples of ViennaCL's padding.
  viennacl::backend::memory_write(a->handle(), 0, matrix.size() * sizeof(float), matrix.data());
  return solving(a, b);
}

std::optional<Contender> viennacl_cg(const steep::SparseMatrix<double>& matrix, const std::vector<double>& b) {
  share_steeps_queue();
  std::vector<unsigned> starts(b.size() + 1), columns;
  std::vector<double> values;
  for (const auto& [row, column, value] : matrix.to_triplets()) {
    ++starts[row + 1];
    columns.push_back(static_cast<unsigned>(column));
    values.push_back(value);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const auto a = std::make_shared<viennacl::compressed_matrix<double>>();
  a->set(starts.data(), columns.data(), values.data(), b.size(), b.size(), values.size());
  return solving(a, b);
}
#else
std::optional<Contender> viennacl_cg(const std::vector<float>&, const std::vector<float>&) { return {}; }
std::optional<Contender> viennacl_cg(const steep::SparseMatrix<double>&, const std::vector<double>&) { return {}; }
#endif

}  // namespace bench
