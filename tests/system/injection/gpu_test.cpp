// What only GPUs' drivers get wrong, shown on any device.
#include "driver.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

const Scenario kHugeLaunch("huge launch", [] {
  driver::quirks.skips_launches = true;
  const UseEngine jit(Engine::Jit);
  eval(sum(index_f32(0, std::size_t{1} << 38)));
  EXPECT_GE(driver::launched().all_items, std::size_t{1} << 32);
  EXPECT_LT(driver::launched().most_items, std::size_t{1} << 32);
});

TEST(ALaunch, StaysBelowTwoToThe32WorkItems) { run(kHugeLaunch, {{"STEEP_KERNEL_SHAPE", "gpu"}}); }

}  // namespace
}  // namespace steep::test
