// The solver's while_loop gives the bits of its host loop, which an on_iteration selects.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "tests/lib/solve/systems.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

class BothLoops : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(BothLoops);

class BothLoopsOnTheHost : public testing::Test {
  UseEngine engine_{Engine::Interpreter};
};

/// A NaN's sign and payload are not promised.
template <class T>
std::uint64_t bits_or_nan(T number) {
  return detail::to_bits(std::isnan(number) ? std::numeric_limits<T>::quiet_NaN() : number);
}

/// The interpreter runs the host's loop, and the current engine the while_loop. Gives the status.
template <class Matrix, class T>
SolveStatus expect_loops_agree(const Matrix& A, const Array<T>& b, SolveOptions<T> options = {}) {
  const Solution<T> found = conjugate_gradient(A, b, options);
  const std::vector<T> x = found.x.to_vector();

  const UseEngine interpreter(Engine::Interpreter);
  options.on_iteration = [](std::size_t, double) {};
  const Solution<T> expected = conjugate_gradient(A, b, options);
  const std::vector<T> expected_x = expected.x.to_vector();
  EXPECT_EQ(found.status, expected.status);
  EXPECT_EQ(found.converged, expected.converged);
  EXPECT_EQ(found.iterations, expected.iterations);
  EXPECT_EQ(bits_or_nan(found.residual), bits_or_nan(expected.residual));
  for (std::size_t k = 0; k < expected_x.size(); ++k) EXPECT_EQ(bits_or_nan(x.at(k)), bits_or_nan(expected_x[k])) << k;
  return found.status;
}

template <class T>
Array<T> uneven_load(std::size_t n) {
  return 1 + Array<T>::index(0, n) / 7;
}

TEST_P(BothLoops, ConvergeOrReachTheLimitAlike) {
  const auto A = chain(60, 0.01);
  const Arrayf64 b = uneven_load<double>(60);
  EXPECT_EQ(expect_loops_agree(A, b), SolveStatus::Converged);
  EXPECT_EQ(expect_loops_agree(A, b, {.max_iterations = 1}), SolveStatus::IterationLimit);
  EXPECT_EQ(expect_loops_agree(A, b, {.max_iterations = 7}), SolveStatus::IterationLimit);
}

TEST_P(BothLoops, RestartAndStagnateAlike) {
  EXPECT_EQ(expect_loops_agree(chain<float>(60, 1e-4F), uneven_load<float>(60), {.tolerance = 1e-7, .jacobi = false}),
            SolveStatus::Stagnated);
}

TEST_P(BothLoops, BreakDownAlike) {
  const Arrayf64 b = make({1.0, 0.0});
  EXPECT_EQ(expect_loops_agree(make<double>({2, 2}, {1, 2, 2, 1}), b), SolveStatus::Indefinite);
  EXPECT_EQ(expect_loops_agree(make<double>({2, 2}, {1, 1e200, 1e200, 1}), b), SolveStatus::NotFinite);
}

TEST_F(BothLoopsOnTheHost, AgreeAtEveryLimitThroughTheRestarts) {
  const auto A = chain<float>(12, 1e-3F);
  const Arrayf32 b = uneven_load<float>(12);
  for (std::size_t limit = 1; limit < 60; ++limit) {
    SCOPED_TRACE(limit);
    expect_loops_agree(A, b, {.tolerance = 1e-7, .max_iterations = limit});
    expect_loops_agree(A, b, {.tolerance = 1e-300, .max_iterations = limit, .jacobi = false, .first_guess = b});
  }
}

template <class T>
void expect_agreement_at_each_running_residual() {
  const auto A = chain<T>(20, T{1} / 3);
  const Array<T> b = uneven_load<T>(20);
  std::vector<double> residuals;
  (void)conjugate_gradient(A, b, {.on_iteration = [&](std::size_t, double running) { residuals.push_back(running); }});
  ASSERT_GT(residuals.size(), 4U);
  for (const double residual : residuals) {
    for (const double tolerance : {std::nextafter(residual, 0), residual, std::nextafter(residual, 1)})
      expect_loops_agree(A, b, {.tolerance = tolerance});
  }
}

TEST_F(BothLoopsOnTheHost, AgreeWhenTheToleranceIsWithinABitOfAResidual) {
  expect_agreement_at_each_running_residual<float>();
  expect_agreement_at_each_running_residual<double>();
}

TEST_F(BothLoopsOnTheHost, AgreeWhenTheFirstStepIsUnsafe) {
  const Arrayf32 distance = abs(index_f32(0, 9, 9) - index_f32(1, 9, 9));
  const Arrayf32 A = cond(distance == 0, 2 + index_f32(0, 9, 9) / 8, cond(distance == 1, -1.0F, 0.0F));
  for (const float of_matrix : {1e-30F, 1e-14F, 1.0F, 1e14F, 1e30F}) {
    for (const float of_load : {1e-30F, 1e-4F, 1.0F, 1e20F}) {
      for (const bool jacobi : {false, true})
        expect_loops_agree(of_matrix * A, of_load * uneven_load<float>(9), {.jacobi = jacobi});
    }
    EXPECT_EQ(expect_loops_agree(-of_matrix * A, uneven_load<float>(9), {.jacobi = false}), SolveStatus::Indefinite);
  }
}

TEST_F(BothLoopsOnTheHost, AgreeOnNumbersThatAreNotFiniteAndOnOneUnknown) {
  for (const double bad : {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
    EXPECT_EQ(expect_loops_agree(make<double>({2, 2}, {2, bad, bad, 3}), ones_f64(2)), SolveStatus::NotFinite);
    EXPECT_EQ(expect_loops_agree(make<double>({2, 2}, {bad, 1, 1, 3}), ones_f64(2)), SolveStatus::NotFinite);
    EXPECT_EQ(expect_loops_agree(chain(2), make({1.0, bad})), SolveStatus::NotFinite);
  }
  EXPECT_EQ(expect_loops_agree(Arrayf64(3), Arrayf64(2)), SolveStatus::Converged);
}

}  // namespace
}  // namespace steep::test
