// The program around cg.hpp and cg_sparse.hpp.
#include "cg_program.hpp"

int main(int argc, char** argv) {
  using namespace steep;
  const auto with_dense = [](std::size_t order, const auto& solve) {
    const Arrayf32 A = demo::kms_matrix(order, demo::kDecay);
    const Arrayf32 b = matmul(A, ones_f32(order));
    eval(A, b);
    return solve(A, b);
  };
  return demo::run_cg("cg", argc, argv, with_dense, [](const demo::SparseProblem& problem) {
    demo::solve_and_report(problem, read_matrix_market<double>(problem.matrix), true);
  });
}
