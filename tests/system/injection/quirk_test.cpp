// Drivers that lack a capability, or take a liberty that the specification gives them. Each needs a process of its own.
#include "driver.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kLarge = 1 << 22;

const Scenario kNoF64("no f64", [] {
  driver::quirks.no_f64 = true;
  EXPECT_EQ(mean(ones_f32(kLarge) * 3).read_scalar(), 3);
  EXPECT_EQ(stats().jit_traces, 1U);
  for (const double factor : {3, 5}) EXPECT_EQ(mean(ones_f64(kLarge) * factor).read_scalar(), factor);
  EXPECT_EQ(stats().jit_traces, 1U);
  const UseEngine jit(Engine::Jit);
  expect_error<DeviceError>([] { sum(ones_f64(5)).read_scalar(); }, "has no f64");
});

TEST(ADevice, WithoutF64LeavesDoublesToTheInterpreterAndSaysSoOnce) {
  EXPECT_THAT(run(kNoF64).lines("steep warning"), ElementsAre(HasSubstr("the device has no f64")));
}

const Scenario kNoAtomics("no atomics", [] {
  driver::quirks.no_long_atomics = true;
  EXPECT_THAT(histogram(index_i32(0, kLarge) % 2, 2, 0, 2).to_vector(), Each(kLarge / 2));
  EXPECT_EQ(stats().jit_traces, 0U);
  EXPECT_THAT(scatter_add(zeros_f32(2), index_i32(0, kLarge) % 2, 0.5F).to_vector(), Each(kLarge / 4));
  EXPECT_EQ(stats().jit_traces, 1U);
});

TEST(ADevice, WithoutLongAtomicsLeavesHistogramsToTheInterpreterButSumsFloats) {
  EXPECT_THAT(run(kNoAtomics).lines("steep warning"), ElementsAre(HasSubstr("no 64-bit atomics")));
}

const Scenario kTooOld("too old", [] {
  driver::quirks.language_1_1 = true;
  EXPECT_TRUE(devices().empty());
  EXPECT_EQ(sum(ones_f32(kLarge) * 2).read_scalar(), 2 * kLarge);
});

TEST(ADevice, OlderThanOpenCL12IsPassedOver) { run(kTooOld, {{"STEEP_DEVICE", ""}}); }

const Scenario kLiberties("liberties", [] {
  driver::quirks.writes_late = driver::quirks.copies_host_pointers = true;
  constexpr int kCount = 100'000;
  const UseEngine jit(Engine::Jit);
  // A vector's own memory is rarely aligned, so even a CPU device copies it.
  std::vector<Arrayi32> moved;
  for (int k = 1; k <= 4; ++k) {
    moved.push_back(make(std::vector<int>(1000 + 4 * static_cast<std::size_t>(k), k)));
    EXPECT_THAT((moved.back() + 1).to_vector(), Each(k + 1));
    EXPECT_THAT(moved.back().to_vector(), Each(k));
  }
  const Arrayf32 square = make({2, 2}, {1.0F, 2.0F, 3.0F, 4.0F}) + 0;
  EXPECT_THAT((matmul(square, square) + 1).to_vector(), ElementsAre(8, 11, 16, 23));
  const Arrayf32 large = make({65, 65}, std::vector<float>(std::size_t{65} * 65, 2)) + 0;
  EXPECT_THAT((matmul(large, large) + 1).to_vector(), Each(261));

  Options options;
  options.memory_limit = kCount;
  init(options);
  EXPECT_TRUE((make(std::vector<int>(kCount, 6)) + 1).to_vector() == std::vector<int>(kCount, 7));
});

TEST(ADriver, MayWriteLateAndKeepItsOwnCopyOfHostMemory) { run(kLiberties); }

const Scenario kSilentFailures("silent failures", [] {
  const UseEngine jit(Engine::Jit);
  driver::quirks.silent_build_failures = 4;
  expect_error<BuildError>([] { eval(index_i32(0, 3) * 2); }, "does not compile");
  driver::quirks.silent_build_failures = 3;
  EXPECT_THAT((index_i32(0, 3) * 2).to_vector(), ElementsAre(0, 2, 4));
});

TEST(ADriver, ThatFailsABuildAndNamesNoErrorIsAskedFourTimes) { run(kSilentFailures); }

}  // namespace
}  // namespace steep::test
