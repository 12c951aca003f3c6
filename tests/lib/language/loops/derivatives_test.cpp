// Each rule of differentiation against central differences.
#include "core/ir/function.hpp"
#include "demos/risk.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace steep::test {
namespace {

using A = Arrayf64;

/// Along each of two parameters, on the interpreter.
template <class F>
void expect_slopes(const std::string& name, F f, double p = 0.3, double q = 0.45) {
  const UseEngine reference(Engine::Interpreter);
  const auto [value, by] = derivatives(f, A(p), q);
  EXPECT_THAT(value.to_vector(), testing::Pointwise(testing::NanSensitiveDoubleEq(), f(A(p), A(q)).to_vector()))
      << name;
  constexpr double kStep = 1e-6;
  for (const std::size_t k : {0U, 1U}) {
    const double dp = k == 0 ? kStep : 0, dq = kStep - dp;
    const std::vector<double> slopes = by[k].to_vector();
    const std::vector<double> expected =
        ((f(A(p + dp), A(q + dq)) - f(A(p - dp), A(q - dq))) / (2 * kStep)).to_vector();
    ASSERT_EQ(slopes.size(), expected.size()) << name;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      if (!std::isnan(expected[i])) {
        EXPECT_NEAR(slopes[i], expected[i], 1e-6 * (1 + std::abs(expected[i]))) << name << ", by " << k << ", at " << i;
      }
    }
  }
}

TEST(Derivatives, EveryRealFunctionOfTheTableHasTheRightRule) {
  using namespace detail;
  std::size_t tested = 0;
  for (const Function& function : function_table()) {
    if (function.on(Type::F64).loop == nullptr || function.on(Type::F64).result != Type::F64 ||
        function.name == "nan" || &function == &fn::stop_gradient || &function == &fn::moves_as ||
        &function == &fn::with_slope)
      continue;
    // A draw's slope is that of its quantile, and not of the sampler's arithmetic. See tests/rng/distributions.
    if (function.name.starts_with("gamma_")) continue;
    const auto call = [&](const A& p, const A& q) {
      const A a = p * make({1.0, 2.3, -1.7, 4.1, -7.7}), b = q * make({1.9, -0.4, 1.3, 5.3, 2.1}) + p / 7,
              c = p * q * make({5.0, 9.0, 1.1, 12.0, -3.0});
      const Value power = make({2, -1, 3, 1, 3}).handle(), mask = (a > 0).handle();
      const auto takes = function.on(Type::F64).operands;
      const std::array reals{a, b, c, A(q - p * a)};
      return A(call_row(function, Type::F64, [&](std::size_t k) {
        return takes[k] == Type::Bool ? mask : takes[k] == Type::I32 ? power : reals[k].handle();
      }));
    };
    ASSERT_TRUE(any_of(isfinite(call(0.3, 0.45))).read_scalar()) << function.name;
    expect_slopes(std::string(function.name), call);
    ++tested;
  }
  EXPECT_GT(tested, 70U);
}

A field(const A& p, const A& q) { return sin(p * jumbled_array<double>({5, 4}) / 9) + q * q * index_f64(0, 5); }

#define STEEP_SLOPES(...)                                   \
  expect_slopes(#__VA_ARGS__, [&](const A& p, const A& q) { \
    const A m = field(p, q);                                \
    return __VA_ARGS__;                                     \
  })

TEST(Derivatives, PassThroughReductionsViewsGathersAndProducts) {
  const Arrayi32 at = make({3, 19, 3, 0});
  const auto sparse = SparseMatrix<double>::from_triplets(2, 4, {{0, 1, 2}, {1, 3, -1}, {1, 0, 5}});
  STEEP_SLOPES(sum(m) + mean(m, Axis::Y) + norm(m, Axis::X));
  STEEP_SLOPES(variance(m) + stddev(m, Axis::Y));
  STEEP_SLOPES(min(m) + max(m, Axis::X));
  STEEP_SLOPES(product(m, Axis::X) + product(p * make({1.0, 2.0, 3.0}) - 0.3) + product(spread(p - 0.3, 2)));
  STEEP_SLOPES(cumsum(m, Axis::Y) * sort(m) + sort(m, Axis::Y) + quantile(m, 0.3));
  STEEP_SLOPES(transpose(reverse(m)).slice(Axis::Y, 0, 5, 2) + reshape(m, {4, 5}).slice(Axis::Y, 1, 2));
  STEEP_SLOPES(shift(m, Axis::X, 1) * shift(m, Axis::Y, -1, Edge::Zero) + with_slice(m, Axis::X, 2, q));
  STEEP_SLOPES(concat({m[at], gather(m, at + 9, Edge::Zero), gather2_floor(m, 4.5 * p + at, 2)}, Axis::X));
  STEEP_SLOPES(scatter(m, at, p * at) * scatter_add(m, at, q) + scatter_add(zeros_f64(5, 4), at, p));
  STEEP_SLOPES(matmul(m, transpose(m)) + matmul(m, m.slice(Axis::Y, 0, 1)) + dot_product(m, m));
  STEEP_SLOPES(matmul(sparse, m) + outer(q * ones_f64(2), m.slice(Axis::Y, 1, 2)));
  STEEP_SLOPES(cast<double>(cast<int>(m * 3)) + histogram(m, 5, -1, 2) + argmax(m) + m);
}

TEST(Derivatives, PassThroughEveryKindOfLoop) {
  expect_slopes("for_range and while_loop", [](const A& p, const A& q) {
    A x = field(p, 1), y = 1;
    for_range(
        0, 3, [&](auto k) { while_loop([&] { return y < k + 2; }, [&] { y += q * exp(x); }, y), x *= cos(y); }, x, y);
    return x + y;
  });
  expect_slopes("parallel_for", [](const A& p, const A& q) {
    const A m = field(p, q);
    A rows = A::full(4, 1), spaced = zeros_f64(9);
    parallel_for(4, [&](auto y) {
      for_range(0, 5, [&](auto x) { rows[y] += m(x, y) * rows[y]; }, rows);
      spaced[2 * y + 1] = rows[y] * p;
    });
    return concat({rows, spaced}, Axis::X);
  });
  expect_slopes("a read in between", [](const A& p, const A& q) {
    A x = field(p, q);
    for (int step = 0; step < 3; ++step) eval(x = x / norm(x) + q);
    return x;
  });
}

TEST(Derivatives, NestForHigherOrders) {
  const auto cube = [](const A& x) {
    A power = 1;
    for_range(0, 3, [&](auto) { power *= x; }, power);
    return power + exp(x);
  };
  const auto second = derivatives([&](const A& x) { return derivatives(cube, x).by[0]; }, A(2));
  EXPECT_NEAR(second.value.read_scalar(), 12 + std::exp(2), 1e-12);
  EXPECT_NEAR(second.by[0].read_scalar(), 12 + std::exp(2), 1e-12);
  EXPECT_NEAR(derivatives([&](const A& x) { return derivatives(cube, x).by[0]; }, A(1)).by[0].read_scalar(),
              6 + std::exp(1), 1e-12);
}

TEST(Derivatives, FollowTheManualAtKinksJumpsAndInfiniteSlopes) {
  const auto slope = [](auto f, double at) { return derivatives(f, A(at)).by[0].read_scalar(); };
  EXPECT_EQ(slope([](const A& x) { return abs(x); }, 0), 0);
  EXPECT_EQ(slope([](const A& x) { return max(2 * x, 0); }, 0), 2);
  EXPECT_EQ(slope([](const A& x) { return max(x * make({1.0, 3.0})); }, 0), 2);
  EXPECT_EQ(slope([](const A& x) { return cond(x > 0, 1.0, 0.0) + floor(x); }, 0), 0);
  EXPECT_EQ(slope([](const A& x) { return sqrt(max(x, 0)); }, -1), 0);
  EXPECT_EQ(slope([](const A& x) { return cond(x > 0, log(x), x); }, -1), 1);
  EXPECT_EQ(slope([](const A& x) { return sqrt(x); }, 0), INFINITY);
  const A outside = 3;
  EXPECT_EQ(derivatives([&](const A& x) { return Arrayf32(x) * outside; }, outside).by[0].read_scalar(), 3);
}

class DerivativesOnJit : public OnJit {};

TEST_F(DerivativesOnJit, AHostLoopRollsWithThemIntoOnePass) {
  const auto with_steps = [](int steps) {
    const auto price = [&](const auto&... parameters) {
      return mean(demo::call_payoff<float>(demo::kVegaMarket, 60, {5000, 0}, steps, parameters...));
    };
    return derivatives(price, Arrayf32(55), 0.3, 0.1);
  };
  for (const int steps : {50, 500}) {
    const auto [price, by] = with_steps(steps);
    eval(price, by[0], by[1], by[2]);
  }
  EXPECT_EQ(stats().kernels_built, 1U);
  EXPECT_LE(stats().launches, 4U);
  EXPECT_LT(peak_bytes(), 5000 * sizeof(float));
  expect_same_bits([&] { return with_steps(50).by[1]; });
}

TEST_F(DerivativesOnJit, RefuseInlineKernelsAndWholeArraysAsParameters) {
  const auto through_kernel = [](Arrayf32 x) {
    CL("__kernel void twice(__global float* x) { x[0] *= 2; }") << x;
    return x;
  };
  expect_error<ArgumentError>([&] { derivatives(through_kernel, Arrayf32(1)); }, "goes to an inline kernel");
  EXPECT_EQ(derivatives([&](const Arrayf32& x) { return x * through_kernel(4); }, Arrayf32(1)).by[0].read_scalar(), 8);
  expect_error<ShapeError>([] { derivatives([](const A& x) { return x; }, zeros_f64(2)); },
                           "parameter 1 has the shape 2");
}

}  // namespace
}  // namespace steep::test
