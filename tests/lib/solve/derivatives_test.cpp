// Derivatives of a solve, which are further solves.
#include <cmath>

#include "tests/lib/language/gradient/agreement.hpp"
#include "tests/lib/solve/systems.hpp"

namespace steep::test {
namespace {

/// The sum of the solution of the 20-point rod (2, -1) under a load of 1, which is n (n + 1) (n + 2) / 12.
constexpr double kSumOfRod = 770;

template <class T>
Array<T> rod(const Array<T>& u) {
  return 2 * u - shift(u, X, 1, Edge::Zero) - shift(u, X, -1, Edge::Zero);
}

A identity(std::size_t n) { return cast<double>(index_i64(0, n) == transpose(index_i64(0, n))); }

A twice_by_kernel(const A& u) {
  A copy = u;
  CL("__kernel void twice(__global double* a) { a[get_global_id(0)] *= 2; }") << copy;
  return copy;
}

A twice_on_host(const A& u) {
  std::vector<double> elements = u.to_vector();
  for (double& element : elements) element *= 2;
  return make(elements);
}

/// The derivative of a function of one number, in forward and in reverse mode.
template <class T, class F>
std::vector<double> slopes(F f, T at) {
  return {derivatives(f, Array<T>(at)).by[0].read_scalar(), gradient(f, Array<T>(at)).by[0].read_scalar()};
}

auto are_near(double expected, double relative = 1e-8) {
  return testing::Each(testing::DoubleNear(expected, relative * std::abs(expected)));
}

std::vector<double> slopes_by_load(const SolveOptions<double>& options, double load = 1) {
  return slopes([&](const A& s) { return sum(conjugate_gradient(chain(20), s * ones_f64(20), options).x); }, load);
}

class SolveDerivatives : public testing::Test {
  UseEngine engine_{Engine::Interpreter};
};

TEST_F(SolveDerivatives, NeedNoIterationOfTheFirstSolve) {
  EXPECT_THAT(slopes_by_load({}), are_near(kSumOfRod));
  EXPECT_THAT(slopes_by_load({}, 0), are_near(kSumOfRod));
  EXPECT_THAT(slopes_by_load({.first_guess = conjugate_gradient(chain(20), ones_f64(20)).x}), are_near(kSumOfRod));
}

TEST_F(SolveDerivatives, AgreeWithDifferencesToSecondOrder) {
  const SolveOptions<double> tight{.tolerance = 1e-14};
  const A load = scattered_numbers(6, 5);
  const auto expect_both_orders = [](const ArrayFunction& f, const Shape& shape) {
    expect_first_order(f, scattered_numbers(shape));
    expect_second_order(f, scattered_numbers(shape));
  };
  expect_both_orders([&](const A& b) { return conjugate_gradient(chain(6, 0.5), b * b, tight).x; }, 6);
  expect_both_orders(
      [&](const A& m) { return conjugate_gradient(matmul(m, transpose(m)) + identity(6), load, tight).x; }, {6, 6});
  expect_both_orders(
      [&](const A& k) { return conjugate_gradient([&](const A& u) { return rod(u) + exp(k) * u; }, k, tight).x; },
      {5, 2});
}

TEST_F(SolveDerivatives, ReachTheThirdOrder) {
  // x = 1 / k, whose third derivative is -6 / k^4.
  const auto x = [](const A& k) { return sum(conjugate_gradient([&](const A& u) { return k * u; }, ones_f64(3)).x); };
  const auto first = [&](const A& k) { return gradient(x, k).by[0]; };
  EXPECT_THAT(slopes([&](const A& k) { return derivatives(first, k).by[0]; }, 2.0), are_near(3 * -6.0 / 16));
}

TEST_F(SolveDerivatives, HaveTheSameBitsOnBothEngines) {
  const auto f = [](const A& k) { return conjugate_gradient([&](const A& u) { return rod(u) + k * u; }, k).x; };
  expect_same_bits([&] { return gradient_of_sum(f, scattered_numbers(12)); });
}

TEST_F(SolveDerivatives, LeaveTheFirstSolveAsItIs) {
  std::vector<double> residuals;
  const SolveOptions<double> options{.on_iteration = [&](std::size_t, double now) { residuals.push_back(now); }};
  const A b = scattered_numbers(20);
  const Solution<double> plain = conjugate_gradient(chain(20, 0.1), b, options);
  const std::vector<double> plain_residuals = std::exchange(residuals, {});
  const auto f = [&](const A& load) {
    const Solution<double> solution = conjugate_gradient(chain(20, 0.1), load, options);
    EXPECT_EQ(solution.residual, plain.residual);
    EXPECT_EQ(solution.x.to_vector(), plain.x.to_vector());
    return solution.x;
  };
  const auto [x, by] = jvp(f, b, b);
  EXPECT_EQ(x.to_vector(), plain.x.to_vector());
  EXPECT_LT(residual_on_host(chain(20, 0.1), by[0], b), 1e-8);
  EXPECT_EQ(residuals, plain_residuals);
}

TEST_F(SolveDerivatives, IgnoreTheFirstGuessAndThePreconditioner) {
  const A exact = conjugate_gradient(chain(20), ones_f64(20)).x;
  for (const bool load_moves : {false, true}) {
    const auto f = [&](const A& s) {
      const SolveOptions<double> options{.preconditioner = [&](const A& r) { return s * r; }, .first_guess = s * exact};
      return sum(conjugate_gradient(chain(20), (load_moves ? s : A(1)) * ones_f64(20), options).x);
    };
    EXPECT_THAT(slopes(f, 1.0), are_near(load_moves ? kSumOfRod : 0));
  }
}

TEST_F(SolveDerivatives, UseThePreconditioner) {
  // One step is enough only with Jacobi's.
  const A diagonal = make({1.0, 2.0, 4.0, 8.0});
  const auto f = [&](const A& s) {
    return sum(conjugate_gradient(identity(4) * diagonal, s * ones_f64(4), {.max_iterations = 1}).x);
  };
  EXPECT_THAT(slopes(f, 1.0), are_near(1.875));
}

TEST_F(SolveDerivatives, TakeLoadsAndMatricesOfAnyScale) {
  for (const auto& [load, matrix] : {std::pair(1e-30F, 1.0F), {1e30F, 1.0F}, {1e30F, 1e30F}, {1e-35F, 1e-30F}}) {
    const auto f = [&, load = load, matrix = matrix](const Arrayf32& s) {
      const auto apply = [&](const Arrayf32& u) { return matrix * rod(u); };
      return sum(conjugate_gradient(apply, s * load * ones_f32(20)).x);
    };
    EXPECT_THAT(slopes(f, 1.0F), are_near(kSumOfRod * load / matrix, 1e-4)) << load << ' ' << matrix;
  }
  const auto solved = [](const A& b) { return conjugate_gradient(chain(3), b).x; };
  EXPECT_THAT(jvp(solved, ones_f64(3), zeros_f64(3)).by[0].to_vector(), testing::Each(0));
  EXPECT_THAT(jvp(solved, ones_f64(3), make({1.0, HUGE_VAL, 1.0})).by[0].to_vector(), testing::Each(testing::IsNan()));
}

TEST_F(SolveDerivatives, AreNaNIfEitherSolveFails) {
  const auto are_nan = testing::Each(testing::IsNan());
  EXPECT_THAT(slopes_by_load({.max_iterations = 3}), are_nan);
  EXPECT_THAT(slopes_by_load({.max_iterations = 3}, 0), are_nan);
  const auto spoiled = [](const A& b) {
    return conjugate_gradient([](const A& u) { return make({1.0, std::nan("")}) * u; }, b).x;
  };
  EXPECT_THAT(jvp(spoiled, ones_f64(2), ones_f64(2)).by[0].to_vector(), are_nan);
  // The first solve never meets the negative eigenvalue.
  const auto indefinite = [](const A& b) {
    return conjugate_gradient([](const A& u) { return make({1.0, -1.0}) * u; }, b).x;
  };
  EXPECT_THAT(jvp(indefinite, make({1.0, 0.0}), make({0.0, 1.0})).by[0].to_vector(), are_nan);
  // A failed solve that is not chosen does no harm.
  const auto unchosen = [](const A& s) {
    return cond(s > 0, 3 * s, sum(conjugate_gradient(chain(20), s * ones_f64(20), {.max_iterations = 3}).x));
  };
  EXPECT_THAT(slopes(unchosen, 1.0), are_near(3));
}

TEST_F(SolveDerivatives, SurviveStagnation) {
  const auto f = [](const Arrayf32& s) {
    const Solution<float> solution =
        conjugate_gradient(rod<float>, s * sqrt(index_f32(0, 20)), {.tolerance = 1e-12, .max_iterations = 1000});
    EXPECT_EQ(solution.status, SolveStatus::Stagnated);
    return sum(solution.x * solution.x);
  };
  EXPECT_THAT(slopes(f, 1.0F), are_near(2 * f(1).read_scalar(), 1e-4));
}

TEST_F(SolveDerivatives, TakeOperatorsThatEvaluateLoopIndexOrSolve) {
  const A order = index_f64(0, 20);
  const std::vector<ArrayFunction> rods{
      [](const A& u) {
        const A product = rod(u);
        eval(product);
        return product;
      },
      [](const A& u) {
        A product = zeros_f64(20);
        for_range(0, 4, [&](auto) { product += rod(u) / 4; }, product);
        return product;
      },
      [](const A& u) {
        A product = 2 * u;
        parallel_for(19, [&](auto i) { product[i] -= u[i + 1]; });
        parallel_for(19, [&](auto i) { product[i + 1] -= u[i]; });
        return product;
      },
      [&](const A& u) { return rod(gather(u, cast<int>(order))); },
      [](const A& u) { return conjugate_gradient([](const A& v) { return v / 4; }, rod(u)).x / 4; },
      [](const A& u) { return gradient([](const A& v) { return dot_product(v, rod(v)) / 2; }, u).by[0]; }};
  for (const ArrayFunction& each : rods) {
    const auto f = [&](const A& k) {
      return sum(conjugate_gradient([&](const A& u) { return each(k * u); }, ones_f64(20)).x);
    };
    EXPECT_THAT(slopes(f, 2.0), are_near(-kSumOfRod / 4)) << &each - rods.data();
  }
}

TEST_F(SolveDerivatives, FollowWhatAnOperatorKeepsFromItsFirstCall) {
  const auto f = [](const A& k) {
    std::optional<A> kept;
    const auto apply = [&](const A& u) { return (kept ? *kept : kept.emplace(k * k)) * rod(u); };
    return sum(conjugate_gradient(apply, ones_f64(20)).x);
  };
  EXPECT_THAT(slopes(f, 2.0), are_near(-kSumOfRod / 4));
}

TEST_F(SolveDerivatives, GoThroughAHostLoopOfSolves) {
  const auto f = [](const A& k) {
    A u = ones_f64(4);
    for (int step = 0; step < 30; ++step) u = conjugate_gradient([&](const A& v) { return k * v; }, u).x;
    return sum(u);
  };
  EXPECT_THAT(slopes(f, 1.1), are_near(4 * -30 * std::pow(1.1, -31)));
}

TEST_F(SolveDerivatives, RefuseAnOperatorOutsideTheLanguageOnlyOnTheirPath) {
  for (const auto& [twice, message] : {std::pair(&twice_by_kernel, "inline kernel"), {&twice_on_host, "to the host"}}) {
    const auto solved = [twice = twice](const A& b) { return sum(conjugate_gradient(twice, b * ones_f64(4)).x); };
    EXPECT_THAT(slopes([&](const A& s) { return s * solved(3); }, 1.0), are_near(6));
    expect_error<ArgumentError>([&] { return derivatives(solved, A(1)); }, message);
    EXPECT_THAT(slopes_by_load({.preconditioner = twice}), are_near(kSumOfRod));
  }
}

}  // namespace
}  // namespace steep::test
