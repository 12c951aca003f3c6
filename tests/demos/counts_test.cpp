// What the four demos cost, in launches, builds and bytes.
#include "demos/cg.hpp"
#include "demos/kirchhoff.hpp"
#include "demos/option.hpp"
#include "demos/pi.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using DemoCounts = OnJit;

constexpr std::size_t kPaths = 1 << 18;
// The partial sums take 8 bytes for each chunk of 1,024 elements, at the most.
constexpr std::size_t kFarBelowAnArray = kPaths * sizeof(float) / 100;

std::string source_of(const Arrayf32& array) {
  const std::string text = explain(array);
  return text.substr(text.find("source:"));
}

TEST_F(DemoCounts, PiTakesTwoLaunchesAndNoArray) {
  EXPECT_NEAR(demo::estimate_pi(kPaths, 1).read_scalar(), 3.14159, 0.015);
  EXPECT_LE(stats().launches, 2U);
  EXPECT_LT(stats().peak_device_bytes, kFarBelowAnArray);
}

TEST_F(DemoCounts, PiStoresNothingWithEveryVariableInScope) {
  RNGf32 G(RNG_PHILOX, 1);
  const Arrayf32 X = rng_uniform_make(G, kPaths, 1, 0.0, 1.0), Y = rng_uniform_make(G, kPaths, 1, 0.0, 1.0);
  const Arrayf32 distance = sqrt(X * X + Y * Y);
  const Arrayf32 inside = (distance <= 1.0f);
  const Arrayf32 pi = 4.0f * sum(inside) / kPaths;
  EXPECT_NEAR(pi.read_scalar(), 3.14159, 0.015);
  EXPECT_LE(stats().launches, 2U);
  EXPECT_LT(stats().peak_device_bytes, kFarBelowAnArray);
}

TEST_F(DemoCounts, TheOptionTakesTwoLaunchesAndNoArray) {
  EXPECT_NEAR(demo::price({}, kPaths, 100, 0).read_scalar(), 2.1334, 0.025);
  EXPECT_LE(stats().launches, 2U);
  EXPECT_LT(stats().peak_device_bytes, kFarBelowAnArray);
}

TEST_F(DemoCounts, TheOptionStoresNothingWithEveryVariableInScope) {
  RNGf32 rng;
  Arrayf32 U = Arrayf32::zeros(kPaths), step;
  for (int k = 0; k < 100; ++k) {
    step = rng_normal_make(rng, kPaths);
    U += step;
  }
  const Arrayf32 drift = std::log(60.0) + (0.08 - 0.045) * 0.25, vol = 0.3 * sqrt(Arrayf32(0.0025));
  const Arrayf32 S1 = exp(drift + vol * U), S2 = exp(drift - vol * U);
  const Arrayf32 payoff = 0.5 * (max(0, S1 - 65) + max(0, S2 - 65));
  const Arrayf32 price = std::exp(-0.02) * mean(payoff);
  EXPECT_NEAR(price.read_scalar(), 2.1334, 0.025);
  EXPECT_LE(stats().launches, 2U);
  EXPECT_LT(stats().peak_device_bytes, kFarBelowAnArray);
}

TEST_F(DemoCounts, TheOptionHasOneSourceForAnyNumberOfSteps) {
  EXPECT_EQ(source_of(demo::price({}, kPaths, 100, 0)), source_of(demo::price({}, kPaths, 100'000, 0)));
}

TEST_F(DemoCounts, TheOptionWithManyStepsTakesTwoLaunches) {
  EXPECT_NEAR(demo::price({}, 2048, 100'000, 0).read_scalar(), 2.1334, 0.3);
  EXPECT_LE(stats().launches, 2U);
}

TEST_F(DemoCounts, ANewSeedScalarOrSizeBuildsNothing) {
  const auto run = [](std::size_t size, int steps, std::uint64_t seed, double strike) {
    eval(demo::estimate_pi(size, seed));
    eval(demo::price({.strike = strike}, size, steps, seed));
  };
  run(1000, 10, 1, 65);
  reset_stats();
  run(1000, 10, 2, 65);
  run(1000, 10, 1, 60);
  run(100'001, 10, 1, 65);
  run(7, 333, 1, 65);
  EXPECT_EQ(stats().kernels_built, 0U);
}

TEST_F(DemoCounts, KirchhoffIsOneRolledKernelForAnySize) {
  const auto data = [](std::size_t samples, std::size_t traces) {
    return make({samples, traces}, std::vector<float>(samples * traces, 1));
  };
  const Arrayf32 image = demo::migrate(data(64, 48));
  EXPECT_THAT(source_of(image), testing::HasSubstr("for (int pass0"));
  EXPECT_EQ(image.to_vector(), std::vector<float>(64 * 48, 48));
  EXPECT_EQ(stats().launches, 1U);

  reset_stats();
  EXPECT_EQ(demo::migrate(data(37, 37)).to_vector(), std::vector<float>(37 * 37, 37));
  EXPECT_EQ(stats().launches, 1U);
  EXPECT_EQ(stats().kernels_built, 0U);
}

TEST_F(DemoCounts, ConjugateGradientBuildsNothingAfterItsThirdIteration) {
  constexpr int kIterations = 30;
  const Arrayf32 A = demo::kms_matrix(300, 0.1f), b = matmul(A, ones_f32(300));
  eval(A, b);
  int iteration = 0;
  const Arrayf32 x = demo::solve(A, b, [&](double) {
    if (++iteration == 3) reset_stats();
    return iteration < kIterations;
  });
  EXPECT_THAT(x.to_vector(), testing::Each(testing::FloatNear(1, 0.01f)));
  EXPECT_EQ(stats().kernels_built, 0U);
  EXPECT_LE(stats().launches, 4U * (kIterations - 3));
  EXPECT_EQ(stats().uploads, 0U);
  EXPECT_LT(stats().peak_device_bytes, (300 * 300 + 12 * 300) * sizeof(float));
}

// PeakStream's own solver reads the residual of the iteration before.
TEST_F(DemoCounts, ASolverThatReadsOneIterationBehindAlsoSettles) {
  const Arrayf32 A = demo::kms_matrix(300, 0.1f), b = matmul(A, ones_f32(300));
  eval(A, b);
  Arrayf32 x = Arrayf32::zeros(300), r = b, p = b, new_rr = dot_product(r, r);
  for (int iteration = 1; iteration <= 30; ++iteration) {
    const Arrayf32 rr = new_rr;
    {
      const Arrayf32 Ap = matmul(A, p), dp = dot_product(p, Ap);
      x = x + p * (rr / dp);
      r = r - Ap * (rr / dp);
      new_rr = dot_product(r, r);
      p = r + p * (new_rr / rr);
    }
    EXPECT_GT(rr.read_scalar(), 0);
    if (iteration == 3) reset_stats();
  }
  EXPECT_EQ(stats().kernels_built, 0U);
  EXPECT_THAT(x.to_vector(), testing::Each(testing::FloatNear(1, 0.01f)));
}

[[noreturn]] void interpret_a_large_pi() {
  const UseEngine interpreter(Engine::Interpreter);
  const float pi = demo::estimate_pi(std::size_t{1} << 28, 1).read_scalar();
  // The peak that getrusage gives includes that of the process which started this one.
  const std::string status = read_file("/proc/self/status"), label = "VmHWM:";
  const long peak = 1024 * std::stol(status.substr(status.find(label) + label.size()));
  std::fprintf(stderr, "pi %.3f, %s", pi, peak < 100'000'000 ? "under 100 MB" : "too much memory");
  std::exit(0);
}

TEST(DemoMemory, TheInterpreterRunsALargePiInUnder100MB) {
  EXPECT_EXIT(interpret_a_large_pi(), testing::ExitedWithCode(0), "pi 3.14[12], under 100 MB");
}

}  // namespace
}  // namespace steep::test
