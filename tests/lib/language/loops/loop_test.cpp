// for_range and while_loop, against host loops.
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Loops : public OnEachEngine {
 protected:
  Arrayi32 a = make({1, 2, 3, 4, 5});
};
STEEP_ON_BOTH_ENGINES(Loops);

TEST_P(Loops, ForRangeCarriesStateThatMayGrowOrSwap) {
  Arrayi32 total = 0, low = 0, high = 1, untouched = a;
  const auto step = [&](auto k) {
    total += a * k;
    const Arrayi32 next = low + high;
    low = high;
    high = next;
  };
  for_range(-1, 9, step, total, low, high, untouched);
  for_range(3, 3, step, total, low, high);
  expect_all(is(total, {35, 70, 105, 140, 175}), is(low, {55}), is(high, {89}), is(untouched, {1, 2, 3, 4, 5}));
}

TEST_P(Loops, BoundsMayBeArraysAndLoopsNest) {
  const Arrayi32 starts = make({0, 2, 2, 5});
  Arrayi32 sums = Arrayi32::zeros(3), pairs = 0;
  parallel_for(3, [&](auto row) { for_range(starts[row], starts[row + 1], [&](auto k) { sums[row] += a[k]; }, sums); });
  for_range(
      0, a, [&](auto i) { for_range(0, i, [&](auto) { for_range(0, 2, [&](auto) { pairs += 1; }, pairs); }, pairs); },
      pairs);
  expect_all(is(sums, {3, 0, 12}), is(pairs, {0, 2, 6, 12, 20}));
}

// A kernel runs the inner loop once for each shape of its results, and each time needs the test.
TEST_P(Loops, AnInnerLoopWithOneTestForAllGivesResultsOfTwoShapes) {
  const Arrayi32 limit = make(std::vector{5});
  Arrayi32 x = index_i32(0, 3);
  const auto pass = [&](const Arrayi64& first) {
    Arrayi32 n = cast<int>(first);
    const auto step = [&] {
      x *= 2;
      n += 2;
    };
    while_loop([&] { return n < limit; }, step, x, n);
    x += n;
  };
  for_range(0, 3, pass, x);
  // ((8 x + 6) 4 + 5) 4 + 6
  expect_all(is(x, {122, 250, 378}));
}

TEST_P(Loops, EachElementLeavesAWhileLoopByItself) {
  Arrayi64 n = Arrayi64::index(Axis::X, 1500) + 1;
  Arrayi32 steps = 0;
  const auto collatz = [&] {
    n = cond(n % 2 == 0, n / 2, 3 * n + 1);
    steps += 1;
  };
  while_loop([&] { return n != 1; }, collatz, n, steps);
  const auto expected = tabulate(1500, [](int x, int, int, int) {
    int count = 0;
    for (std::int64_t m = x + 1; m != 1; ++count) m = m % 2 == 0 ? m / 2 : 3 * m + 1;
    return count;
  });
  expect_all(is(steps, expected), is(max(n), {1}));
}

TEST_P(Loops, AnElementThatHasLeftDoesNotHoldUpAnInnerLoop) {
  Arrayi32 rest = make({0, 3}), work = 0;
  const auto outer = [&] {
    Arrayi32 count = rest - 1;
    // From -1 this would take 2^32 passes.
    while_loop([&] { return count != 0; }, [&] { count -= 1, work += 1; }, count, work);
    rest -= 1;
  };
  while_loop([&] { return rest > 0; }, outer, rest, work);
  expect_all(is(work, {0, 3}));
}

TEST_P(Loops, OnlyElementsStillInTheLoopAreChecked) {
  Arrayi32 at = make({0, 3, 5, 9}), total = 0, bad = 0;
  while_loop([&] { return at < 5; }, [&] { total += a[at], at += 1; }, at, total);
  for_range(0, 3, [&](auto k) { bad += a[a[k] * 2]; }, bad);
  expect_all(is(total, {15, 9, 0, 0}));
  expect_error<IndexError>([&] { bad.to_vector(); }, "the index 6");
}

TEST_P(Loops, TheTestThatAnElementFailsIsNotChecked) {
  Arrayi32 at = make({0, 3});
  while_loop([&] { return at < 5 && a[at] > 0; }, [&] { at += 1; }, at);
  expect_all(is(at, {5, 5}));
}

TEST_P(Loops, ADerivativeInABodyDrawsAsInAHostLoop) {
  RNGf32 inside(3), outside(3);
  Arrayf32 loop = 0, host = 0;
  const auto slope = [](auto t, RNGf32& rng) { return t * rng_normal_make(rng, 4); };
  for_range(
      0, 3, [&](auto) { loop += derivatives([&](auto t) { return slope(t, inside); }, Arrayf32(2)).by[0]; }, loop);
  for (int k = 0; k < 3; ++k) host += rng_normal_make(outside, 4);
  EXPECT_EQ(loop.to_vector(), host.to_vector());
}

TEST_P(Loops, DrawsAreThoseOfTheHostLoop) {
  RNGf32 inside(3), outside(3);
  Arrayf32 kernel = 0, host = 0;
  const auto step = [](Arrayf32& x, RNGf32& rng) {
    x = 0.5F * x + rng_normal_make(rng, {70, 3});
    x += rng_uniform_make(rng, {1, 3});
  };
  const auto outer = [&](auto) {
    kernel -= rng_uniform_make(inside, 70);
    for_range(0, 3, [&](auto) { step(kernel, inside); }, kernel, inside);
  };
  for_range(0, 4, outer, kernel);
  for (int i = 0; i < 4; ++i) {
    host -= rng_uniform_make(outside, 70);
    for (int j = 0; j < 3; ++j) step(host, outside);
  }
  EXPECT_EQ(inside.position(), 28U);
  EXPECT_EQ(kernel.to_vector(), host.to_vector());
}

TEST_P(Loops, AfterUnknownPassesTheGeneratorSkipsTwoToThe32Draws) {
  RNGu32 rng, replay;
  rng.seek(5);
  Arrayu32 last = 0;
  for_range(0, a, [&](auto) { (void)rng_uniform_make(rng, 5), last = rng_uniform_make(rng, 5); }, last);
  EXPECT_EQ(rng.position(), 5 + (std::uint64_t{1} << 32));
  std::vector<std::uint32_t> expected;
  for (std::size_t i = 0; i < 5; ++i) {
    const UseEngine reference(Engine::Interpreter);
    replay.seek(5 + 2 * i + 1);
    expected.push_back(rng_uniform_make(replay, 5).to_vector()[i]);
  }
  EXPECT_EQ(last.to_vector(), expected);

  const auto draw = [&](auto) { last += rng_uniform_make(rng, 5); };
  expect_error<ArgumentError>([&] { for_range(0, a, [&](auto) { for_range(0, a, draw, last); }, last); },
                              "cannot be numbered");
  EXPECT_EQ(rng.position(), 5 + (std::uint64_t{1} << 32));
}

TEST_P(Loops, MisuseIsAClearErrorAndChangesNothing) {
  Arrayi32 listed = a, forgotten = a, empty;
  const auto forgets = [&](auto) { listed += 1, forgotten += 1; };
  expect_error<ArgumentError>([&] { for_range(0, 3, forgets, listed); },
                              "an array of i32[5] that is not in the state list");
  expect_error<ArgumentError>(
      [&] { parallel_for(5, [&](auto i) { for_range(0, 3, [&](auto k) { forgotten[i] = k; }); }); }, "state list");
  expect_error<ArgumentError>([&] { for_range(0, 3, [&](auto) { listed += sum(a).read_scalar(); }, listed); },
                              "nothing can be read");
  expect_error<ArgumentError>([&] { for_range(0, 3, [](auto) {}, listed, listed); }, "twice");
  expect_error<ArgumentError>([&] { for_range(0, std::int64_t{1} << 31, [](auto) {}); }, "2147483648 passes");
  expect_error<ShapeError>([&] { for_range(0, 3, [&](auto) { empty = 1; }, empty); }, "needs a first value");
  expect_error<ShapeError>([&] { for_range(0, 3, [&](auto) { listed = Arrayi32::zeros(3); }, listed); }, "for_range");
  std::vector<Arrayi64> escaped;
  for_range(0, 3, [&](auto k) { escaped.push_back(k); });
  expect_error<ArgumentError>([&] { escaped[0].to_vector(); }, "only their state may leave");
  expect_error<ArgumentError>([&] { return escaped[0] + 1; }, "only their state may leave");
  expect_all(is(listed, {1, 2, 3, 4, 5}), is(forgotten, {1, 2, 3, 4, 5}));
}

TEST_P(Loops, WorkAcrossElementsGivesTheResultsOfAHostLoop) {
  Arrayi32 total = 0, moved = a, running = Arrayi32::zeros(3, 5);
  for_range(0, 2, [&](auto) { total = sum(total) + a; }, total);
  for_range(0, 2, [&](auto k) { moved = shift(moved, Axis::X, 1) + k; }, moved);
  parallel_for(5, [&](auto i) {
    running(0, i) = a[i];
    for_range(1, 3, [&](auto k) { running(k, i) = 2 * running(k - 1, i); }, running);
  });
  expect_all(is(total, {16, 17, 18, 19, 20}), is(moved, {5, 6, 2, 3, 4}),
             is(running, {3, 5}, {1, 2, 4, 2, 4, 8, 3, 6, 12, 4, 8, 16, 5, 10, 20}));
}

TEST_P(Loops, AReductionOfWhatDoesNotChangeLeavesTheLoop) {
  Arrayi32 total = 0;
  while_loop([&] { return total < 20 * a; }, [&] { total += sum(a); }, total);
  expect_all(is(total, {30, 45, 60, 90, 105}));
}

TEST_P(Loops, AReductionOfACheckedGatherThatDoesNotChangeLeavesTheLoop) {
  const auto total_with = [&](const Arrayi32& picks) {
    Arrayi32 at = make({0, 4}), total = 0;
    while_loop([&] { return at < 5; }, [&] { total += a[at] * sum(a[picks]), at += 1; }, at, total);
    return total;
  };
  expect_all(is(total_with(make({0, 2})), {60, 20}), is(total_with(make({0, 2, 0})), {75, 25}));
  expect_error<IndexError>([&] { total_with(make({0, -7, 0})).to_vector(); }, "the index -7");
}

class LoopCounts : public OnJit {};

TEST_F(LoopCounts, ALoopStaysInOneKernelForAnyLength) {
  for (const int passes : {10, 100'000}) {
    RNGf32 rng;
    Arrayf32 walk = 0, steps = 0;
    for_range(0, passes, [&](auto) { walk += rng_normal_make(rng, 64), steps += 1 + 0 * walk; }, walk, steps);
    EXPECT_EQ((mean(steps) + 0 * mean(walk)).read_scalar(), passes);
  }
  EXPECT_EQ(stats().launches, 2U);
  EXPECT_EQ(stats().kernels_built, 1U);
  EXPECT_LT(stats().peak_device_bytes, 64 * sizeof(float));
}

TEST_F(LoopCounts, ItsResultsAreComputedTogether) {
  Arrayf32 x = index_f32(0, 100), y = x;
  for_range(0, 9, [&](auto) { x += y, y *= 0.5F; }, x, y);
  x.to_vector();
  EXPECT_EQ(y.to_vector()[64], 0.125);
  EXPECT_EQ(stats().launches, 1U);
}

}  // namespace
}  // namespace steep::test
