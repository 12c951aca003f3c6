// Loops whose bodies work on whole arrays, against the same bodies in host loops.
#include <functional>

#include "tests/support/checks.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Laplace's equation with a fixed source.
struct Jacobi {
  Arrayf32 source = jumbled_array<float>({13, 9}) / 50, u = zeros_f32(13, 9), change = ones_f32(13, 9);
  Arrayi32 sweeps = 0;

  Mask is_moving(float tolerance) const { return max(abs(change)) > tolerance; }
  void sweep() {
    const auto at = [&](Axis axis, int by) { return shift(u, axis, by, Edge::Zero); };
    const Arrayf32 next = 0.25F * (at(Axis::X, 1) + at(Axis::X, -1) + at(Axis::Y, 1) + at(Axis::Y, -1) + source);
    change = next - u;
    u = next;
    sweeps += 1;
  }
  void solve(float tolerance) {
    while_loop([&] { return is_moving(tolerance); }, [&] { sweep(); }, u, change, sweeps);
  }
};

/// Each step shifts and reduces its state, multiplies a matrix by it, and writes it to a row.
struct Recurrence {
  static constexpr std::size_t kSize = 7;
  explicit Recurrence(int passes) : history(zeros_f32(kSize, static_cast<std::size_t>(passes))) {}

  Arrayf32 matrix = jumbled_array<float>({kSize, kSize}) / 50, x = index_f32(0, kSize) + 1, history;
  int recorded = 0;

  template <class Index>
  void step(const Index& k) {
    ++recorded;
    x = matmul(matrix, x) + shift(x, Axis::X, 1);
    x /= sum(abs(x));
    parallel_for(kSize, [&](auto i) { history(i, k) = x[i]; });
  }
  void run() {
    for_range(0, static_cast<std::int64_t>(history.shape().height), [&](auto k) { step(k); }, x, history);
  }
};

class Replay : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Replay);

TEST_P(Replay, AWhileLoopSweepsUntilTheLargestChangeIsSmall) {
  Jacobi host, loop;
  {
    const UseEngine reference(Engine::Interpreter);
    while (host.is_moving(1e-4F).read_scalar()) host.sweep();
    eval(host.u, host.sweeps);
  }
  ASSERT_GT(host.sweeps.read_scalar(), 20);
  loop.solve(1e-4F);
  expect_all(is(loop.u, host.u.shape(), host.u.to_vector()), is(loop.sweeps, host.sweeps.to_vector()));
}

TEST_P(Replay, ABodyShiftsReducesMultipliesAndWritesARow) {
  Recurrence host(25), loop(25);
  {
    const UseEngine reference(Engine::Interpreter);
    for (int k = 0; k < 25; ++k) host.step(k);
    eval(host.x, host.history);
  }
  loop.run();
  EXPECT_EQ(loop.recorded, 1);
  expect_all(is(loop.x, host.x.to_vector()), is(loop.history, host.history.shape(), host.history.to_vector()));
}

TEST_P(Replay, ALoopThatEndsAtOnceGivesCopiesOfItsFirstValues) {
  const Arrayf32 first = make({1.0F, 2.0F});
  Arrayf32 a = first, b = first;
  while_loop([&] { return sum(a) < 0; }, [&] { a += sum(b), b = a; }, a, b);
  eval(a, b);
  const UseEngine jit(Engine::Jit);
  CL(kTwice) << a;
  expect_all(is(a, {2, 4}), is(b, {1, 2}), is(first, {1, 2}));
}

TEST_P(Replay, EachColumnLeavesByItselfAndTheOthersSeeItsLastValue) {
  Arrayi32 x = make({2, 2}, {1, 5, 3, 4}), seen = Arrayi32::zeros(2, 2);
  while_loop([&] { return min(x, Axis::Y) > 0; }, [&] { seen += reverse(x), x -= 1; }, x, seen);
  expect_all(is(x, {2, 2}, {0, 1, 2, 0}), is(seen, {2, 2}, {5, 1, 4, 9}));
}

TEST_P(Replay, LoopsNestAndDrawAsAHostLoopDoes) {
  RNGf32 inside(3), outside(3);
  Arrayf32 loop = zeros_f32(33), host = loop;
  const auto step = [](Arrayf32& x, RNGf32& rng) { x = cumsum(x) / 40 + sort(rng_normal_make(rng, 33)); };
  const auto round = [&](auto) {
    for_range(0, 3, [&](auto) { step(loop, inside); }, loop);
    loop -= mean(loop);
  };
  for_range(0, 4, round, loop);
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 3; ++j) step(host, outside);
    host -= mean(host);
  }
  EXPECT_EQ(inside.position(), 12U);
  EXPECT_EQ(loop.to_vector(), host.to_vector());
}

TEST_P(Replay, AnIndexThatLeavesItsArrayInSomePassIsReported) {
  Arrayi32 x = make({1, 2, 3});
  for_range(0, 3, [&](auto k) { x = reverse(x) + x[k * k]; }, x);
  expect_error<IndexError>([&] { x.to_vector(); }, "the index 4 is outside");
}

TEST_P(Replay, AnElementThatHasLeftIsCheckedWhileOthersCanSeeIt) {
  const Arrayi32 table = make({1, 2, 3});
  Arrayi32 rest = make({1, 2}), at = make({0, 0}), x = at;
  while_loop([&] { return rest > 0; }, [&] { x += sum(table[at]), at += 50 * (rest == 1), rest -= 1; }, rest, at, x);
  expect_error<IndexError>([&] { x.to_vector(); }, "the index 50");
}

TEST_P(Replay, AnElementThatHasLeftTakesPartInAnInnerLoopThatOthersCanSee) {
  for (const int size : {2, 7}) {
    Arrayi32 rest = make({1, 2}), x = make({0, 0});
    const auto outer = [&] {
      Arrayi32 halved = Arrayi32::full(size, 40), doubled = Arrayi32::full(size, 1);
      while_loop([&] { return max(halved) > 9; }, [&] { halved /= 2; }, halved);
      for_range(0, Arrayi32(2), [&](auto) { doubled *= 2; }, doubled);
      x += sum(halved + doubled + 0 * min(x));
      rest -= 1;
    };
    while_loop([&] { return rest > 0; }, outer, rest, x);
    expect_all(is(x, {9 * size, 18 * size}));
  }
}

TEST_P(Replay, StateThatGrowsUnderATestIsReducedInTheShapeThatItHasThen) {
  const Arrayi32 weights = make({1, 2, 3, 4});
  for (const auto& [passes, factor] : {std::pair(1, 1), std::pair(3, 100)}) {
    RNGu32 rng, replay;
    Arrayi32 x = 1;
    Arrayu32 last = 0;
    for_range(0, Arrayi32(passes), [&](auto) { x = weights * sum(x), last = rng_uniform_make(rng, 1); }, x, last);
    replay.seek(static_cast<std::uint64_t>(passes - 1));
    expect_all(is(x, {factor, 2 * factor, 3 * factor, 4 * factor}), is(last, rng_uniform_make(replay, 1).to_vector()));
    EXPECT_EQ(rng.position(), std::uint64_t{1} << 32);
  }
}

TEST_P(Replay, AWriteThatIsTheSameInEachPassIsKept) {
  Arrayi32 total = Arrayi32::zeros(4);
  const auto step = [&](auto k) {
    Arrayi32 own = Arrayi32::zeros(4);
    parallel_for(2, [&](auto i) { own[i] = 7, own[i + 2] = Arrayi32(k); });
    total += own;
  };
  for_range(0, 3, step, total);
  expect_all(is(total, {21, 21, 3, 3}));
}

TEST_P(Replay, DerivativesPassThroughIt) {
  const auto power = [](auto t) {
    Arrayf64 x = make({1.0, 1.0});
    for_range(0, 5, [&](auto) { x = reverse(x) * t + sum(x) * 0; }, x);
    return sum(x);
  };
  const auto [value, slope] = derivatives(power, Arrayf64(2));
  expect_all(is(value, {64}), is(slope[0], {160}));
}

TEST_P(Replay, ANumberIsReadFromTheFirstStateBeforeTheLoopTakesItsMemory) {
  Arrayi32 x = cumsum(Arrayi32::index(Axis::X, 64), Axis::X), stamps = Arrayi32::full(64, 0);
  eval(stamps);
  stamps[1] = Arrayi32(x[9]);
  for_range(0, 8, [&](auto k) { x[k + 2] = -1; }, x);
  expect_all(is(stamps.slice(Axis::X, 0, 2), {0, 45}), is(x.slice(Axis::X, 9, 11), {-1, 55}));
}

class ReplayCounts : public OnJit {};

TEST_F(ReplayCounts, TenAndTenThousandPassesBuildTheSamePrograms) {
  const auto builds_of = [](const std::function<void()>& run) {
    reset_stats();
    run();
    return stats().kernels_built;
  };
  const auto recurrence = [](int passes) {
    Recurrence loop(passes);
    loop.run();
    EXPECT_EQ(loop.recorded, 1);
    EXPECT_NEAR(sum(abs(loop.history)).read_scalar(), passes, 1e-4 * passes);
  };
  const auto jacobi = [](int sweeps) {
    Jacobi loop;
    while_loop([&] { return loop.is_moving(-1) && loop.sweeps < sweeps; }, [&] { loop.sweep(); }, loop.u, loop.change,
               loop.sweeps);
    EXPECT_EQ(loop.sweeps.read_scalar(), sweeps);
  };
  shutdown();  // it drops the kernels of earlier tests
  EXPECT_GT(builds_of([&] { recurrence(10), jacobi(10); }), 0U);
  EXPECT_EQ(builds_of([&] { recurrence(10'000), jacobi(10'000); }), 0U);
}

TEST_F(ReplayCounts, ExplainNamesWhatIsInTheWayAndShowsAPass) {
  const UseLoopSettings replayed({LoopWay::Replayed});
  Jacobi loop;
  loop.solve(1e-4F);
  EXPECT_THAT(explain(loop.u), AllOf(HasSubstr("note: the elements of a loop cannot run it alone, because its max"),
                                     HasSubstr("each pass of loop"), HasSubstr("__kernel")));
}

TEST_F(ReplayCounts, StateThatDoesNotFitTheDeviceIsTiledInEachPass) {
  constexpr int kSize = 200'000;
  Arrayi32 x = Arrayi32::index(Axis::X, kSize);
  for_range(0, 3, [&](auto) { x = shift(x, Axis::X, 1) - min(x) + 1; }, x);
  Options options;
  options.memory_limit = kSize;
  init(options);
  const std::vector<int> result = x.to_vector();
  init();
  EXPECT_EQ(result, tabulate(kSize, [](int i, int, int, int) { return (i + kSize - 3) % kSize + 1; }));
  EXPECT_LE(peak_bytes(), options.memory_limit);
}

}  // namespace
}  // namespace steep::test
