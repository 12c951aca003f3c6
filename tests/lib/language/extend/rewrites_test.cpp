// Rewrite rules of users' own: what they match, their order, and their faults.
#include <future>
#include <optional>

#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

using F = Arrayf32;

class Rewrite : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Rewrite);

F naive_log1p(const F& x) { return log(1 + x); }
F stable_log1p(const F& x) { return log1p(x); }
F naive_log_sum(const F& x) { return log(sum(exp(x))); }
F stable_log_sum(const F& x) { return max(x) + log(sum(exp(x - max(x)))); }
bool was_rewritten(const auto& array) { return explain(array).find("\nrewrite: ") != std::string::npos; }

TEST_P(Rewrite, AppliesToItsThreadWhileItLives) {
  const F tiny = make({1e-10F});
  F within, elsewhere;
  {
    const UseRewrite rule(naive_log1p, stable_log1p);
    within = log(tiny + 1);
    elsewhere = std::async(std::launch::async, naive_log1p, tiny).get();
  }
  EXPECT_THAT(
      explain(2 * within),
      testing::ContainsRegex(
          "\nrewrite: log\\(add\\(1, a\\)\\) became log1p\\(a\\), by the rule at .*rewrites_test.cpp:[0-9]+\n"));
  expect_all(is(within, {1e-10F}), is(elsewhere, {0}), is(naive_log1p(tiny), {0}));
}

TEST(Rewrites, MatchOnlyTheSameNumbersTypesAndVariables) {
  const UseRewrite first(naive_log1p, stable_log1p);
  const UseRewrite second([](const F& a, const F& b) { return a * a - b * b; },
                          [](const F& a, const F& b) { return (a - b) * (a + b); });
  const F x = make({1.0F, 2.0F}), y = make({3.0F, 4.0F});
  for (const F& matched : {log(1 + x * y), x * x - y * y, sin(x) * sin(x) - transpose(y) * transpose(y), x * x - x * x})
    EXPECT_TRUE(was_rewritten(matched));
  for (const F& other : {log(2 + x), log(1 - x), F(log(1 + A(x))), log(x + y), x * y - y * y, y * y + x * x,
                         sin(x) * cos(x) - y * y, log(ones_f32(2, 2) + x)})
    EXPECT_FALSE(was_rewritten(other));
  const UseMath fast(Math::Fast);
  EXPECT_TRUE(was_rewritten(log(1 + x)));
}

TEST_P(Rewrite, FollowsAnExpressionToAnyShape) {
  const UseRewrite first(naive_log_sum, stable_log_sum);
  const UseRewrite second([](const F& x) { return mean(x * x) - mean(x) * mean(x); },
                          [](const F& x) { return variance(x); });
  for (const Shape& shape :
       {Shape(2), Shape(1000), Shape(5, 7), Shape(3, 1, 4), Shape(4, 5, 6, 2), Shape(3, 1, 1, 2)}) {
    const F x = F::full(shape, 1000) + 0 * jumbled_array<float>(shape);
    SCOPED_TRACE(shape.size());
    EXPECT_EQ(naive_log_sum(x).to_vector(), stable_log_sum(x).to_vector());
    EXPECT_TRUE(was_rewritten(mean(x * x) - mean(x) * mean(x)));
  }
  EXPECT_FALSE(was_rewritten(log(sum(exp(jumbled_array<float>({5, 7})), X))));
}

TEST(Rewrites, FollowAReductionAlongAnAxisOfAnyLength) {
  for (const Axis axis : {X, Y, Z, Axis::Batch}) {
    const auto log_mean = [axis](const F& x) { return log(mean(exp(x), axis)); };
    const UseRewrite rule(log_mean, [axis](const F& x) { return max(x, axis); });
    for (Shape shape : {Shape(), Shape(3, 2), Shape(5, 6, 7, 2)}) {
      for (shape[axis] = 1; shape[axis] < 7; ++shape[axis])
        EXPECT_TRUE(was_rewritten(log_mean(jumbled_array<float>(shape)))) << shape;
    }
  }
}

TEST_P(Rewrite, ComesInOrderAndEnds) {
  const F x = make({3.0F});
  const auto negated = [](const F& a) { return -a; };
  std::optional<UseRewrite> first;
  first.emplace(negated, [](const F& a) { return -(-(-a)) + 100; });
  EXPECT_EQ((-x).read_scalar(), 97);
  const UseRewrite second(negated, [](const F& a) { return abs(a) + 1; });
  const UseRewrite third([](const F& a) { return abs(a); }, [](const F& a) { return -a; });
  // Each of the three signs becomes -a + 1.
  EXPECT_EQ((-x).read_scalar(), 98);
  first.reset();
  EXPECT_EQ((-x).read_scalar(), -2);
}

TEST_P(Rewrite, ReachesLoopsAndDerivatives) {
  const UseRewrite rule([](const F& x) { return log(1 + exp(x)); }, [](const F& x) { return softplus(x); });
  const auto twice = [](F u) {
    for_range(0, 2, [&](auto) { u = log(1 + exp(u)); }, u);
    return u;
  };
  const F x = make({200.0F});
  const auto [value, by] = gradient(twice, x);
  EXPECT_TRUE(was_rewritten(by[0]));
  expect_all(is(twice(x), {200}), is(value, {200}), is(by[0], {1}));
}

TEST_P(Rewrite, JoinsUsersFunctionsAndCapturedArrays) {
  const auto square = define_function<float(float)>(
      "square", "return a * a;", [](float a) { return a * a; }, [](const F& a) { return 2 * a; });
  const F weights = make({1.0F, 2.0F}), x = make({-1e30F, 4.0F});
  const UseRewrite first([&](const F& a) { return sqrt(square(a)); }, [](const F& a) { return abs(a); });
  const UseRewrite second([&](const F& a) { return a / weights; }, [](const F& a) { return a * make({1.0F, 0.5F}); });
  EXPECT_TRUE(was_rewritten(x / weights));
  EXPECT_FALSE(was_rewritten(x / make({1.0F, 2.0F})));
  const auto [value, by] = vjp([&](const F& a) { return sqrt(square(a)); }, 1, x);
  expect_all(is(value, {1e30F, 4}), is(by[0], {-1, 1}));
}

TEST_P(Rewrite, KeepsTheShapeAndTheFaultsOfWhatItDrops) {
  const UseRewrite rule([](const F& a, const F& b) { return a + b - b; }, [](const F& a, const F&) { return a; });
  const F one = make({1.0F}), large = make({1e20F, 1e30F}), bad = gather(large, make({2}));
  expect_all(is(one + large - large, {1, 1}));
  EXPECT_THROW((one + bad - bad).to_vector(), IndexError);
}

TEST(Rewrites, LeaveTheLibrarysOwnStepsAlone) {
  const UseRewrite rule([](const F& a, const F& b) { return a / b; }, [](const F& a, const F& b) { return a * b; });
  EXPECT_EQ(mean(make({1.0F, 3.0F})).read_scalar(), 2);
}

TEST(RewriteErrors, NameSidesThatDiffer) {
  const auto with = [](auto to) { const UseRewrite rule(naive_log1p, to); };
  expect_error<ArgumentError>([&] { with([](const F& x) { return A(x); }); }, "gives f32, but its second gives f64");
  expect_error<ShapeError>([&] { with([](const F& x) { return sum(x); }); }, "but its second gives 1");
  const UseRewrite rule(naive_log1p, [](const F& x) { return transpose(x); });
  expect_error<ShapeError>([] { return naive_log1p(ones_f32(3) * make({2.0F})); },
                           "its first side has the shape 3 here");
}

TEST(RewriteErrors, NameWhatCannotBeAPattern) {
  const auto with = [](auto from) { const UseRewrite rule(from, from); };
  expect_error<ArgumentError>([&] { with([](const F& x) { return x; }); }, "computes nothing from array 1");
  expect_error<ArgumentError>([&] { with([](const F& x, const F&) { return -x; }); }, "computes nothing from array 2");
  expect_error<ArgumentError>([&] { with([](const F& x) { return x * sum(x).read_scalar(); }); },
                              "nothing can be read");
  const auto looping = [](F x) {
    for_range(0, 2, [&](auto) { x = sin(x); }, x);
    return x;
  };
  expect_error<ArgumentError>([&] { with(looping); }, "holds a loop");
}

}  // namespace
}  // namespace steep::test
