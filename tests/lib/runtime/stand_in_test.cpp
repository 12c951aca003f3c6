// Under Engine::Auto the interpreter stands in for kernels that are not built. Which side wins a race is not asserted.
#include <steep/numeric.hpp>

#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::HasSubstr;

/// Starts with no kernel in memory, and no job seen. The disk cache is off in tests.
class StandIn : public testing::Test {
 protected:
  StandIn() {
    Options options;
    options.stand_in = true;
    init(options);
    shutdown();
    reset_stats();
  }
  void TearDown() override { init(); }

  /// The counts of some work, with what it has built in the background.
  static Stats counts_of(const std::function<void()>& work) {
    reset_stats();
    work();
    return stats();
  }

 private:
  UseEngine engine_{Engine::Auto};
};

/// Enough for the scheduler to want the JIT, and far less than a build.
void do_brief_work() { EXPECT_EQ(sum(index_i32(0, 1 << 22) & 1).read_scalar(), 1 << 21); }

/// Enough to be worth a build.
float long_work() {
  Arrayf32 x = index_f32(0, 1 << 18) / (1 << 18);
  for (int step = 0; step < 20; ++step) x = exp(-x);
  return sum(x).read_scalar();
}

/// A loop that reads in each pass, and writes to its array in place.
class Diffusion {
 public:
  float step() {
    field_ = 0.5F * field_ + 0.25F * (shift(field_, Axis::X, 1) + shift(field_, Axis::Y, 1));
    eval(field_);
    field_(7, 7) += 1;
    eval(field_);
    return sum(sqrt(field_)).read_scalar();
  }

 private:
  Arrayf32 field_ = ones_f32(1024, 512);
};

TEST_F(StandIn, BriefWorkBuildsNothingUntilItIsRepeated) {
  const Stats first = counts_of(do_brief_work);
  EXPECT_EQ(first.interpreted_traces, 1U);
  EXPECT_EQ(first.kernels_built + first.launches, 0U);
  const Stats second = counts_of(do_brief_work);
  EXPECT_EQ(second.jit_traces, 1U);
  EXPECT_EQ(second.kernels_built, 1U);
  const Stats third = counts_of(do_brief_work);
  EXPECT_EQ(third.jit_traces, 1U);
  EXPECT_EQ(third.kernels_built, 0U);
}

TEST_F(StandIn, LongWorkHasItsKernelsAfterTheFirstCall) {
  const float expected = [] {
    const UseEngine interpreter(Engine::Interpreter);
    return long_work();
  }();
  const Stats first = counts_of([&] { EXPECT_EQ(long_work(), expected); });
  EXPECT_EQ(first.kernels_built, 1U);
  EXPECT_EQ(first.interpreted_traces + first.jit_traces, 1U);
  const Stats second = counts_of([&] { EXPECT_EQ(long_work(), expected); });
  EXPECT_EQ(second.jit_traces, 1U);
  EXPECT_EQ(second.kernels_built, 0U);
  // The launches in the background are not the user's.
  EXPECT_EQ(first.launches, 0U);
  EXPECT_GT(second.launches, 0U);
}

TEST_F(StandIn, ALoopChangesEngineAndKeepsItsBits) {
  constexpr std::size_t kSteps = 300;
  std::vector<float> expected(kSteps);
  {
    const UseEngine interpreter(Engine::Interpreter);
    std::ranges::generate(expected, [loop = Diffusion()]() mutable { return loop.step(); });
  }
  Diffusion loop;
  const Stats early = counts_of([&] {
    for (std::size_t k = 0; k + 1 < kSteps; ++k) ASSERT_EQ(loop.step(), expected[k]) << k;
  });
  EXPECT_GT(early.interpreted_traces, 0U);
  const Stats last = counts_of([&] { EXPECT_EQ(loop.step(), expected.back()); });
  EXPECT_EQ(last.kernels_built + last.interpreted_traces, 0U);
}

TEST_F(StandIn, ALoopThatRunsFarLongerThanItLooksGoesToTheJitOnce) {
  // The interpreter would take half a minute.
  static constexpr int kPasses = 1'000'000;
  const Stats counts = counts_of([] {
    Arrayi32 steps = Arrayi32::zeros(1 << 13), total = index_i32(0, 1 << 13);
    while_loop([&] { return steps < kPasses; },
               [&] {
                 total += 2;
                 steps += 1;
               },
               steps, total);
    EXPECT_EQ(max(total).read_scalar(), 2 * kPasses + (1 << 13) - 1);
  });
  EXPECT_EQ(counts.jit_traces, 1U);
  EXPECT_EQ(counts.interpreted_traces + counts.launches, 0U);
}

TEST_F(StandIn, ASortsProgramIsBuiltInTheBackgroundToo) {
  const auto sorted_noise = [] {
    RNGf32 rng;
    Arrayf32 walk = 0;
    for (int step = 0; step < 8; ++step) walk += rng_normal_make(rng, 1 << 17);
    return sort(walk).to_vector();
  };
  std::vector<float> first;
  EXPECT_GE(counts_of([&] { first = sorted_noise(); }).kernels_built, 2U);
  const Stats second = counts_of([&] { EXPECT_EQ(sorted_noise(), first); });
  EXPECT_EQ(second.kernels_built + second.interpreted_traces, 0U);
}

TEST_F(StandIn, WorkWhoseBitsDependOnTheEngineWaitsForItsKernels) {
  const UseMath fast(Math::Fast);
  const Stats counts = counts_of([] { eval(sin(index_f32(0, 1 << 18))); });
  EXPECT_EQ(counts.jit_traces, 1U);
  EXPECT_EQ(counts.interpreted_traces, 0U);
}

TEST_F(StandIn, LaterWorkIsScheduledAsIfTheJitHadRun) {
  const Arrayi32 bits = index_i32(0, 1 << 22) & 1;
  EXPECT_EQ(counts_of([&] { eval(bits); }).interpreted_traces, 1U);
  EXPECT_THAT(explain(bits + 1), HasSubstr("its data is on the device"));
  bits.to_vector();
  EXPECT_THAT(explain(bits + 1), HasSubstr("the work is large"));
}

TEST_F(StandIn, SmallWorkNeedsNoKernelOnADeviceThatSharesMemory) {
  Arrayi32 small = make({1, 2});
  {
    const UseEngine jit(Engine::Jit);
    eval(small += 1);
  }
  const bool is_gpu = current_device().value_or(DeviceInfo{}).gpu;
  EXPECT_THAT(explain(small * 2), HasSubstr(is_gpu ? "engine: jit" : "shares the host's memory"));
  EXPECT_THAT((small * 2).to_vector(), testing::ElementsAre(4, 6));
}

TEST_F(StandIn, ShutdownEndsTheBuilds) {
  const float first = long_work();
  shutdown();
  EXPECT_EQ(counts_of([&] { EXPECT_EQ(long_work(), first); }).kernels_built, 1U);
}

const Scenario kLongWork("long work", [] { EXPECT_GT(long_work(), 0); });

TEST_F(StandIn, ASecondProcessFindsWhatWasBuiltInTheBackground) {
  const Scratch cache;
  const Variables variables{{"STEEP_CACHE_DIR", cache.path()}, {"STEEP_STAND_IN", "on"}};
  EXPECT_EQ(run(kLongWork, variables).stats.kernels_built, 1U);
  const Stats second = run(kLongWork, variables).stats;
  EXPECT_EQ(second.kernels_loaded, 1U);
  EXPECT_EQ(second.kernels_built + second.interpreted_traces, 0U);
}

}  // namespace
}  // namespace steep::test
