// Tries one setting at a time on a few typical workloads, and keeps what is clearly faster.
#include "tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <limits>
#include <steep/steep.hpp>

#include "jit/engine/runner.hpp"
#include "lib/runtime/context.hpp"

namespace {

using namespace steep;
using detail::jit::Tuning;

// A smaller gain may be noise, and then the default is the safer choice.
constexpr double kClearlyFaster = 0.98;

struct Measurement {
  double milliseconds;
  std::uint64_t fingerprint;  // of the result
};

template <class Compute>
Measurement measure(const Compute& compute) {
  constexpr int kRuns = 7;
  Measurement best{std::numeric_limits<double>::infinity(),
                   sum(cast<std::uint64_t>(cast<std::int64_t>(compute() * 0x1p24f))).read_scalar()};
  for (int run = 0; run < kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    eval(compute());
    finish();
    best.milliseconds = std::min(
        best.milliseconds, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

void show(std::string_view setting, double milliseconds, bool kept) {
  fmt::print("  {:<64} {:>9.3f} ms{}\n", setting, milliseconds, kept ? "  *" : "");
  std::fflush(stdout);
}

/// The geometric mean of the times of a map, a stencil and three sums.
Measurement measure_launches(const Arrayf32& a) {
  const std::vector<std::function<Arrayf32()>> workloads{
      [&] { return a * a + 1; }, [&] { return a + shift(a, Axis::X, 1) + shift(a, Axis::Y, 1); },
      [&] { return sum(a); }, [&] { return sum(a, Axis::X); }, [&] { return sum(a, Axis::Y); }};
  Measurement all{1, 0};
  for (const auto& workload : workloads) {
    const Measurement one = measure(workload);
    all = {all.milliseconds * std::pow(one.milliseconds, 1.0 / static_cast<double>(workloads.size())),
           all.fingerprint + one.fingerprint};
  }
  return all;
}

void tune_launches(detail::jit::Runner& runner, Tuning& tuned) {
  struct Setting {
    const char* name;
    std::size_t Tuning::* field;
    std::vector<std::size_t> on_gpu, on_cpu;
  };
  const std::vector<Setting> settings{
      {"work items in a group", &Tuning::group, {64, 128, 256}, {}},
      {"work items for a compute unit", &Tuning::items_per_unit, {1024, 2048, 4096, 8192}, {1, 4, 16, 64}},
      {"lanes of a column for a work item", &Tuning::column_lanes, {2, 4, 8, 16, 32, 64}, {1, 2, 4, 8, 16}}};
  const bool gpu = runner.target().gpu;
  const std::size_t room = runner.device().facts().largest_buffer / sizeof(float) / 2;
  const std::size_t side =
      std::min<std::size_t>(gpu ? 16384 : 4096, std::bit_floor(static_cast<std::size_t>(std::sqrt(room))));
  RNGf32 rng;
  const Arrayf32 a = rng_uniform_make(rng, {side, side});
  eval(a);

  fmt::print("launch shapes, on {0} x {0} f32\n", side);
  Measurement best = measure_launches(a);
  show("the defaults", best.milliseconds, true);
  for (const auto& [name, field, on_gpu, on_cpu] : settings) {
    for (const std::size_t value : gpu ? on_gpu : on_cpu) {
      Tuning candidate = tuned;
      if (std::exchange(candidate.*field, value) == value) continue;
      runner.tune(candidate);
      const Measurement now = measure_launches(a);
      if (now.fingerprint != best.fingerprint)
        throw Error(fmt::format("internal error: {} {} changed a result", value, name));
      const bool faster = now.milliseconds < kClearlyFaster * best.milliseconds;
      show(fmt::format("{} {}", value, name), now.milliseconds, faster);
      if (faster) std::tie(best, tuned) = std::tie(now, candidate);
    }
  }
  runner.tune(tuned);
}

}  // namespace

void tune() {
  if (Options().cache_dir.empty()) throw ArgumentError("the cache is off, so there is nowhere to store a tuning");
  const UseEngine jit(Engine::Jit);
  const UseMath exact(Math::Exact);
  detail::jit::Runner& runner = detail::require_jit()->runner();
  fmt::print("tuning {}; * marks each new best\n", runner.device().facts().name);
  Tuning tuned = Tuning::defaults(runner.target().gpu);
  runner.tune(tuned);
  tune_launches(runner, tuned);
  if (!save_tuning(runner.device(), runner.target().gpu, tuned))
    throw FileError("the tuning could not be stored in the cache");
  fmt::print("stored in {}\n", Options().cache_dir.string());
}
