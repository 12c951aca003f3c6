// What a caller of gradient, vjp, jvp and stop_gradient may pass, do in the function, and expect of the cost.
#include <future>
#include <stdexcept>

#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

class GradientCall : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(GradientCall);

A sum_of_cubes(const A& x) { return sum(x * x * x); }

A doubled_by_kernel(A x) {
  CL("__kernel void twice(__global double* x) { x[get_global_id(0)] *= 2; }") << x;
  return x;
}

/// A host loop that needs its state of each pass on the way back. It may evaluate and read that state.
A diffused(A u, int passes, bool evaluates = false) {
  for (int pass = 0; pass < passes; ++pass) {
    u += 0.01 * sin(shift(u, X, 1, Edge::Wrap) - u);
    if (!evaluates) continue;
    eval(u);
    EXPECT_GT(min(u).read_scalar(), 0);
  }
  return sum(u * u);
}

TEST(GradientErrors, NameAFunctionThatDoesNotGiveOneNumber) {
  const auto of_shape = [](const Shape& shape) {
    return gradient([&](const A& x) { return x * A::full(shape, 1); }, A(1));
  };
  expect_error<ShapeError>([&] { of_shape(3); }, "gradient: the function gives the shape 3");
  expect_error<ShapeError>([&] { of_shape({1, 1, 1, 2}); }, "must give one number");
  expect_error<ShapeError>([&] { of_shape(0); }, "must give one number");
}

TEST(GradientErrors, NameWeightsAndDirectionsOfAWrongShape) {
  const auto square = [](const A& x) { return x * x; };
  const A x = make({1.0, 2.0, 3.0});
  expect_error<ShapeError>([&] { vjp(square, zeros_f64(2), x); }, "vjp: the weights have the shape 2");
  expect_error<ShapeError>([&] { jvp(square, x, zeros_f64(2)); }, "jvp: the direction has the shape 2");
  expect_error<ShapeError>([&] { jvp(square, x, transpose(x)); }, "but the parameter has 3");
}

TEST(GradientErrors, NameAnInlineKernelOnThePathOnly) {
  const A x = make({3.0});
  const auto through_kernel = [](const A& at) { return doubled_by_kernel(at * at); };
  expect_error<ArgumentError>([&] { gradient(through_kernel, x); }, "goes to an inline kernel");
  expect_error<ArgumentError>([&] { jvp(through_kernel, x, x); }, "goes to an inline kernel");
  expect_all(is(gradient([&](const A& at) { return at * through_kernel(x); }, x).by[0], {18}),
             is(gradient([&](const A& at) { return at * through_kernel(stop_gradient(at)); }, x).by[0], {18}),
             is(gradient([&](const A& at) { return at * through_kernel(A(at > 0)); }, x).by[0], {2}));
}

TEST_P(GradientCall, PassesOnAnExceptionAndLeavesNothingBehind) {
  const A x = make({1.0, 2.0});
  A escaped;
  const auto failing = [&](const A& at) -> A {
    escaped = at * 5;
    for_range(0, 3, [](auto) { throw std::domain_error("no price"); }, escaped);
    return escaped;
  };
  expect_error<std::domain_error>([&] { gradient(failing, x); }, "no price");
  const auto recovers = [&](const A& at) {
    EXPECT_THROW(gradient(failing, at), std::domain_error);
    return sum_of_cubes(at);
  };
  const A constant = escaped;
  expect_all(is(gradient(recovers, x).by[0], {3, 12}),
             is(gradient([&](const A& at) { return sum(at * constant); }, x).by[0], {5, 10}));
}

TEST_P(GradientCall, ThrowsForABadIndexAtEachRead) {
  const A x = make({1.0, 2.0, 3.0});
  const Arrayi32 bad = make({0, 3});
  const auto in_loop = [&](const A& at) {
    A total = 1;
    for_range(0, 4, [&](auto k) { total *= sum(at[bad * k / 3]); }, total);
    return total;
  };
  const auto evaluated = [&](const A& at) {
    const A picked = at[bad];
    eval(picked);
    return sum(picked * picked);
  };
  const A wrong = x[bad];
  const std::vector<ArrayFunction> functions{[&](const A& at) { return sum(at[bad]); },
                                             [&](const A& at) { return sum(scatter_add(at, bad, 1)); },
                                             [&](const A& at) { return sum(at) + sum(x[bad]); },
                                             [&](const A&) { return sum(wrong); },
                                             in_loop,
                                             evaluated};
  for (const ArrayFunction& f : functions) {
    SCOPED_TRACE(&f - functions.data());
    EXPECT_THROW((void)gradient(f, x).value.to_vector(), IndexError);
    EXPECT_THROW((void)gradient(f, x).by[0].to_vector(), IndexError);
    EXPECT_THROW((void)jvp(f, x, x).by[0].to_vector(), IndexError);
  }
  EXPECT_THROW((void)gradient(sum_of_cubes, wrong).by[0].to_vector(), IndexError);
  EXPECT_THROW((void)vjp([](const A& at) { return at; }, wrong, zeros_f64(2)).by[0].to_vector(), IndexError);
}

TEST_P(GradientCall, TakesWhatIsReadAsAConstantAndFollowsWhatIsEvaluated) {
  const auto f = [](const A& x) {
    const A square = x * x;
    eval(square);
    return sum(square) * max(square).read_scalar();
  };
  expect_all(is(gradient(f, make({1.0, 2.0})).by[0], {8, 16}));
}

TEST_P(GradientCall, TakesEmptyArrays) {
  const A none = zeros_f64(0), x = make({1.0, 2.0});
  const auto both = gradient([](const A& a, const A& b) { return sum(a) + sum_of_cubes(concat({a, b}, X)); }, none, x);
  const auto nothing = [](const A& at) { return at.slice(X, 1, 1); };
  const auto alone = gradient([](const A& a) { return sum(a) + 7; }, none);
  expect_all(is(both.value, {9}), is(both.by[0], {}), is(both.by[1], {3, 12}), is(alone.value, {7}),
             is(alone.by[0], {}), is(vjp(nothing, none, x).by[0], {0, 0}), is(jvp(nothing, x, x).by[0], {}),
             is(jvp(sum_of_cubes, none, none).by[0], {0}),
             is(gradient([&](const A& at) { return sum(nothing(at)) + at[0]; }, x).by[0], {1, 0}));
}

TEST_P(GradientCall, GivesZerosForAParameterThatDoesNotCount) {
  const A grid = A::full({2, 2}, 1.5);
  const auto all =
      gradient([](const A&, const A& b, const A& c) { return b * b + sum_of_all(A(c > 0)); }, grid, A(3), grid);
  const auto constant = gradient([](const A&) { return A(4); }, grid);
  expect_all(is(all.by[0], {2, 2}, {0, 0, 0, 0}), is(all.by[1], {6}), is(all.by[2], {2, 2}, {0, 0, 0, 0}),
             is(constant.value, {4}), is(constant.by[0], {2, 2}, {0, 0, 0, 0}));
}

TEST_P(GradientCall, TakesAFunctionThatGivesItsParameterOrAnOuterArray) {
  const A x = make({1.0, 2.0}), w = make({5.0, 7.0});
  const auto same = vjp([](const A& at) { return at; }, w, x),
             outer = vjp([&](const A&) -> const A& { return x; }, w, x);
  expect_all(is(same.value, {1, 2}), is(same.by[0], {5, 7}), is(outer.value, {1, 2}), is(outer.by[0], {0, 0}));
}

TEST_P(GradientCall, BroadcastsTheWeights) {
  const A x = make({1.0, 2.0});
  const auto square = [](const A& at) { return at * at; };
  expect_all(is(vjp(square, 3, x).by[0], {6, 12}), is(vjp(square, transpose(make({3.0, 7.0})), x).by[0], {20, 40}),
             is(vjp(sum_of_cubes, x, x).by[0], {9, 36}));
}

TEST_P(GradientCall, TakesHostNumbersAfterTheFirstParameter) {
  const auto all = gradient([](auto x, auto a, auto b) { return sum(a * x * x) + b * b; }, make({1.0, 2.0}), 0.5, 3);
  expect_all(is(all.value, {11.5}), is(all.by[0], {1, 2}), is(all.by[1], {5}), is(all.by[2], {6}));
}

TEST_P(GradientCall, KeepsTheUsesOfOneArrayApart) {
  const A x = make({2.0, 3.0});
  const auto all = gradient([&](const A& a, const A& b) { return sum(a * b * b * x); }, x, x);
  expect_all(is(all.by[0], {8, 27}), is(all.by[1], {16, 54}));
}

TEST_P(GradientCall, LetsTheFunctionWriteToItsParameter) {
  A x = make({1.0, 2.0, 3.0}) + 0;
  eval(x);
  const auto f = [](A at) {
    at[0] = at[1] * at[2];
    eval(at);
    return sum(at * at);
  };
  expect_all(is(gradient(f, x).by[0], {0, 40, 30}), is(x, {1, 2, 3}));
}

TEST_P(GradientCall, StopsAtStopGradient) {
  const A x = make({2.0, 3.0});
  const auto f = [](const A& at) { return sum(at * at * stop_gradient(at)); };
  const auto slopes = [&](const A& at) { return gradient(f, at).by[0]; };
  const auto in_loop = [](const A& at) {
    A u = at;
    for_range(0, 2, [&](auto) { u *= stop_gradient(u); }, u);
    return sum(u);
  };
  expect_all(is(f(x), {35}), is(stop_gradient(x), {2, 3}), is(stop_gradient(make({4, 5})), {4, 5}),
             is(slopes(x), {8, 18}), is(jvp(f, x, x).by[0], {70}), is(derivatives(f, A(2)).by[0], {8}),
             is(jvp(slopes, x, x).by[0], {8, 18}), is(vjp(slopes, 1, x).by[0], {4, 6}),
             is(gradient(in_loop, x).by[0], {8, 27}));
}

TEST_P(GradientCall, WorksInF32) {
  const auto f = [](const Arrayf32& x, const Arrayf32& a) {
    return sum(a * x * x) + cast<float>(sum(cast<double>(x)));
  };
  const Derivatives<float> all = gradient(f, make({1.0F, 2.0F}), 0.25);
  expect_all(is(all.value, {4.25F}), is(all.by[0], {1.5F, 2}), is(all.by[1], {5}));
}

TEST_P(GradientCall, IgnoresANanOnTheUnchosenSide) {
  const A x = make({-4.0, 0.0, 4.0});
  const auto slopes = [&](const ArrayFunction& side) {
    return gradient([&](const A& at) { return sum(cond(at > 0, side(at), 2 * at)); }, x).by[0];
  };
  expect_all(is(slopes([](const A& at) { return sqrt(at); }), {2, 2, 0.25}),
             is(slopes([](const A& at) { return at * sqrt(at); }), {2, 2, 3}),
             is(slopes([](const A& at) { return 8 / sqrt(at); }), {2, 2, -0.5}),
             is(slopes([](const A& at) { return fma(sqrt(at), at, at); }), {2, 2, 4}),
             is_near(slopes([](const A& at) { return exp(log(at)); }), {2, 2, 1}, 4),
             is_near(slopes([](const A& at) { return pow(at, 1.5) / at; }), {2, 2, 0.25}, 8));
}

TEST_P(GradientCall, RunsInSeveralThreads) {
  const A x = scattered_numbers(50);
  const auto slopes = [&, engine = GetParam()](int factor) {
    const UseEngine scope(engine);
    return gradient([&](const A& at) { return factor * diffused(at, 5, true); }, x).by[0].to_vector();
  };
  std::vector<std::future<std::vector<double>>> results;
  for (int factor = 1; factor <= 4; ++factor) results.push_back(std::async(std::launch::async, slopes, factor));
  for (int factor = 1; auto& result : results) EXPECT_EQ(result.get(), slopes(factor++));
}

TEST_P(GradientCall, TakesWhatAnotherThreadRecordsAsAConstant) {
  const auto f = [](const A& at) { return sum(at * std::async(std::launch::async, [&] { return at * at; }).get()); };
  expect_all(is(gradient(f, make({2.0, 3.0})).by[0], {4, 9}));
}

TEST_P(GradientCall, GivesAHessianRowByRow) {
  const auto rosenbrock = [](const A& x) {
    return 100 * (x[1] - x[0] * x[0]) * (x[1] - x[0] * x[0]) + (1 - x[0]) * (1 - x[0]);
  };
  const A at = make({2.0, 3.0});
  const auto row = [&](int k) {
    return gradient([&](const A& x) { return A(gradient(rosenbrock, x).by[0][k]); }, at).by[0];
  };
  expect_all(is(concat({row(0), row(1)}, Y), {2, 2}, {3602, -800, -800, 200}));
}

TEST_P(GradientCall, NestsWithDerivativesInBothOrders) {
  const A x = make({1.0, 2.0});
  const auto f = [](const A& at, const A& s) { return sum_of_cubes(at) * s * s; };
  const auto by_x = [&](const A& s) { return gradient([&](const A& at) { return f(at, s); }, x).by[0]; };
  const auto by_s = [&](const A& at) { return derivatives([&](const A& s) { return f(at, s); }, A(5)).by[0]; };
  expect_all(is(derivatives(by_x, A(5)).by[0], {30, 120}), is(gradient(by_s, x).by[0], {30, 120}));
}

TEST_P(GradientCall, KeepsAnInnerParameterApartFromAnOuterOne) {
  const auto f = [](const A& x) { return x * gradient([&](const A& y) { return x * y * y + x; }, x).by[0]; };
  expect_all(is(gradient(f, A(3)).by[0], {54}));
}

TEST_P(GradientCall, WorksInsideAWhileLoop) {
  const auto cube_root = [](const A& a) {
    A x = a;
    const auto step = [&] {
      const auto [cube, by] = vjp([](const A& at) { return at * at * at; }, 1, x);
      x -= (cube - a) / by[0];
    };
    while_loop([&] { return abs(x * x * x - a) > 1e-13 * a; }, step, x);
    return x;
  };
  const auto [roots, by] = vjp(cube_root, 1, make({8.0, 1000.0}));
  expect_all(is_near(roots, {2, 10}, 1000), is_near(by[0], {1 / 12.0L, 1 / 300.0L}, 1e5));
}

TEST_P(GradientCall, WorksInsideAParallelFor) {
  const A x = make({1.0, 2.0, 3.0});
  A out = zeros_f64(3);
  parallel_for(3, [&](auto i) { out[i] = vjp([&](const A& at) { return at * at * x[2 - i]; }, 1, A(x[i])).by[0]; });
  expect_all(is(out, {6, 8, 6}));
}

class GradientCost : public OnJit {
 protected:
  static std::uint64_t peak_of(const std::function<void()>& work) {
    shutdown();
    reset_stats();
    work();
    return stats().peak_device_bytes;
  }
};

TEST_F(GradientCost, EvalsInTheFunctionKeepNoArrays) {
  const auto peak_while_recording = [](int passes) {
    return peak_of([&] { gradient([&](const A& x) { return diffused(x, passes, true); }, scattered_numbers(4096)); });
  };
  const std::uint64_t of_few = peak_while_recording(10);
  EXPECT_GT(of_few, 0U);
  EXPECT_EQ(peak_while_recording(200), of_few);
}

TEST_F(GradientCost, ACallWithOtherNumbersBuildsNothing) {
  const auto call = [](int salt) {
    eval(gradient([&](const A& x) { return diffused(x * (1.5 + salt), 200); }, scattered_numbers(300, salt)).by[0]);
  };
  shutdown();
  call(0);
  EXPECT_GT(stats().kernels_built, 0U);
  reset_stats();
  call(1);
  EXPECT_EQ(stats().kernels_built, 0U);
  EXPECT_GT(stats().launches, 0U);
}

TEST_F(GradientCost, WhatIsBuiltDoesNotDependOnThePasses) {
  const auto call = [](int passes) {
    const auto f = [&](A x) {
      for_range(0, passes, [&](auto) { x = sin(x) + 0.1 * mean(x); }, x);
      return diffused(x, passes);
    };
    eval(gradient(f, scattered_numbers(300)).by[0]);
  };
  call(200);
  reset_stats();
  for (const int passes : {201, 555}) call(passes);
  EXPECT_EQ(stats().kernels_built, 0U);
}

TEST_F(GradientCost, TheTapeOfASweepGrowsLinearly) {
  const auto peak_for = [](int rows) {
    const auto sweep = [&](const A& a) {
      A c = a;
      for_range(1, rows, [&](auto k) { c(Range(), k) = a(Range(), k) / (2 + c(Range(), k - 1)); }, c);
      return sum(c);
    };
    return peak_of([&] { eval(gradient(sweep, scattered_numbers({64, rows})).by[0]); });
  };
  // A tape of the whole state in each pass would take 512 of these.
  constexpr std::size_t kArray = sizeof(double) * 64 * 512;
  EXPECT_LE(peak_for(512), 12 * kArray);
  EXPECT_LE(peak_for(2048), 4 * 12 * kArray);
}

}  // namespace
}  // namespace steep::test
