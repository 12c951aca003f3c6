// Host loops become loops in a kernel, with the interpreter's bits and no array in memory.
#include <functional>

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

constexpr std::size_t kPaths = 20'011;

using Loop = std::function<Arrayf32(int steps)>;

std::string source_of(const Loop& loop, int steps) {
  const UseEngine jit(Engine::Jit);
  const std::string text = explain(sum(loop(steps)));
  return text.substr(text.find("source:"));
}

/// Rolled means that ten times the steps is the same source. Fused means two launches and no array.
void expect_rolled_and_fused(const Loop& loop, int steps = 24) {
  EXPECT_EQ(source_of(loop, steps), source_of(loop, 10 * steps));
  reset_stats();
  expect_same_bits([&] { return sum(loop(steps)); });
  EXPECT_LE(stats().launches, 2U);
  EXPECT_LT(stats().peak_device_bytes, kPaths * sizeof(float) / 4);
}

TEST(Rolling, CarriesTwoArrays) {
  expect_rolled_and_fused([](int steps) {
    RNGf32 rng;
    Arrayf32 spot = Arrayf32::full(kPaths, 100), average = Arrayf32::zeros(kPaths);
    for (int k = 0; k < steps; ++k) {
      spot *= exp(0.01f * rng_normal_make(rng, kPaths));
      average += spot;
    }
    return average + spot;
  });
}

TEST(Rolling, FollowsABodyThatAlternates) {
  expect_rolled_and_fused([](int steps) {
    RNGf32 rng;
    Arrayf32 x = Arrayf32::zeros(kPaths);
    for (int k = 0; k < steps; ++k)
      x = k % 2 == 0 ? x + rng_normal_make(rng, kPaths) : max(x, rng_uniform_make(rng, kPaths));
    return x;
  });
}

TEST(Rolling, NestsLoops) {
  expect_rolled_and_fused([](int steps) {
    RNGf32 rng;
    Arrayf32 x = Arrayf32::zeros(kPaths), highest = Arrayf32::zeros(kPaths);
    for (int date = 0; date < steps; ++date) {
      for (int k = 0; k < steps / 3; ++k)
        x += (0.1f + 0.001f * static_cast<float>(date * k + k)) * rng_normal_make(rng, kPaths);
      highest = max(highest, x);
    }
    return highest;
  });
}

TEST(Rolling, TakesCoefficientsFromAHostTable) {
  expect_rolled_and_fused([](int steps) {
    std::vector<Arrayf32> table;
    for (int k = 1; k <= steps; ++k) table.emplace_back(1.0 / k);
    RNGf32 rng;
    Arrayf32 x = 0;
    for (const Arrayf32& coefficient : table) x += coefficient * rng_normal_make(rng, kPaths);
    return x;
  });
}

TEST(Rolling, CarriesValuesFromTwoPassesBack) {
  expect_rolled_and_fused(
      [](int steps) {
        Arrayf32 before = index_f32(0, kPaths), now = before + 1;
        for (int k = 0; k < steps; ++k) before = std::exchange(now, 1.99f * now - before);
        return now;
      },
      100);
}

TEST(Rolling, FindsALongBody) {
  expect_rolled_and_fused(
      [](int steps) {
        Arrayf32 x = index_f32(0, kPaths) / kPaths;
        for (int k = 0; k < steps; ++k) {
          // The Thue-Morse sequence has no period.
          for (unsigned j = 0; j < 100; ++j) x = std::popcount(j) % 2 == 0 ? 0.5f * x : x + 0.25f;
        }
        return x;
      },
      8);
}

TEST(Rolling, StepsThroughSlicesOfAStoredArray) {
  const auto total = [] {
    RNGf32 rng;
    const Arrayf32 rows = rng_uniform_make(rng, {37, 200});
    eval(rows);
    reset_stats();
    Arrayf32 x = Arrayf32::zeros(37);
    for (std::size_t y = 0; y < 200; ++y) x = 0.5f * x + rows.slice(Axis::Y, y, y + 1);
    return x;
  };
  expect_same_bits(total);
  EXPECT_EQ(stats().launches, 1U);
}

TEST(Rolling, KeepsAValueFromTheMiddleOfALoop) {
  expect_same_bits([] {
    RNGf32 rng;
    Arrayf32 x = Arrayf32::zeros(100), halfway;
    for (int k = 0; k < 40; ++k) {
      x += rng_normal_make(rng, 100);
      if (k == 17) halfway = x;
    }
    return x * halfway;
  });
}

TEST(Rolling, LeavesALoopThatReadsItsNeighboursAsLaunchesOfOneKernel) {
  const auto smoothed = [](int steps) {
    Arrayf32 u = make({0.0f, 9.0f, 0.0f, 0.0f, 3.0f, 0.0f, 0.0f});
    for (int k = 0; k < steps; ++k) u = (shift(u, Axis::X, 1) + u + shift(u, Axis::X, -1)) / 3;
    return u;
  };
  reset_stats();
  expect_same_bits([&] { return smoothed(1000); });
  EXPECT_LE(stats().launches, 1000U);
  EXPECT_LE(stats().kernels_built, 4U);
}

}  // namespace
}  // namespace steep::test
