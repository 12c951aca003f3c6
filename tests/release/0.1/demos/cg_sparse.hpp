// Solves a sparse system from files, and reports on it.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <steep/steep.hpp>
#include <string>
#include <vector>

#include "demo.hpp"
#include "plot.hpp"

namespace demo {

struct SparseProblem {
  /// Paths. Only the matrix is needed.
  std::string matrix, rhs, output, plot;
  bool plain = false;
  double tolerance = 1e-8;
  std::size_t most_iterations = 0;
};

/// One row or one column, from a .npy or a Matrix Market file.
inline steep::Arrayf64 read_vector(const std::filesystem::path& path, std::size_t length) {
  using namespace steep;
  const auto require_fit = [&](std::size_t rows, std::size_t columns) {
    if ((rows == 1 || columns == 1) && rows * columns == length) return;
    throw FileError(fmt::format("{}: the right-hand side has {} rows and {} columns, but must be a vector of {}",
                                path.string(), rows, columns, length));
  };
  if (path.extension() == ".npy") {
    const Arrayf64 b = load_npy<double>(path);
    require_fit(b.shape().height * b.shape().depth * b.shape().batch, b.shape().width);
    return reshape(b, length);
  }
  const auto b = read_matrix_market<double>(path);
  require_fit(b.rows(), b.columns());
  std::vector<double> values(length);
  for (const auto& entry : b.to_triplets()) values[entry.row + entry.column] = entry.value;
  return make(std::move(values));
}

/// `over` is nothing, or the mpi::Partition of the rows. Only the process that `leads` shows progress and writes files.
template <class Matrix, class... Over>
void solve_and_report(const SparseProblem& problem, const Matrix& A, bool leads, const Over&... over) {
  using namespace steep;
  using Clock = std::chrono::steady_clock;
  fmt::print("matrix: {} rows, {} columns, {} entries\n", A.rows(), A.columns(), A.nonzeros());
  std::fflush(stdout);
  const auto part = [&](Arrayf64 vector) { return ((vector = over.part_of(vector)), ..., vector); };
  const auto whole = [&](Arrayf64 vector) { return ((vector = gather(vector, over)), ..., vector); };
  const Arrayf64 b =
      problem.rhs.empty() ? matmul(A, part(ones_f64(A.columns()))) : part(read_vector(problem.rhs, A.rows()));

  Series history{problem.plain ? "no preconditioner" : "Jacobi", {{0, 1}}};
  const bool terminal = leads && isatty(STDERR_FILENO) != 0;
  const Clock::time_point start = Clock::now();
  Clock::time_point shown;
  const auto progress = [&](std::size_t iteration, double residual) {
    history.points.push_back({static_cast<double>(iteration), residual});
    if (!terminal || Clock::now() - shown < std::chrono::milliseconds(100)) return;
    shown = Clock::now();
    fmt::print(stderr, "\riteration {}: residual {:.2e}, going to {:g}\033[K", iteration, residual, problem.tolerance);
  };
  const Solution<double> solution = conjugate_gradient(A, b,
                                                       {.tolerance = problem.tolerance,
                                                        .max_iterations = problem.most_iterations,
                                                        .jacobi = !problem.plain,
                                                        .on_iteration = progress});
  const std::chrono::duration<double, std::milli> time = Clock::now() - start;
  if (terminal) fmt::print(stderr, "\r\033[K");

  fmt::print("device: {}\ntime: {:.1f} ms, with any start-up and kernel builds\n", device_used(), time.count());
  fmt::print("iterations: {}\nresidual: {:.3g}\n", solution.iterations, solution.residual);
  if (leads && !problem.plot.empty()) {
    const Series goal{"tolerance", {{0, problem.tolerance}, {history.points.back().x, problem.tolerance}}, true};
    write_svg(problem.plot, {"Conjugate gradient on " + std::filesystem::path(problem.matrix).filename().string(),
                             "iteration",
                             "relative residual",
                             {history, goal}});
    fmt::print("plot: {}\n", problem.plot);
  }
  std::fflush(stdout);
  if (!solution.converged) throw Error(fmt::format("no solution: {}", describe(solution.status)));
  if (problem.rhs.empty()) fmt::print("known: 1, the mean of the solution\n");
  fmt::print("answer: {:.17g}\n", mean(solution.x, over...).read_scalar());
  if (!problem.output.empty()) {
    const Arrayf64 x = whole(solution.x);
    if (leads) save_npy(problem.output, x);
    fmt::print("solution: {}\n", problem.output);
  }
}

}  // namespace demo
