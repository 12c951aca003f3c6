// A long-running program's memory, work for each step and number of kernels stay bounded, or it is told why not.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using testing::Each;
using testing::ElementsAre;

/// Feeds 200 arrays of 64 MB to a loop that uses little of each. They are one block, so only their lives cost anything.
class PinnedMemory : public testing::Test {
 protected:
  static constexpr std::size_t kSize = 16 << 20;
  static constexpr int kCount = 200;

  void expect_bounded(const std::function<void(const Arrayf32&)>& step) const {
    long most_alive = 0;
    for (int k = 0; k < kCount; ++k) {
      step(Arrayf32(detail::adopt_elements(detail::Type::F32, kSize, {block_, block_.get()}, kSize)));
      most_alive = std::max(most_alive, block_.use_count() - 1);
    }
    EXPECT_LT(most_alive, 16) << "arrays of 64 MB were alive at once";
  }
  static Arrayf32 start_of(const Arrayf32& large) { return large.slice(Axis::X, 0, 2); }

  Arrayf32 total = zeros_f32(2);

 private:
  /// Aligned, so that a CPU device shares it. Only the first two elements are ever used.
  static std::shared_ptr<float> new_block() {
    std::shared_ptr<float> block(static_cast<float*>(std::aligned_alloc(4096, kSize * sizeof(float))), std::free);
    block.get()[0] = 0;
    block.get()[1] = 1;
    return block;
  }
  std::shared_ptr<float> block_ = new_block();
  UseEngine engine_{Engine::Interpreter};
};

TEST_F(PinnedMemory, IsBoundedForARunningTotal) {
  expect_bounded([&](const Arrayf32& x) { total += start_of(x); });
  expect_bounded([&](const Arrayf32& x) { total = start_of(x) * 2 + total; });
  EXPECT_THAT(total.to_vector(), ElementsAre(0, 3 * kCount));
}

TEST_F(PinnedMemory, IsBoundedForTwoTotalsOfOneStream) {
  Arrayf32 negated = 0;
  expect_bounded([&](const Arrayf32& x) {
    total += start_of(x);
    negated -= sum(start_of(x));
  });
  EXPECT_THAT(total.to_vector(), ElementsAre(0, kCount));
  EXPECT_EQ(negated.read_scalar(), -kCount);
}

TEST_F(PinnedMemory, IsBoundedWhenEachArrayIsComparedWithTheOneBefore) {
  Arrayf32 before = zeros_f32(2);
  expect_bounded([&](const Arrayf32& x) {
    total += start_of(x) * start_of(before);
    before = x;
  });
  EXPECT_THAT(total.to_vector(), ElementsAre(0, kCount - 1));
}

TEST_F(PinnedMemory, IsBoundedForWritesToElements) {
  expect_bounded([&](const Arrayf32& x) { total[0] += x[1]; });
  EXPECT_THAT(total.to_vector(), ElementsAre(kCount, 0));
}

TEST_F(PinnedMemory, IsBoundedForParallelFor) {
  expect_bounded([&](const Arrayf32& x) { parallel_for(2, [&](auto i) { total[i] += x[i]; }); });
  EXPECT_THAT(total.to_vector(), ElementsAre(0, kCount));
}

TEST_F(PinnedMemory, IsBoundedForTheStateOfALoop) {
  expect_bounded([&](const Arrayf32& x) {
    const auto body = [&](auto k) { total += x[k]; };
    for_range(0, 2, body, total);
  });
  EXPECT_THAT(total.to_vector(), Each(kCount));
}

TEST_F(PinnedMemory, IsBoundedWhileTheDeviceLagsBehind) {
  constexpr const char* kSlow = R"(
  __kernel void add(__global float* total, __global const float* x) {
    float one = x[1];
    for (int k = 0; k < 200000; ++k) one = sqrt(one);
    total[1] += one;
  })";
  expect_bounded([&](const Arrayf32& x) { CL(kSlow, total, x, GlobalWork(1)).run(); });
  EXPECT_THAT(total.to_vector(), ElementsAre(0, kCount));
}

/// Steps a state of 64 elements and reads only a summary of it, whose trace must stop growing.
void expect_steady(const std::function<void(Arrayf32&)>& step) {
  const UseEngine engine(Engine::Interpreter);
  const Arrayf32 weights = jumbled_array<float>(64);
  Arrayf32 state = jumbled_array<float>(64);
  std::ptrdiff_t early = 0, late = 0;
  for (int k = 0; k < 200; ++k) {
    step(state);
    const Arrayf32 summary = sum(state * weights);
    std::ptrdiff_t& longest = k < 40 ? early : late;
    longest = std::max(longest, std::ranges::count(explain(summary), '\n'));
    summary.read_scalar();
  }
  EXPECT_LE(late, early) << "lines in the longest trace after the first 40 steps, and within them";
}

TEST(UnreadState, StaysCheapWhenItTakesDrawsOrSobolPoints) {
  RNGf32 rng;
  std::size_t dimension = 0;
  expect_steady([&](Arrayf32& s) { s += rng_normal_make(rng, 64); });
  expect_steady([&](Arrayf32& s) { s += Sobol(1).uniform<float>(dimension++, 64); });
}

TEST(UnreadState, StaysCheapThroughLoopsWritesSortsAndProducts) {
  const auto matrix = SparseMatrix<float>::from_triplets(64, 64, {{0, 1, 1}, {1, 0, 1}});
  expect_steady([](Arrayf32& s) { parallel_for(63, [&](auto i) { s[i] = s[i + 1]; }); });
  expect_steady([](Arrayf32& s) {
    const auto body = [&](auto) { s += 1; };
    for_range(0, 3, body, s);
  });
  expect_steady([](Arrayf32& s) { s[3] += 1; });
  expect_steady([](Arrayf32& s) { s = sort(-s); });
  expect_steady([&](Arrayf32& s) { s = matmul(matrix, s); });
  expect_steady([](Arrayf32& s) { s = shift(s, Axis::X, 1) + 1; });
}

TEST(UnreadState, StaysCheapWhenTheSummarySeesOnlyAPartOfIt) {
  Arrayf32 velocity = ones_f32(64), rate = 1;
  expect_steady([&](Arrayf32& position) {
    velocity -= 0.01F * position;
    position += 0.01F * velocity;
  });
  expect_steady([&](Arrayf32& s) { s += (rate *= 0.5F); });
  std::vector<Arrayf32> parts(40, ones_f32(64));
  expect_steady([&](Arrayf32& s) {
    for (Arrayf32& part : parts) s += sum(part *= 0.5F);
  });
}

TEST(UnreadState, StaysCheapWhenAStepIsOnlyAView) {
  expect_steady([](Arrayf32& s) { s = shift(s, Axis::X, 1); });
  expect_steady([](Arrayf32& s) { s = reverse(s); });
}

TEST(UnreadState, StaysCheapAsASlidingWindow) {
  expect_steady([](Arrayf32& s) { s = concat({s.slice(Axis::X, 1, 64), make({1.0F})}, Axis::X); });
  expect_steady([](Arrayf32& s) { s = with_slice(s, Axis::X, 5, make({1.0F})); });
}

using Builds = OnJit;

TEST_F(Builds, StopWhileAStateIsSteppedAThousandTimes) {
  Arrayi32 state = make({0, 1, 2});
  for (int step = 1; step <= 1000; ++step) {
    if (step == 11) reset_stats();
    state = state + 1;
    ASSERT_EQ(sum(2 * state).read_scalar(), 6 * step + 6);
  }
  EXPECT_EQ(stats().kernels_built, 0U);
  EXPECT_LE(stats().launches, 2 * 990U);
}

TEST_F(Builds, AreFewForAThousandFactorsAndAHundredLengths) {
  for (int k = 0; k < 1000; ++k) {
    // The factors pass through -1, 0, 1/2, 1 and 2.
    const float factor = static_cast<float>(k - 500) / 4;
    const std::vector<float> x(static_cast<std::size_t>(1 + k % 100 * 7), 3);
    ASSERT_EQ((make(x) * factor).to_vector(), std::vector<float>(x.size(), 3 * factor));
  }
  EXPECT_LE(stats().kernels_built, 2U);
}

TEST_F(Builds, AreFewForAnyOffsetBoundDimensionOrSparsityPattern) {
  for (int k = 2; k < 40; ++k) {
    SCOPED_TRACE(k);
    const auto at = static_cast<std::size_t>(k), size = 100 + at;
    const auto number = static_cast<float>(k);
    const Arrayf32 x = make(tabulate(size, [](int i, int, int, int) { return static_cast<float>(i); }));
    const auto matrix = SparseMatrix<float>::from_triplets(2, size, {{0, at, 2}, {1, 1, number}});
    Arrayf32 looped = zeros_f32(2), picked = zeros_f32(2);
    const auto body = [&](auto) { looped += 1; };
    for_range(1, k + 1, body, looped);
    parallel_for(2, [&](auto i) { picked[i] = x[k * i + k]; });
    expect_all(is(shift(x, Axis::X, -k).slice(Axis::X, at, at + 2), {2 * number, 2 * number + 1}),
               is(looped, {number, number}), is(picked, {number, 2 * number}),
               is(matmul(matrix, x), {2 * number, number}), is(Sobol().uniform<float>(at, 2), {0, 0.5F}));
  }
  EXPECT_LE(stats().kernels_built, 2U);
}

/// Larger than the memory of any machine, so that no allocation is tried.
class NoRoom : public OnEachEngine {
 protected:
  const Arrayf32 huge = index_f32(0, std::size_t{1} << 50);
  /// The first digits of 2^52. A message may count a small operand too.
  const std::string bytes = "4503599627370";
};
STEEP_ON_BOTH_ENGINES(NoRoom);

TEST_P(NoRoom, GivesTheSizeEachTimeAndLeavesSmallJobsWorking) {
  const Scratch folder;
  std::ostringstream text;
  for (int attempt = 0; attempt < 2; ++attempt) {
    expect_error<OutOfMemory>([&] { eval(huge + 1); }, bytes);
    expect_error<OutOfMemory>([&] { eval(sum(sort(huge))); }, bytes);
    expect_error<OutOfMemory>([&] { eval(histogram(make({1.0F}), huge.size() / 2, 0, 1)); }, bytes);
    expect_error<OutOfMemory>([&] { text << huge; }, bytes);
    expect_error<OutOfMemory>([&] { save_npy(folder / "huge.npy", huge); }, bytes);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THAT((make({4, 5}) + 1).to_vector(), ElementsAre(5, 6));
}

TEST_P(NoRoom, ForTheVectorOfAReadIsOutOfMemoryToo) {
  expect_error<OutOfMemory>([&] { huge.to_vector(); }, bytes);
}

}  // namespace
}  // namespace steep::test
