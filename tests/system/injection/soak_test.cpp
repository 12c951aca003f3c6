// Runs many mixed traces, and watches what the process holds. STEEP_SOAK_TRACES sets their number.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "driver.hpp"
#include "jit/device/disk_cache.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

#ifdef __SANITIZE_ADDRESS__
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
extern "C" void __sanitizer_purge_allocator();
#endif

namespace steep::test {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

std::size_t heap_bytes() {
#ifdef __SANITIZE_ADDRESS__
  // Freed memory counts for as long as it is in quarantine.
  __sanitizer_purge_allocator();
  return __sanitizer_get_current_allocated_bytes();
#else
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#endif
}

class Workload {
 public:
  /// Each trace has a size and a number of its own, and its result is checked.
  void run(int trace) {
    const int n = 2 + static_cast<int>(static_cast<unsigned>(trace) * 2654435761U % 3000), k = trace % 1009;
    const UseEngine engine(trace % 3 == 0 ? Engine::Interpreter : Engine::Jit);
    const Arrayi32 i = index_i32(0, static_cast<std::size_t>(n));
    switch (trace % 10) {
      case 0:
        ASSERT_EQ(sum(i + k).read_scalar(), n * (n - 1) / 2 + n * k);
        break;
      case 1:
        ASSERT_EQ((make(std::vector<int>(i.size(), k)) * 2).to_vector().back(), 2 * k);
        break;
      case 2:
        ASSERT_EQ(max(sum(spread(i, {n, 2 + k % 5}), Axis::Y)).read_scalar(), (n - 1) * (2 + k % 5));
        break;
      case 3:
        ASSERT_EQ(max(stepped(i, 6 + k % 20)).read_scalar(), n + 5 + k % 20);
        break;
      case 4:
        // The state is never read by itself.
        state_ += 1;
        ASSERT_EQ(min(state_ * 2).read_scalar(), 2 * ++steps_);
        break;
      case 5:
        ASSERT_EQ(cumsum(i).to_vector().back(), n * (n - 1) / 2);
        break;
      case 6:
        ASSERT_THROW(gather(i, make({0, n + k})).to_vector(), IndexError);
        break;
      case 7:
        ASSERT_EQ(in_a_new_plan(i, trace / 10).to_vector().back(), n);
        break;
      case 8:
        ASSERT_EQ(through_a_kernel(i, trace).to_vector().back(), n + trace / kTracesForEachSource);
        break;
      default:
        eval(kept_[static_cast<std::size_t>(k) % kept_.size()] = rng_uniform_make(rng_, i.size()) * k);
    }
  }

  /// How many inline kernels have been built, up to and including a trace.
  static int sources_until(int trace) { return (trace - 8) / kTracesForEachSource + 1; }

 private:
  static constexpr int kTracesForEachSource = 2000;

  static Arrayi32 stepped(Arrayi32 x, int steps) {
    for (int step = 0; step < steps; ++step) x += 1;
    return x;
  }

  /// Views that change nothing give a trace a structure of its own, and leave its kernel's text as it is.
  static Arrayi32 in_a_new_plan(Arrayi32 x, int number) {
    for (int bit = 0; number >> bit != 0; ++bit)
      x = reshape(reshape(x, (number >> bit & 1) != 0 ? Shape(1, x.size()) : Shape(1, 1, x.size())), x.size());
    return x + 1;
  }

  static Arrayi32 through_a_kernel(Arrayi32 x, int trace) {
    CL("__kernel void add(__global int* a) { a[get_global_id(0)] += 1 + N; }", x,
       Define("N", trace / kTracesForEachSource), LocalWork(1))
        .run();
    return x;
  }

  Arrayi32 state_ = zeros_i32(500);
  int steps_ = 0;
  RNGf32 rng_;
  std::array<Arrayf32, 16> kept_;
};

const Scenario kSoak("soak", [] {
  const int traces = std::stoi(std::getenv("STEEP_SOAK_TRACES"));

  // By the middle, the cache of plans is full.
  Workload workload;
  std::size_t heap_in_the_middle = 0;
  driver::Held in_the_middle;
  // By this trace every kind of work has come, so the JIT has all of its kernels. Only inline ones follow.
  const int all_kinds = std::min(traces / 2, 18'000);
  long generated = 0;
  for (int trace = 0; trace < traces && !testing::Test::HasFailure(); ++trace) {
    workload.run(trace);
    if (trace == all_kinds) generated = driver::held().kernels - Workload::sources_until(trace);
    if (trace != traces / 2) continue;
    heap_in_the_middle = heap_bytes();
    in_the_middle = driver::held();
  }

  const driver::Held held = driver::held();
  const std::uintmax_t on_disk = detail::jit::DiskCache::usage(std::getenv("STEEP_CACHE_DIR")).bytes;
  fmt::print(
      "{} traces. In the middle: {} bytes of heap, {}.\nAt the end: {} bytes of heap, {}; {} bytes on disk; a peak of "
      "{} on the device.\n",
      traces, heap_in_the_middle, to_string(in_the_middle), heap_bytes(), to_string(held), on_disk,
      stats().peak_device_bytes);
  const auto new_kernels = static_cast<std::size_t>(std::max(0L, held.kernels - in_the_middle.kernels));
  EXPECT_LE(heap_bytes(), heap_in_the_middle + 2 * kMiB + new_kernels * kMiB / 4);
  // The device keeps the last 256 programs.
  EXPECT_LE(held.kernels, generated + std::min(256, Workload::sources_until(traces - 1)));
  EXPECT_LE(held.buffers, 256 + 32);
  EXPECT_EQ(held.events, 0);
  EXPECT_LE(stats().peak_device_bytes, kMiB);
  EXPECT_LE(on_disk, detail::jit::DiskCache::kDefaultCapacity);
});

TEST(Soak, KeepsHostMemoryDeviceMemoryAndTheCachesBounded) {
  const char* const traces = std::getenv("STEEP_SOAK_TRACES");
  const Scratch folder;
  // A program that PoCL finds in its own cache holds 2 MB until it is released, which would hide a leak of Steep's.
  // PoCL reads these settings once, so the soak needs a process that no other test has used.
  const Outcome outcome = run(kSoak, {{"POCL_KERNEL_CACHE", "0"},
                                      {"POCL_CACHE_DIR", folder / "pocl"},
                                      {"STEEP_CACHE_DIR", folder / "steep"},
                                      {"STEEP_SOAK_TRACES", traces != nullptr ? traces : "36000"}});
  fmt::print("{}", outcome.output);
}

}  // namespace
}  // namespace steep::test
