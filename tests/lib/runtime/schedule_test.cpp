// Which engine takes a trace, and what happens when there is no device or no memory.
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Scheduling : public testing::Test {
 protected:
  Scheduling() { reset_stats(); }

 private:
  UseEngine engine_{Engine::Auto};
};

TEST_F(Scheduling, SmallHostWorkIsInterpreted) {
  EXPECT_EQ(sum(make({1, 2, 3}) * 2).read_scalar(), 12);
  EXPECT_EQ(stats().interpreted_traces, 1U);
  EXPECT_EQ(stats().jit_traces, 0U);
}

TEST_F(Scheduling, LargeWorkAndWorkOnDeviceDataGoToTheJit) {
  const Arrayi32 total = sum(index_i32(0, 1 << 22) & 1);
  eval(total);
  EXPECT_THAT(explain(total + 1), AllOf(HasSubstr("engine: jit"), HasSubstr("on the device")));
  EXPECT_EQ((total + 1).read_scalar(), (1 << 21) + 1);
  EXPECT_EQ(stats().jit_traces, 2U);
  EXPECT_EQ(stats().interpreted_traces, 0U);
}

TEST_F(Scheduling, ExplainShowsTheSourceAndRunsNothing) {
  const std::string text = explain(sum(exp(index_f32(0, 1 << 22))));
  EXPECT_THAT(text, AllOf(HasSubstr("reason: the work is large"), HasSubstr("a reduction over 4194304"),
                          HasSubstr("__kernel"), HasSubstr("bits: the same")));
  const UseMath fast(Math::Fast);
  EXPECT_THAT(explain(sin(ones_f32(3))),
              AllOf(HasSubstr("engine: interpreter"), HasSubstr("may differ between engines, because of Math::Fast")));
  EXPECT_EQ(stats().launches + stats().kernels_built + stats().interpreted_traces, 0U);
}

TEST_F(Scheduling, AfterOutOfMemoryTheSameReadCanSucceed) {
  Options options;
  options.memory_limit = 1 << 20;
  init(options);
  const Arrayf32 large = cumsum(ones_f32(1 << 22));
  const UseEngine jit(Engine::Jit);
  expect_error<OutOfMemory>([&] { eval(large); }, "needs 16777216 bytes");
  init();
  EXPECT_EQ(large.to_vector().back(), 1 << 22);
}

[[noreturn]] void touch_only_small_arrays() {
  Arrayf32 x = make({1.0f, 2.0f});
  for (int k = 0; k < 1000; ++k) eval(x = x / norm(x));
  bool driver_loaded = false;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    driver_loaded |= line.find("pocl") != std::string::npos || line.find("nvidia") != std::string::npos;
  std::exit(driver_loaded ? 1 : 0);
}

TEST_F(Scheduling, SmallArraysNeverStartOpenCL) {
  EXPECT_EXIT(touch_only_small_arrays(), testing::ExitedWithCode(0), "");
}

[[noreturn]] void run_with_no_opencl() {
  {
    const Scratch no_vendors;
    setenv("OCL_ICD_VENDORS", no_vendors.path().c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    for (int k = 0; k < 2; ++k) std::fprintf(stderr, "total %d\n", sum(ones_i32(1 << 22)).read_scalar());
    const auto report = [](const char* what, auto action) {
      try {
        action();
      } catch (const DeviceError& error) {
        std::fprintf(stderr, "%s: %s\n", what, error.what());
      }
    };
    Arrayf32 a = ones_f32(4);
    report("inline", [&] { CL("__kernel void k(__global float* a) {}") << a; });
    const UseEngine jit(Engine::Jit);
    report("jit", [&] { eval(a); });
    std::fprintf(stderr, "%zu devices\n", devices().size());
  }
  std::exit(0);
}

TEST_F(Scheduling, WithNoOpenCLAutoInterpretsAndSaysSoOnce) {
  EXPECT_EXIT(run_with_no_opencl(), testing::ExitedWithCode(0),
              "^steep warning: no OpenCL device[^\n]*\ntotal 4194304\ntotal 4194304\n"
              "inline: [^\n]*pocl-opencl-icd[^\n]*\njit: [^\n]*pocl-opencl-icd[^\n]*\n0 devices\n$");
}

[[noreturn]] void exit_with_queued_work() {
  static const Arrayf32 global = exp(index_f32(0, 1 << 22) * -0.001f);
  eval(global);
  std::exit(0);
}

TEST_F(Scheduling, AProgramCanExitWithWorkQueued) {
  EXPECT_EXIT(exit_with_queued_work(), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace steep::test
