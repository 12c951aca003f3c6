// Pullbacks of users' own, both those that can be traced and those that hold an inline kernel.
#include "tests/lib/language/gradient/agreement.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

class OwnPullback : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(OwnPullback);
class OwnPullbackOnJit : public OnJit {};

A shifted_by_kernel(const A& u, int by) {
  A out = A::zeros(u.size());
  CL(R"(__kernel void shifted(__global double* out, __global const double* u, int by) {
    const int i = get_global_id(0), n = get_global_size(0);
    out[i] = u[(i + by + n) % n];
  })",
     out, u, by);
  return out;
}

A shifted_by_arrays(const A& u, int by) {
  return gather(u, (index_i32(0, u.size()) + by + static_cast<int>(u.size())) % static_cast<int>(u.size()));
}

A shifted_with_array_pullback(const A& u, int by) {
  return with_gradient(shifted_by_kernel,
                       [](const A& w, const A&, const A&, int k) { return shifted_by_arrays(w, -k); })(u, by);
}

/// Its pullback is itself, so it has derivatives of any order.
A shifted_with_kernel_pullback(const A& u, int by) {
  return with_gradient(shifted_by_kernel, [](const A& w, const A&, const A&, int k) {
    return shifted_with_kernel_pullback(w, -k);
  })(u, by);
}

/// It has state that goes through the stencil, and state that goes around it.
template <class Shift>
A wave_misfit(const A& speed, Shift shifted, int steps) {
  A u = sin(speed), before = u, memory = 0, misfit = 0;
  for (int step = 0; step < steps; ++step) {
    memory = 0.5 * memory + shifted(u, 1) - u;
    before = std::exchange(u, 1.5 * u - 0.6 * before + 0.01 * speed * memory);
    misfit += sum(u * u);
  }
  return misfit;
}

void expect_close(const A& a, const A& b) { EXPECT_LT(norm(a - b).read_scalar(), 1e-12 * norm(b).read_scalar()); }

TEST_P(OwnPullback, ReplacesTheDerivativeAndNotTheValue) {
  const auto rounded =
      with_gradient([](const A& x) { return round(x); }, [](const A& w, const A&, const A&) { return w; });
  const auto clipped =
      with_gradient([](const A& x) { return x; }, [](const A& w, const A&, const A&) { return clamp(w, -1, 1); });
  const A x = make({0.25, 2.75});
  const auto [value, by] = gradient([&](const A& at) { return sum(rounded(at) * rounded(at)); }, x);
  expect_all(is(rounded(x), {0, 3}), is(value, {9}), is(by[0], {0, 6}), is(jvp(rounded, x, x).by[0], {0.25, 2.75}),
             is(gradient([&](const A& at) { return sum(clipped(at) * x); }, x).by[0], {0.25, 1}));
}

TEST(OwnPullbacks, ServeEveryModeAndOrder) {
  const A scale = make({2.0});
  const auto own_exp = with_gradient([&](const A& x) { return exp(scale * x); },
                                     [&](const A& w, const A& y, const A&) { return scale * w * y; });
  const auto weighted =
      with_gradient([](const A& a, int power, const A& b) { return sum(pown(a, power)) * b; },
                    [](const A& w, const A&, const A& a, int power, const A& b) {
                      return std::tuple(sum(w * b) * power * pown(a, power - 1), w * sum(pown(a, power)));
                    });
  const auto times =
      with_gradient([](const A& a, double k) { return k * a * a; },
                    [](const A& w, const A&, const A& a, double k) { return std::pair(2 * k * a * w, 0); });
  const auto in_loops = [&](A u) {
    for (int step = 0; step < 100; ++step) u -= times(u, 0.0001 * step);
    for_range(0, 3, [&](auto) { u -= 0.01 * own_exp(u); }, u);
    for_range(0, 3, [&](auto) { u -= times(shift(u, X, 1, Edge::Wrap), 0.1); }, u);
    return u;
  };
  STEEP_DERIVATIVES(4, own_exp(x));
  STEEP_DERIVATIVES(4, weighted(x, 3, sin(x)) + weighted(A(0.5), 2, x));
  STEEP_DERIVATIVES(4, in_loops(x));
}

TEST(OwnPullbacks, AreFollowedInASolversOperator) {
  const A x = make({1.0, 2.0});
  const auto slopes = [&](const auto& f) {
    const auto solved = [&](const A& p) { return sum(gmres([&](const A& u) { return f(1 * p) * u; }, ones_f64(2)).x); };
    return gradient(solved, x).by[0];
  };
  const auto rounded = [](const A& p) { return round(p); };
  const auto defined = define_function<double(double)>(
      "rounded", "return round(a);", [](double a) { return std::round(a); }, [](const A&) { return 1; });
  for (const A& by :
       {slopes(with_gradient(rounded, [](const A& w, const A&, const A&) { return w; })), slopes(defined)})
    EXPECT_LT(norm(by - make({-1.0, -0.25})).read_scalar(), 1e-7);
  const auto with_kernel =
      with_gradient(rounded, [](const A& w, const A&, const A&) { return shifted_by_kernel(w, 0); });
  expect_error<ArgumentError>([&] { return slopes(with_kernel); }, "serves only gradient and vjp");
}

TEST_P(OwnPullback, TakesComplexArrays) {
  using Z = ComplexArray<double>;
  const auto square = [](const Z& z) { return z * z; };
  const auto own = with_gradient(square, [](const Z& w, const Z&, const Z& z) { return 2 * w * conj(z); });
  const auto slopes = [](const auto& f) {
    return gradient([&](const A& x) { return sum(abs(f(polar(x, 2 * x)) + 1)); }, scattered_numbers(3)).by[0];
  };
  expect_close(slopes(own), slopes(square));
}

TEST_F(OwnPullbackOnJit, RollsWithItsHostLoop) {
  const auto f =
      with_gradient([](const A& x) { return sin(x); }, [](const A& w, const A&, const A& x) { return w * cos(x); });
  const auto launches_of = [](const auto& step_of) {
    const auto walk = [&](A u) {
      for (int step = 0; step < 300; ++step) u += 0.01 * step_of(u);
      return sum(u);
    };
    reset_stats();
    eval(gradient(walk, scattered_numbers(100)).by[0]);
    return stats().launches;
  };
  EXPECT_EQ(launches_of(f), launches_of([](const A& x) { return sin(x); }));
}

TEST_P(OwnPullback, PassesThroughAnInlineKernel) {
  const A speed = scattered_numbers(7);
  const auto slopes = [&](auto shifted, const A& at) {
    return gradient([&](const A& x) { return wave_misfit(x, shifted, 6); }, at).by[0];
  };
  expect_close(slopes(shifted_with_array_pullback, speed), slopes(shifted_by_arrays, speed));
  expect_close(slopes(shifted_with_kernel_pullback, speed), slopes(shifted_by_arrays, speed));
  const auto curvature = [&](auto shifted) {
    return vjp([&](const A& x) { return slopes(shifted, x); }, speed, speed).by[0];
  };
  expect_close(curvature(shifted_with_kernel_pullback), curvature(shifted_by_arrays));
}

TEST_P(OwnPullback, WithAKernelTakesAnyWeightsAndParameters) {
  const A x = make({1.0, 2.0, 3.0});
  const auto f = [](const A& a, const A&, const A&) { return shifted_with_kernel_pullback(a, 1); };
  const auto [value, by] = vjp(f, make<double>({3, 2}, {1, 2, 3, 10, 20, 30}), x, x, A());
  expect_all(is(value, {2, 3, 1}), is(by[0], {33, 11, 22}), is(by[1], {0, 0, 0}), is(by[2], {}),
             is(vjp(f, 2, x, x, x).by[0], {2, 2, 2}));
}

TEST_F(OwnPullbackOnJit, WithAKernelTakesLaunchesInProportionToItsCalls) {
  const auto launches_of = [](int steps) {
    reset_stats();
    eval(gradient([&](const A& x) { return wave_misfit(x, shifted_with_kernel_pullback, steps); }, scattered_numbers(7))
             .by[0]);
    return stats().launches;
  };
  EXPECT_LE(launches_of(40), 5 * launches_of(10));
}

TEST_P(OwnPullback, MayReadAndAssign) {
  A seen;
  const auto f = with_gradient([](const A& x) { return x; }, [&](const A& w, const A&, const A&) { return seen = w; });
  const auto g = with_gradient([](const A& x) { return x; },
                               [](const A& w, const A&, const A&) { return w / max(w).read_scalar(); });
  const A x = make({1.0, 4.0});
  const A by = gradient([&](const A& at) { return sum(g(f(at)) * x); }, x).by[0];
  expect_all(is(by, {0.25, 1}), is(seen, {0.25, 1}));
}

TEST_P(OwnPullback, ReportsItsBadIndices) {
  const auto f = with_gradient([](const A& x, const Arrayi32&) { return x; },
                               [](const A& w, const A&, const A&, const Arrayi32& at) { return gather(w, at); });
  const auto slopes = [&](int last) {
    return vjp([&](const A& x) { return f(x, make({1, last})); }, make({3.0, 4.0}), ones_f64(2)).by[0];
  };
  expect_all(is(slopes(0), {4, 3}));
  EXPECT_THROW(slopes(2).to_vector(), IndexError);
}

TEST(OwnPullbackErrors, NameWhatThePullbackGave) {
  const A x = make({1.0, 2.0, 3.0});
  const auto with = [&](auto pullback) { return vjp(with_gradient([](const A& a) { return 2 * a; }, pullback), x, x); };
  const std::string message = "the pullback gives the shape 1 for operand 1, which has 3";
  expect_error<ShapeError>([&] { with([](const A& w, const A&, const A&) { return sum(w); }); }, message);
  expect_error<ShapeError>([&] { with([](const A& w, const A&, const A&) { return sum(shifted_by_kernel(w, 1)); }); },
                           message);
  expect_error<ArgumentError>([&] { with([](const A& w, const A&, const A&) { return std::vector{w, w}; }); },
                              "which makes 1, but it gives 2");
}

TEST(OwnPullbackErrors, NameWhatCannotBeDifferentiated) {
  const A x = make({1.0, 2.0, 3.0});
  expect_error<ArgumentError>([&] { jvp([](const A& a) { return shifted_with_kernel_pullback(a, 1); }, x, x); },
                              "serves only gradient and vjp");
  for (const bool has_kernel : {false, true}) {
    const auto captures = [&](const A& at) {
      return with_gradient(
          [&](const A& a) { return a * at; },
          [&](const A& w, const A&, const A&) { return has_kernel ? shifted_by_kernel(w, 0) : w; })(at);
    };
    expect_error<ArgumentError>([&] { vjp(captures, x, x); }, "is not among its operands");
  }
  const auto only_captures = [&](const A& at) {
    return with_gradient([&](const A& a) { return a * at; }, [](const A& w, const A&, const A&) { return w; })(x);
  };
  expect_error<ArgumentError>([&] { vjp(only_captures, x, x); }, "is not among its operands");
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
