// However a launch is divided, a reduction gives the interpreter's bits.
#include "jit/engine/runner.hpp"
#include "lib/runtime/context.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

Arrayf32 normals(Shape shape) {
  RNGf32 rng;
  Arrayf32 x = rng_normal_make(rng, shape);
  eval(x);
  return x;
}

void expect_sums_agree(Shape shape) {
  SCOPED_TRACE(testing::PrintToString(shape));
  expect_same_bits([&] { return sum(normals(shape), Axis::X); });
  expect_same_bits([&] { return sum(normals(shape), Axis::Y); });
  expect_same_bits(
      [&] { return variance(erfc(normals(shape)) + erf(normals(shape)) + normal_cdf(normals(shape)), Axis::X); });
}

TEST(Geometry, EveryLengthKeepsTheOrder) {
  for (const std::size_t length :
       std::vector<std::size_t>{2, 3, 63, 64, 65, 130, 1023, 1024, 1025, 4097, 16384, 16385, 70'001}) {
    expect_sums_agree({length, 5});
    expect_sums_agree({6, length});
  }
}

TEST(Geometry, ManyRowsThatEndWithinAChunkKeepTheOrder) {
  for (const std::size_t length : {4U, 60U, 68U, 512U, 1001U, 1028U}) {
    SCOPED_TRACE(length);
    const Arrayf32 x = normals({length, 700});
    expect_same_bits([&] {
      const Arrayf32 e = exp(x - max(x, Axis::X));
      return e / sum(e, Axis::X);
    });
  }
}

TEST(Geometry, ATuningChangesNoResult) {
  detail::jit::Runner& engine = detail::require_jit()->runner();
  for (const detail::jit::Tuning tuning : {detail::jit::Tuning{32, 1, 1}, {64, 64, 4}, {256, 100'000, 64}}) {
    engine.tune(tuning);
    expect_sums_agree({5000, 70});
    expect_sums_agree({70, 5000});
  }
  engine.tune(detail::jit::Tuning::defaults(engine.target().gpu));
}

TEST(Geometry, ATuningIsStoredForItsKernelShape) {
  const Scratch folder;
  Options options;
  options.cache_dir = folder.path();
  init(options);
  detail::jit::Device& device = detail::require_jit()->device();
  ASSERT_TRUE(save_tuning(device, true, {64, 512, 4}));
  EXPECT_EQ(load_tuning(device, true).items_per_unit, 512U);
  EXPECT_EQ(load_tuning(device, false).items_per_unit, detail::jit::Tuning::defaults(false).items_per_unit);
  // As release 0.1 wrote it.
  device.remember("tuning of the GPU shape", "128 4096 8\nKWG 16\n\n");
  const auto [group, items_per_unit, column_lanes] = load_tuning(device, true);
  EXPECT_THAT((std::array{group, items_per_unit, column_lanes}), testing::ElementsAre(128, 4096, 8));
  init();
}

TEST(SquareRoot, IsCorrectlyRoundedInEveryBinade) {
  std::vector<float> inputs, roots;
  for (std::uint64_t bits = 0; bits <= 0x7F800000; bits += 1021) {
    inputs.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    roots.push_back(std::sqrt(inputs.back()));
  }
  const UseEngine jit(Engine::Jit);
  EXPECT_TRUE(sqrt(make(inputs)).to_vector() == roots);
}

TEST(Geometry, ASmallMapRunsInTheLaunchOfTheReductionBeforeIt) {
  const UseLoopSettings stages_apart({LoopWay::Replayed});
  for (const std::size_t length : {2U, 1001U, 16383U, 16384U, 16385U}) {
    const Arrayf32 a = normals(length);
    reset_stats();
    expect_same_bits([&] { return a / norm(a); });
    // Elsewhere a long reduction takes two launches by itself.
    if (detail::require_jit()->runner().target().has_device_fence) {
      EXPECT_EQ(stats().launches, length <= 16384 ? 1U : 2U);
    }
  }
}

}  // namespace
}  // namespace steep::test
