// What an iteration costs on the JIT, beside the plain loop that a user would write.
#include "demos/cg.hpp"
#include "tests/lib/solve/systems.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using SolveCounts = OnJit;

constexpr std::size_t kOrder = 20'000, kIterations = 20;

/// The counts of the host's loop, from the end of the first iteration to the end of the last.
Stats steady_counts(const SparseMatrix<double>& A) {
  Stats counts{};
  const auto count = [&](std::size_t iteration, double) { iteration == 1 ? reset_stats() : void(counts = stats()); };
  EXPECT_EQ(
      conjugate_gradient(A, ones_f64(kOrder), {.max_iterations = kIterations + 1, .on_iteration = count}).iterations,
      kIterations + 1);
  return counts;
}

Stats plain_loop_counts(const SparseMatrix<double>& A) {
  std::size_t iteration = 0;
  (void)demo::solve(A, make(std::vector<double>(kOrder, 1)), [&](double) {
    if (++iteration == 1) reset_stats();
    return iteration <= kIterations;
  });
  return stats();
}

TEST_F(SolveCounts, AnIterationCostsNoMoreThanThePlainLoops) {
  const Stats plain = plain_loop_counts(chain(kOrder));
  // The diagonal takes one more array. If it varies, so do its inverse and the preconditioned residual.
  for (const auto& [growth, more_arrays] : {std::pair(0.0, 1.5), {1e-7, 3.5}}) {
    const Stats counts = steady_counts(chain(kOrder, growth));
    EXPECT_EQ(counts.jit_traces, kIterations);
    EXPECT_LE(counts.launches, plain.launches);
    EXPECT_EQ(counts.kernels_built, 0U);
    EXPECT_EQ(counts.uploads, 0U);
    EXPECT_LE(counts.downloads, kIterations);
    EXPECT_LE(counts.bytes_downloaded, kIterations * sizeof(double));
    EXPECT_LE(counts.peak_device_bytes,
              plain.peak_device_bytes + static_cast<std::size_t>(more_arrays * kOrder * sizeof(double)));
  }
}

/// The counts of a whole call, once its kernels are built and its matrix is on the device.
Stats whole_counts(const SparseMatrix<double>& A, const SolveOptions<double>& options) {
  const Arrayf64 b = ones_f64(kOrder);
  (void)conjugate_gradient(A, b, options);
  reset_stats();
  EXPECT_EQ(conjugate_gradient(A, b, options).iterations, options.max_iterations);
  return stats();
}

TEST_F(SolveCounts, AMatrixTakesAFewEvaluationsForAnyNumberOfIterations) {
  const auto A = chain(kOrder, 1e-7);
  // One gives b's length, and one all the iterations with the true residual. Jacobi checks and inverts the diagonal.
  for (const auto& [jacobi, evaluations] : {std::pair(false, 2U), {true, 3U}}) {
    (void)whole_counts(A, {.max_iterations = 3, .jacobi = jacobi});
    reset_stats();
    (void)conjugate_gradient(A, ones_f64(kOrder), {.max_iterations = kIterations, .jacobi = jacobi});
    EXPECT_EQ(stats().jit_traces, evaluations);
    EXPECT_EQ(stats().kernels_built + stats().kernels_loaded, 0U);
    EXPECT_EQ(stats().uploads, 0U);
  }
}

TEST_F(SolveCounts, AnIterationOnTheDeviceAddsNoLaunchAndNoRead) {
  const Stats plain = plain_loop_counts(chain(kOrder));
  for (const auto& [growth, more_arrays] : {std::pair(0.0, 1.5), {1e-7, 3.5}}) {
    const auto A = chain(kOrder, growth);
    const Stats few = whole_counts(A, {.max_iterations = 2});
    const Stats more = whole_counts(A, {.max_iterations = 2 + kIterations});
    EXPECT_EQ(more.launches, few.launches);
    EXPECT_EQ(more.downloads, few.downloads);
    EXPECT_LE(more.peak_device_bytes,
              plain.peak_device_bytes + static_cast<std::size_t>(more_arrays * kOrder * sizeof(double)));
  }
}

/// Forty sweeps of Jacobi's method, which are too heavy for the read of the residual to take along.
Arrayf64 smooth(const Arrayf64& r) {
  Arrayf64 u = r / 4;
  for (int sweep = 0; sweep < 40; ++sweep)
    u = (r + shift(u, Axis::X, 1, Edge::Zero) + shift(u, Axis::X, -1, Edge::Zero)) / 4;
  return u;
}

TEST_F(SolveCounts, AHeavyPreconditionerIsQueuedOnceInEachStepThatGoesOn) {
  const auto apply = [](const Arrayf64& u) {
    return 2.5 * u - shift(u, Axis::X, 1, Edge::Zero) - shift(u, Axis::X, -1, Edge::Zero);
  };
  std::vector<Stats> steps;
  const auto count = [&](std::size_t, double) {
    steps.push_back(stats());
    reset_stats();
  };
  const Arrayf64 b = sin(index_f64(0, kOrder) * index_f64(0, kOrder));
  ASSERT_TRUE(conjugate_gradient(apply, b, {.preconditioner = smooth, .on_iteration = count}).converged);
  ASSERT_GT(steps.size(), 5U);
  for (const Stats& step : std::span(steps).subspan(1, steps.size() - 2)) {
    EXPECT_EQ(step.jit_traces, 2U);
    EXPECT_EQ(step.downloads, 1U);
    // b, x, r and p, and three temporaries.
    EXPECT_LT(step.peak_device_bytes, 8 * kOrder * sizeof(double));
  }
  EXPECT_EQ(steps.back().jit_traces, 1U);
}

const Scenario kSmallSolve("a small solve",
                           [] { EXPECT_TRUE(conjugate_gradient(chain(400), ones_f64(400)).converged); });

TEST(SolveUnderAuto, ASmallSystemDoesNotStartOpenCL) { EXPECT_EQ(run(kSmallSolve).stats.jit_traces, 0U); }

const Scenario kLargeSolve("a large solve", [] {
  const auto A = chain(150'000, 1e-7);
  const auto solve = [&] { return conjugate_gradient(A, ones_f64(150'000), {.max_iterations = 60}).x; };
  const std::vector<double> x = solve().to_vector();
  EXPECT_GT(stats().jit_traces, 0U);
  EXPECT_LT(stats().jit_traces + stats().interpreted_traces, 30U);
  const UseEngine reference(Engine::Interpreter);
  EXPECT_TRUE(solve().to_vector() == x);
});

TEST(SolveUnderAuto, ALargeSystemMovesToAWhileLoopOnTheWay) { EXPECT_TRUE(run(kLargeSolve).succeeded); }

TEST_F(SolveCounts, BothEnginesGiveTheSameBits) {
  const auto A = chain(300, 0.01);
  expect_same_bits([&] { return conjugate_gradient(A, ones_f64(300)).x; });
}

}  // namespace
}  // namespace steep::test
