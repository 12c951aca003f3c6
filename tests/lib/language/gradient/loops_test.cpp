// Gradients through each kind of loop, with and without checkpoints.
#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

using testing::HasSubstr;

/// Runs `step(k)` as a host loop, or as a for_range.
template <class Step, class... State>
void repeat(bool on_host, int passes, Step step, State&... state) {
  if (!on_host) return for_range(0, passes, step, state...);
  for (int k = 0; k < passes; ++k) step(Arrayi64(k));
}

class EitherLoop : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(, EitherLoop, testing::Bool(),
                         [](const auto& test) { return test.param ? "Host" : "ForRange"; });

A paths(bool on_host, const A& p, std::size_t count = 40, int passes = 50) {
  RNGf64 rng(3);
  A x = p[0], total = 0;
  const auto step = [&](const Arrayi64& k) {
    x = x * exp(0.05 * (p[1] + p[2 + k % 3]) * rng_normal_make(rng, count) - 0.001 * p[1] * p[1]);
    total += sqrt(x) / passes;
  };
  repeat(on_host, passes, step, x, total);
  return total;
}

A wave(bool on_host, const A& speed, int passes = 40) {
  const std::size_t n = speed.shape().width;
  A u = A::full(speed.shape(), 0), before = u, record = A::full({n, passes}, 0);
  const Arrayi64 receivers = Arrayi64::index(X, n);
  const auto step = [&](const Arrayi64& t) {
    const auto at = [&](Axis axis, int by) { return shift(u, axis, by, Edge::Zero); };
    const A next = 2 * u - before + 0.3 * speed * (at(X, 1) + at(X, -1) + at(Y, 1) + at(Y, -1) - 4 * u);
    before = u;
    u = next;
    u(3, 2) += sin(cast<double>(t));
    record(receivers, t) = u(receivers, 4);
  };
  repeat(on_host, passes, step, u, before, record);
  return record;
}

TEST_P(EitherLoop, RunsByElement) { STEEP_DERIVATIVES(Shape(5), paths(GetParam(), x)); }

TEST_P(EitherLoop, StepsAWave) { STEEP_DERIVATIVES(Shape(9, 8), wave(GetParam(), x)); }

TEST_P(EitherLoop, HasProductsReductionsAndSorts) {
  const auto network = [&](const A& weights) {
    A state = scattered_numbers({4, 6}), scale = 1;
    const auto step = [&](const Arrayi64&) {
      state = tanh(matmul(weights, state) / 4 - mean(state, Y) * scale) + 0.1 * sort(state);
      scale = 0.5 + 0.1 * max(state);
    };
    repeat(GetParam(), 25, step, state, scale);
    return state;
  };
  STEEP_DERIVATIVES(Shape(6, 6), network(x));
}

TEST_P(EitherLoop, SweepsThroughItsOwnState) {
  const auto sweep = [&](const A& a) {
    A c = a;
    const Arrayi64 i = Arrayi64::index(X, a.shape().width);
    repeat(GetParam(), 29, [&](const Arrayi64& k) { c(i, k + 1) = a(i, k) / (2 + c(i, k)); }, c);
    return c;
  };
  STEEP_DERIVATIVES(Shape(5, 30), sweep(x));
}

TEST(GradientThrough, ALoopThatSetsACarryToAnOuterArray) {
  const auto delayed = [](const A& a) {
    A newest = a * a, older = sin(a), oldest = cos(a);
    const auto step = [&](const Arrayi64&) {
      oldest = oldest * older;
      older = older + newest;
      newest = a;
    };
    for_range(0, 3, step, newest, older, oldest);
    return newest + older * oldest;
  };
  STEEP_DERIVATIVES(Shape(4), delayed(x));
}

TEST_P(EitherLoop, Nests) {
  const auto nest = [&](const A& a) {
    A u = a, total = 0;
    const auto outer = [&](const Arrayi64& j) {
      repeat(
          GetParam(), 9,
          [&](const Arrayi64& k) { u = sin(u + 0.1 * shift(u, X, 1, Edge::Clamp)) + a[(j + k) % 6] / 9; }, u);
      total += sum(u * u) / 20;
    };
    repeat(GetParam(), 10, outer, u, total);
    return total + u;
  };
  STEEP_DERIVATIVES(Shape(6), nest(x));
}

TEST(GradientThrough, AHostLoopThatKeepsARowOfEachPassOrReadsItsOwnArray) {
  std::vector<A> data(40);
  for (int k = 0; A& row : data) row = scattered_numbers(6, k++);
  const auto rows = [&](A u, bool reads) {
    std::vector<A> kept;
    for (const A& row : data) {
      u = sin(u + 0.3 * shift(u, Y, 1, Edge::Wrap) * shift(u, X, -1, Edge::Clamp)) * (reads ? row : A(1.1));
      kept.push_back(u.slice(Y, 2, 3));
    }
    return concat(kept, Y);
  };
  STEEP_DERIVATIVES(Shape(6, 5), rows(x, false));
  STEEP_DERIVATIVES(Shape(6, 5), rows(x, true));
}

TEST(GradientThrough, AHostLoopWhoseQuantileChangesFromPassToPass) {
  for (const bool is_in_inner_loop : {false, true}) {
    const auto f = [&](A u) {
      for (int k = 0; k < 200; ++k) {
        const auto step = [&](const Arrayi64&) { u += 0.01 * sin(u * quantile(u, 0.001 + 0.005 * k)); };
        repeat(!is_in_inner_loop, 2, step, u);
        u *= 0.999;
      }
      return u;
    };
    expect_first_order(f, scattered_numbers(9));
  }
}

A newton_root(const A& a) {
  A root = a + 3;
  while_loop([&] { return abs(root * root - a) > 1e-13; }, [&] { root = (root + a / root) / 2; }, root);
  return root;
}

A relaxed(const A& a, int most_passes) {
  A u = a;
  Arrayi32 passes = 0;
  const auto step = [&] {
    u += 0.02 * (sin(shift(u, X, 1, Edge::Wrap)) * a - u / 3);
    passes += 1;
  };
  while_loop([&] { return passes < most_passes && max(u) < 50; }, step, u, passes);
  return u;
}

TEST(GradientThrough, AWhileLoopThatElementsLeaveApart) {
  STEEP_DERIVATIVES(Shape(9, 2), newton_root(x * x * 30));
  const A a = make({0.25, 4.0, 100.0});
  const std::vector<double> slopes = gradient([](const A& x) { return sum(newton_root(x)); }, a).by[0].to_vector();
  EXPECT_THAT(slopes, testing::Pointwise(testing::DoubleNear(1e-12), {1.0, 0.25, 0.05}));
}

TEST(GradientThrough, AWhileLoopOfNoFewOrManyPasses) {
  for (const int passes : {0, 1, 20}) STEEP_DERIVATIVES(Shape(8), relaxed(x, passes));
  expect_first_order([](const A& x) { return relaxed(x, 700); }, scattered_numbers(8));
}

/// The outer gradient keeps all the inner one's checkpoints in each of its own.
TEST(GradientThrough, AnInnerGradientGivesItsWhileLoopFewCheckpoints) {
  const UseEngine interpreter(Engine::Interpreter);
  const A x = scattered_numbers(8);
  const auto slopes = [](const A& at) { return gradient_of_sum([](const A& a) { return relaxed(a, 3); }, at); };
  EXPECT_THAT(explain(slopes(x)), HasSubstr("has 255 checkpoints"));
  EXPECT_THAT(explain(vjp(slopes, x, x).by[0]), HasSubstr("has 15 checkpoints"));
}

TEST(GradientThrough, ALoopWithBoundsForEachElementInsideAnother) {
  const auto f = [](const A& a) {
    A u = a;
    const auto outer = [&](const Arrayi64& j) {
      for_range(0, index_i64(0, 6) + j % 2, [&](auto k) { u = cos(u * a + cast<double>(k)); }, u);
    };
    for_range(0, 5, outer, u);
    return u;
  };
  STEEP_DERIVATIVES(Shape(6), f(x));
}

TEST(GradientInside, ALoopDescendsToAMinimum) {
  const A target = scattered_numbers(5);
  expect_same_bits([&] {
    A x = A::full(5, 0);
    const auto loss = [&](const A& at) { return sum((at - target) * (at - target)); };
    for_range(0, 60, [&](auto) { x -= 0.25 * gradient(loss, x).by[0]; }, x);
    EXPECT_LT(max(abs(x - target)).read_scalar(), 1e-15);
    return x;
  });
}

/// The gradient must keep its bits on both engines under a limit, at which `explain` says something.
void expect_checkpoints(const ArrayFunction& f, const A& x, std::size_t limit, const std::string& explanation) {
  const auto slopes = [&] { return gradient_of_sum(f, x); };
  const std::vector<std::uint64_t> expected = bits_on(Engine::Interpreter, slopes);
  const MemoryLimit scope(limit);
  EXPECT_THAT(explain(slopes()), HasSubstr(explanation));
  EXPECT_EQ(bits_on(Engine::Interpreter, slopes), expected);
  shutdown();
  reset_stats();
  EXPECT_EQ(bits_on(Engine::Jit, slopes), expected);
  EXPECT_LE(stats().peak_device_bytes, limit);
  // Tiles would have moved each pass to the host.
  EXPECT_LE(stats().bytes_downloaded, 2 * x.size() * sizeof(double));
}

TEST_P(EitherLoop, HasTheSameGradientWhateverWasCheckpointed) {
  const A speed = scattered_numbers({64, 64});
  const auto record = [&](const A& x) { return wave(GetParam(), x, 200); };
  EXPECT_THAT(explain(gradient_of_sum(record, speed)), HasSubstr("is taped whole"));
  for (const std::size_t limit : {3U << 20, 3U << 19}) expect_checkpoints(record, speed, limit, "at a time from");
}

TEST(Checkpoints, ServeCodeThatDoesNotRepeat) {
  const auto chain = [](A u) {
    for (int k = 1; k < 150; ++k)
      u = jumbled(k) % 3 == 0 ? sin(u) : jumbled(k) % 2 == 0 ? atan(u) + u : u * cos(shift(u, X, k, Edge::Wrap));
    return u;
  };
  expect_checkpoints(chain, scattered_numbers(4096), 2U << 20, "stretches from");
}

TEST(Checkpoints, ServeAWhileLoop) {
  expect_checkpoints([](const A& x) { return relaxed(x, 90); }, scattered_numbers(4096), 1U << 20,
                     "a loop with a test has");
}

TEST(Checkpoints, ServeSeveralLongLoopsInARow) {
  const auto shots = [](const A& x) { return wave(false, x, 90) * wave(false, x * x, 90) + wave(false, sqrt(x), 90); };
  expect_checkpoints(shots, scattered_numbers({64, 64}), 2U << 20, "at a time from");
}

TEST(Checkpoints, LeaveTheBitsOfHessianProductsAlone) {
  const A speed = scattered_numbers({32, 32}), v = scattered_numbers({32, 32}, 1);
  const auto slopes = [](const A& at) { return gradient_of_sum([](const A& x) { return wave(false, x, 80); }, at); };
  const auto products = [&] { return concat({jvp(slopes, speed, v).by[0], vjp(slopes, v, speed).by[0]}, Y); };
  const std::vector<std::uint64_t> expected = bits_on(Engine::Jit, products);
  const MemoryLimit limit(700 << 10);
  EXPECT_EQ(bits_on(Engine::Interpreter, products), expected);
}

}  // namespace
}  // namespace steep::test
