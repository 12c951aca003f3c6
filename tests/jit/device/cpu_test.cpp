// What only a CPU device has: pinned threads, and stores that skip the cache.
#include <sched.h>

#include <filesystem>

#include "jit/device/device.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/context.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

/// Thread 0 is the caller.
std::vector<int> cores_of(pid_t thread) {
  cpu_set_t allowed{};
  std::vector<int> cores;
  EXPECT_EQ(sched_getaffinity(thread, sizeof allowed, &allowed), 0);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

void expect_pinned_threads(bool is_wanted) {
  const std::vector<int> all = cores_of(0);
  const detail::jit::DeviceFacts facts = detail::require_jit()->device().facts();
  std::vector<int> taken;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::vector<int> own = cores_of(std::stoi(task.path().filename()));
    if (own != all) taken.insert(taken.end(), own.begin(), own.end());
  }
  const bool suits = facts.is_pocl && facts.shares_host_memory && all.size() > 1 && facts.compute_units == all.size();
  EXPECT_THAT(taken, testing::UnorderedElementsAreArray(is_wanted && suits ? all : std::vector<int>{}));
  EXPECT_EQ(cores_of(0), all);
}

const Scenario kPins("pins", [] { expect_pinned_threads(true); });
const Scenario kPinsNothing("pins nothing", [] { expect_pinned_threads(false); });

TEST(PoclThreads, GetACoreEach) { run(kPins); }
TEST(PoclThreads, AreLeftAloneIfTheUserSaysSo) { run(kPinsNothing, {{"POCL_AFFINITY", "0"}}); }

const Scenario kSmallCache("small cache", [] {
  detail::jit::DeviceFacts facts = detail::jit::choose_device(Options().device).device;
  facts.cache_bytes = 4096;
  detail::use_device(std::make_shared<detail::jit::Device>(facts));
  for (const std::size_t size : {1024U, 1025U, 100'003U}) {
    const Arrayf32 a = jumbled_array<float>(size);
    expect_same_bits([&] { return 3 * a + 1; });
    expect_same_bits([&] { return cast<double>(a) / 3; });
  }
});

TEST(AMap, ThatIsLargerThanTheCacheGivesTheSameBits) { run(kSmallCache); }

}  // namespace
}  // namespace steep::test
