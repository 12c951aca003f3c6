// Which way a loop takes by itself, and what that costs in launches, builds and memory.
#include "demos/libor.hpp"
#include "loops.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Enough to keep any device busy.
constexpr std::size_t kPaths = 1 << 17;

class Ways : public OnJit {
 protected:
  static std::uint64_t launches_for(const Arrayf32& result) {
    reset_stats();
    eval(result);
    return stats().launches;
  }
};

struct Normals {
  Arrayf32 operator()() const { return rng_normal_make(*rng, paths); }

  RNGf32* rng;
  std::size_t paths;
};

TEST_F(Ways, TheLiborPriceTakesTwoLaunchesAndHoldsNoArrayOfRates) {
  RNGf32 rng;
  EXPECT_NEAR(demo::libor::price(Normals{&rng, kPaths}).read_scalar(), demo::libor::kPrice, 1);
  EXPECT_EQ(stats().launches, 2U);
  EXPECT_LT(peak_bytes(), 5 * kPaths * sizeof(float));
}

TEST_F(Ways, ABasketWithAFactorInEachStepTakesTwoLaunches) { EXPECT_EQ(launches_for(mean(basket(kPaths))), 2U); }

TEST_F(Ways, AHostLoopOverPathsTakesTwoLaunchesToo) {
  EXPECT_EQ(launches_for(mean(rates_by_path(kPaths, 30, true))), 2U);
}

TEST_F(Ways, BothSweepsOfThomasAreOneLaunchAndNoLengthBuildsAnother) {
  for (const Axis axis : {Axis::X, Axis::Y}) {
    EXPECT_EQ(launches_for(thomas(kPaths, 20, axis)), 1U);
    EXPECT_EQ(launches_for(thomas(kPaths, 33, axis)), 1U);
    EXPECT_EQ(stats().kernels_built, 0U);
  }
}

TEST_F(Ways, AMeanForEachDateStaysInTheKernelOfThePaths) {
  for (const bool on_host : {false, true}) {
    const std::uint64_t few = launches_for(expected_exposure(8 * kPaths, 20, on_host));
    EXPECT_LE(few, 12U);
    EXPECT_LE(launches_for(expected_exposure(8 * kPaths, 100, on_host)), few + 1);
  }
  EXPECT_THAT(explain(expected_exposure(8 * kPaths, 20, false)), HasSubstr("runs in a work item, because its 1048576"));
}

TEST_F(Ways, ASmallLoopIsOneLaunchWhateverItsPasses) {
  const std::uint64_t few = launches_for(wave(200, 5));
  EXPECT_LE(few, 3U);
  EXPECT_EQ(launches_for(wave(200, 500)), few);
  EXPECT_EQ(stats().kernels_built, 0U);
}

TEST_F(Ways, AStencilThatEndsInASmallWriteIsNotLeftToOneWorkItem) {
  Arrayf32 u = ones_f32(512, 512);
  const auto step = [&] {
    u = 0.25F * (shift(u, X, 1) + shift(u, X, -1) + shift(u, Y, 1) + shift(u, Y, -1));
    u(7, 3) += 1;
  };
  for_range(0, 100, step, u);
  EXPECT_THAT(explain(u), AllOf(HasSubstr("because"), testing::Not(HasSubstr("runs in a work item"))));
}

TEST_F(Ways, ASmallLoopKeepsItsTestOnTheDevice) {
  EXPECT_LE(launches_for(power_iteration(3000)), 3U);
  EXPECT_EQ(stats().downloads, 0U);
}

TEST_F(Ways, SeveralSmallStagesAreOneLaunch) { EXPECT_EQ(launches_for(loop_programs().at("SeveralStages")(100)), 1U); }

TEST_F(Ways, ALongLoopTakesSeveralLaunches) {
  const std::uint64_t whole = launches_for(wave(200, 50));
  const UseLoopSettings short_launches({.passes = 10});
  EXPECT_EQ(launches_for(wave(200, 50)), whole + 4);
}

TEST_F(Ways, ExplainSaysWhichWayALoopRunsAndWhy) {
  EXPECT_THAT(explain(basket(kPaths)),
              HasSubstr("runs in a work item, because its 131072 elements along the width are independent"));
  EXPECT_THAT(explain(wave(200, 5)),
              HasSubstr("runs in one launch, because no axis is independent, and its stages are short"));
  EXPECT_THAT(explain(wave(1 << 20, 5)),
              AllOf(HasSubstr("is replayed, because"), HasSubstr("take longer than a launch")));
}

}  // namespace
}  // namespace steep::test
