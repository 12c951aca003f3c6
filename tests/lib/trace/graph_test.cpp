// Long, wide and shared graphs stay cheap, and arrays behave as values.
#include <pthread.h>

#include <functional>
#include <thread>

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using Graph = OnEachEngine;

void on_a_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread{};
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_P(Graph, AMillionStepsNeedNoDeepStack) {
  // The driver's compiler may need a large stack, so the kernel is built here.
  const auto count = [](int steps) {
    Arrayi32 x = make({0});
    for (int k = 0; k < steps; ++k) x = x + 1;
    return x;
  };
  EXPECT_EQ(count(1000).read_scalar(), 1000);
  on_a_small_stack([&] {
    const UseEngine engine(GetParam());
    EXPECT_EQ(count(1'000'000).read_scalar(), 1'000'000);
    (void)count(400'000);
  });
}

TEST_P(Graph, ASharedOperandIsVisitedOnce) {
  Arrayf32 x = 1;
  for (int k = 0; k < 100; ++k) x = x + x;
  EXPECT_EQ(x.read_scalar(), 0x1p100f);
}

TEST_P(Graph, ThousandsOfArraysOrNumbersAddUp) {
  Arrayi32 arrays = zeros_i32(3), numbers = zeros_i32(3);
  for (int k = 1; k <= 2000; ++k) arrays += make({k, 2 * k, 3 * k});
  EXPECT_THAT(arrays.to_vector(), testing::ElementsAre(2'001'000, 4'002'000, 6'003'000));
  // These signs have no period, so the numbers cannot come from a rolled loop's table.
  int expected = 0;
  for (unsigned k = 1; k <= 600; ++k) {
    const bool odd = std::popcount(k) % 2 == 1;
    numbers = odd ? numbers + k : numbers ^ k;
    expected = odd ? expected + static_cast<int>(k) : expected ^ static_cast<int>(k);
  }
  EXPECT_THAT(numbers.to_vector(), testing::Each(expected));
}

TEST_P(Graph, ACopyNeverSeesLaterChanges) {
  std::vector<float> host{1, 2, 3};
  Arrayf32 a = make1(3, host.data());
  host.assign(3, -1);
  const Arrayf32 copy = a, pending = a * 10;
  a += 100;
  EXPECT_THAT(a.to_vector(), testing::ElementsAre(101, 102, 103));
  EXPECT_THAT(copy.to_vector(), testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(pending.to_vector(), testing::ElementsAre(10, 20, 30));
}

TEST_P(Graph, StateThatIsNeverReadStillCostsTheSameInEachStep) {
  Arrayf32 state = index_f32(0, 100);
  std::size_t longest = 0;
  for (int step = 0; step < 200; ++step) {
    state = 0.5f * state + 1;
    const Arrayf32 summary = sum(state * state);
    const std::string text = explain(summary);
    longest = std::max<std::size_t>(longest, static_cast<std::size_t>(std::ranges::count(text, '%')));
    eval(summary);
  }
  EXPECT_LT(longest, 40U);
  EXPECT_THAT(state.to_vector(), testing::Each(2));
}

TEST_P(Graph, ThreadsCanShareALazyInput) {
  const Arrayi64 shared = index_i64(0, 1000) * 2;
  std::vector<std::int64_t> totals(8);
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (std::int64_t k = 0; k < 8; ++k) {
    threads.emplace_back([&, k] {
      const UseEngine engine(GetParam());
      for (int repeat = 0; repeat < 20; ++repeat) totals[static_cast<std::size_t>(k)] += sum(shared + k).read_scalar();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t k = 0; k < 8; ++k) EXPECT_EQ(totals[k], static_cast<std::int64_t>(20 * (999'000 + 1000 * k)));
}

STEEP_ON_BOTH_ENGINES(Graph);

using Keeping = OnJit;

TEST_F(Keeping, AHeldArrayIsStoredWhenItIsNeededAgain) {
  constexpr std::size_t kSize = 100'000, kBytes = kSize * sizeof(float);
  const Arrayf32 held = sqrt(index_f32(0, kSize));
  eval(sum(held));
  EXPECT_LT(stats().peak_device_bytes, kBytes);
  eval(max(held));
  EXPECT_GE(stats().peak_device_bytes, kBytes);
  EXPECT_THAT(explain(held), testing::HasSubstr("computed already"));
}

TEST_F(Keeping, ASumOfManyLargeArraysDoesNotPinThemAll) {
  constexpr std::size_t kSize = 16 << 20, kCount = 24;
  const std::vector<float> ones(kSize, 1);
  Arrayf32 total = Arrayf32::zeros(kSize);
  for (std::size_t k = 0; k < kCount; ++k) total += make(ones);
  EXPECT_EQ(min(total).read_scalar(), kCount);
  EXPECT_LE(stats().peak_device_bytes, 8 * kSize * sizeof(float));
}

}  // namespace
}  // namespace steep::test
