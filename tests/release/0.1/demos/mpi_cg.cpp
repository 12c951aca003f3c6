// cg.hpp and cg_sparse.hpp on several processes, each with some of the rows.
#include "cg_program.hpp"
#include "mpi_demo.hpp"

namespace {

using namespace steep;

/// A dense row needs all of a vector, and not just a halo.
struct DenseRows {
  Arrayf32 rows;
  mpi::Partition partition;
};
Arrayf32 matmul(const DenseRows& A, const Arrayf32& p) { return steep::matmul(A.rows, all_gather(p, A.partition)); }

}  // namespace

int main(int argc, char** argv) {
  return demo::on_all_processes([&](const mpi::World& world) {
    const auto with_dense = [&](std::size_t order, const auto& solve) {
      const mpi::Partition rows(world, order);
      const DenseRows A{demo::kms_rows(order, demo::kDecay, rows.begin(), rows.end()), rows};
      const Arrayf32 b = steep::matmul(A.rows, ones_f32(order));
      eval(A.rows, b);
      return solve(A, b, rows);
    };
    return demo::run_cg("mpi_cg", argc, argv, with_dense, [&](const demo::SparseProblem& problem) {
      const auto A = mpi::read_matrix_market<double>(world, problem.matrix);
      demo::solve_and_report(problem, A, world.rank() == 0, A.partition());
    });
  });
}
