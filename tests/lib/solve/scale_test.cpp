// Conjugate gradient on systems whose numbers are far from 1.
#include <fmt/format.h>

#include "tests/lib/solve/systems.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

class ScaledSystems : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(ScaledSystems);

constexpr std::size_t kSize = 40;

template <class T>
SparseMatrix<T> scaled_chain(T scale) {
  auto entries = chain<T>(kSize, T{1} / 8).to_triplets();
  for (auto& entry : entries) entry.value *= scale;
  return SparseMatrix<T>::from_triplets(kSize, kSize, entries);
}

template <class T>
Array<T> load(T scale) {
  return scale * (1 + Array<T>::index(0, kSize) / 64);
}

TEST_P(ScaledSystems, ATinyMatrixWithAnOrdinaryLoadConverges) {
  const SparseMatrix<float> matrix = scaled_chain(1e-30F);
  const Arrayf32 b = load(1e-4F);
  std::vector<std::size_t> heard;
  const Solution<float> solution = conjugate_gradient(
      matrix, b, {.jacobi = false, .on_iteration = [&](std::size_t iteration, double) { heard.push_back(iteration); }});
  EXPECT_EQ(solution.status, SolveStatus::Converged);
  EXPECT_LT(residual_on_host(matrix, solution.x, b), 2e-5);
  ASSERT_EQ(heard.size(), solution.iterations);
  EXPECT_EQ(heard.back(), solution.iterations);
}

/// Powers of two round nothing, so each such system must take the unscaled one's steps.
template <class T>
void expect_the_same_steps(std::initializer_list<std::pair<int, int>> exponents) {
  for (const bool jacobi : {false, true}) {
    const Solution<T> plain = conjugate_gradient(scaled_chain(T{1}), load(T{1}), {.jacobi = jacobi});
    for (const auto& [of_matrix, of_load] : exponents) {
      SCOPED_TRACE(fmt::format("A times 2^{}, b times 2^{}, Jacobi: {}", of_matrix, of_load, jacobi));
      const Solution<T> solution = conjugate_gradient(scaled_chain(std::ldexp(T{1}, of_matrix)),
                                                      load(std::ldexp(T{1}, of_load)), {.jacobi = jacobi});
      EXPECT_TRUE(solution.converged);
      EXPECT_EQ(solution.iterations, plain.iterations);
      std::vector<T> expected = plain.x.to_vector();
      for (T& element : expected) element = std::ldexp(element, of_load - of_matrix);
      EXPECT_EQ(solution.x.to_vector(), expected);
    }
  }
}

TEST(ScaledSystemsOnTheHost, TakeTheStepsOfTheUnscaledOne) {
  const UseEngine interpreter(Engine::Interpreter);
  expect_the_same_steps<float>({{-100, -13},
                                {-124, -124},
                                {-124, -10},
                                {100, 13},
                                {120, 126},
                                {120, 5},
                                {-60, 55},
                                {40, -70},
                                {-45, -15},
                                {-135, -100}});
  expect_the_same_steps<double>({{-1000, -100}, {1000, 100}, {1019, 1022}, {-1020, -1020}});
}

TEST(ScaledSystemsOnTheHost, TakeAPreconditionerOfAnyScaleAndAFirstGuess) {
  const UseEngine interpreter(Engine::Interpreter);
  const SparseMatrix<float> matrix = scaled_chain(1e-25F);
  const Arrayf32 b = load(1.0F);
  for (const float factor : {1e-30F, 1e37F}) {
    const Solution<float> solution = conjugate_gradient(
        matrix, b, {.preconditioner = [&](const Arrayf32& r) { return factor * r; }, .first_guess = 1e25F * b});
    EXPECT_EQ(solution.status, SolveStatus::Converged) << factor;
    EXPECT_LT(residual_on_host(matrix, solution.x, b), 2e-5) << factor;
  }
}

TEST(ScaledSystemsOnTheHost, ThatAreIndefiniteOrOverflowStillSaySo) {
  const UseEngine interpreter(Engine::Interpreter);
  EXPECT_EQ(conjugate_gradient(scaled_chain(-1e-30F), load(1e-4F), {.jacobi = false}).status, SolveStatus::Indefinite);
  EXPECT_EQ(conjugate_gradient(scaled_chain(1e-30F), load(1e20F)).status, SolveStatus::NotFinite);
}

}  // namespace
}  // namespace steep::test
