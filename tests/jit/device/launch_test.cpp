// Launches that are cut into parts, as those of 2^31 work items are, give the same bits.
#include "jit/device/device.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/context.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

/// It must take more launches than the work has steps.
template <class Compute>
void expect_same_bits_in_parts(std::uint64_t steps, Compute compute) {
  reset_stats();
  expect_same_bits(compute);
  EXPECT_GT(stats().launches, steps);
}

const Scenario kShortLaunches("short launches", [] {
  detail::jit::DeviceFacts facts = detail::jit::choose_device(Options().device).device;
  facts.largest_launch = 512;
  detail::use_device(std::make_shared<detail::jit::Device>(facts));

  const Arrayf32 a = jumbled_array<float>({601, 203}) / 7, flat = reshape(a, a.size());
  // Only a trace with a huge array in it can need so many work items.
  const auto wide = [&] { return a + index_f32(0, std::size_t{1} << 31).slice(Axis::X, 0, a.shape().width); };
  expect_same_bits_in_parts(1, [&] { return 3 * wide() + shift(a, Axis::Y, 1); });
  expect_same_bits_in_parts(2, [&] { return sum(wide()); });
  expect_same_bits_in_parts(2, [&] { return sum(wide(), Axis::Y); });
  // On NVIDIA's devices a long scan is one step, in tiles.
  expect_same_bits_in_parts(facts.nvidia_capability != 0 ? 1 : 7, [&] { return cumsum(reshape(wide(), a.size())); });
  expect_same_bits_in_parts(14, [&] { return argsort(flat); });
  // Its groups are squares that share their reads.
  expect_same_bits_in_parts(2, [&] {
    Arrayf32 product = zeros_f32(203, 203);
    parallel_for({203, 203}, [&](auto x, auto y) {
      Arrayf32 total = 0;
      for_range(0, 203, [&](auto k) { total += a(k, y) * a(x, k); }, total);
      product(x, y) = total;
    });
    return product;
  });
});

TEST(ALaunch, InPartsGivesTheSameBits) { run(kShortLaunches, {{"STEEP_KERNEL_SHAPE", "gpu"}}); }

}  // namespace
}  // namespace steep::test
