// Which device is used, and what is said, when the drivers at hand are poor or cannot start.
#include <algorithm>

#include "driver.hpp"
#include "jit/device/device.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tools.hpp"

namespace steep::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int kWorthAKernel = 1 << 22;

/// These tests hide every other driver.
class PoCL : public testing::Test {
 protected:
  void SetUp() override {
    const auto is_pocl = [](const auto& device) { return device.platform.starts_with("Portable Computing Language"); };
    if (std::ranges::none_of(detail::jit::list_devices(), is_pocl)) STEEP_SKIP_OUTSIDE_CI("this system has no PoCL");
  }
};
using AGraphicsEmulator = PoCL;

const Scenario kNoHome("no home", [] {
  driver::quirks.only_pocl = true;
  unsetenv("POCL_CACHE_DIR");
  unsetenv("XDG_CACHE_HOME");
  setenv("HOME", "/dev/null/home", 1);
  EXPECT_EQ(sum(ones_f32(kWorthAKernel) * 2).read_scalar(), 2 * kWorthAKernel);
  const UseEngine jit(Engine::Jit);
  expect_error<DeviceError>([] { eval(ones_f32(5) * 2); }, "POCL_CACHE_DIR");
});

TEST_F(PoCL, ThatCannotWriteItsCacheIsNamedWithTheRemedy) {
  EXPECT_THAT(run(kNoHome, {{"STEEP_DEVICE", ""}}).lines("steep warning"), ElementsAre(HasSubstr("POCL_CACHE_DIR")));
}

const Scenario kBesideAnEmulator("beside an emulator", [] {
  driver::quirks.only_pocl = driver::quirks.first_is_llvmpipe = driver::quirks.first_is_gpu = true;
  ASSERT_EQ(devices().size(), 2U);
  ASSERT_THAT(devices()[0].name, HasSubstr("llvmpipe"));
  EXPECT_EQ(current_device().value_or(DeviceInfo{}).name, devices()[1].name);
});

TEST_F(AGraphicsEmulator, IsNotTheDefaultBesideAnotherDevice) {
  const Outcome outcome = run(kBesideAnEmulator, {{"STEEP_DEVICE", ""}, {"POCL_DEVICES", "basic basic"}});
  EXPECT_THAT(outcome.lines("steep warning"), IsEmpty());
}

const Scenario kOnlyAnEmulator("only an emulator", [] {
  driver::quirks.only_pocl = driver::quirks.first_is_llvmpipe = true;
  EXPECT_EQ(sum(ones_f32(kWorthAKernel) * 2).read_scalar(), 2 * kWorthAKernel);
});

TEST_F(AGraphicsEmulator, RunsTracesOnlyIfAskedForAndWarnsOfItsLoops) {
  const Outcome unasked = run(kOnlyAnEmulator, {{"STEEP_DEVICE", ""}});
  EXPECT_EQ(unasked.stats.jit_traces, 0U);
  EXPECT_THAT(unasked.lines("steep warning"), Contains(HasSubstr("so the interpreter runs this work")));
  const Outcome asked = run(kOnlyAnEmulator, {{"STEEP_DEVICE", "llvmpipe"}});
  EXPECT_EQ(asked.stats.jit_traces, 1U);
  EXPECT_THAT(asked.lines("steep warning"), ElementsAre(HasSubstr("ends a kernel's loops")));
}

}  // namespace
}  // namespace steep::test
