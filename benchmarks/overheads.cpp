// What the library itself costs: recording, host time for each trace, scaling, and the scheduler's choices.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "checks/workloads.hpp"
#include "demos/option.hpp"
#include "hand.hpp"

namespace bench {
namespace {

using namespace steep;

/// Twenty operations, five of them with a host number.
Arrayf32 twenty_operations(const Arrayf32& a, const Arrayf32& b) {
  const Arrayf32 c = (a + b) * (a - b) + 0.5f * a, d = sqrt(abs(c) + 1) / (b * b + 2);
  return max(c, d) * min(a, b) - (c * d + 3) * (a - 4) * d;
}

void recording(Harness& harness, Hand& hand) {
  const UseEngine jit(Engine::Jit);
  constexpr int kRepeats = 100, kOperations = 20 * kRepeats;
  const Arrayf32 a = on_device(1024, ramp(1024, 0, 1)), b = on_device(1024, ramp(1024, 1, 2));
  const auto record = [&] {
    for (int k = 0; k < kRepeats; ++k) (void)twenty_operations(a, b);
  };
  Arrayf32 result;
  const auto prepare = [&] {
    finish();
    result = twenty_operations(a, b);
  };
  const auto launch = hand.launcher("triad", 1024 / hand.lanes(), 1024 / hand.lanes(), hand.buffer(1024),
                                    hand.buffer(1024), hand.buffer(1024));
  const std::vector<double> times =
      harness.time({{"", record}, {"", [&] { eval(result); }, {}, prepare}, {"", launch, {}, prepare}});
  harness.add({"overhead", "record and drop 1 operation", times[0] * 1e6 / kOperations, "ns"});
  harness.add({"overhead", "queue a trace of 20 operations", times[1] * 1e3, "us"});
  harness.add({"overhead", "of which the driver's launch", times[2] * 1e3, "us"});
}

void scaling(Harness& harness) {
  const std::size_t paths = harness.gpu ? 1 << 22 : 1 << 14;
  const auto option = [](std::size_t count, int steps) {
    return Contender{"", [=] { demo::price({}, count, steps, 0).read_scalar(); }};
  };
  const std::vector<double> times = harness.time({option(paths, 100), option(10 * paths, 100), option(paths, 1000)});
  harness.add({"scaling", "10 x the option's paths", times[1] / times[0], "x"});
  harness.add({"scaling", "10 x the option's steps", times[2] / times[0], "x"});
}

/// The worst ratio of Engine::Auto to the better engine, over all sizes.
template <class Work>
void scheduling(Harness& harness, const std::string& name, Work work_of_size) {
  Row worst{"auto", "", 0, "x"};
  for (int power = 0; power <= 26; power += 2) {
    std::vector<Contender> contenders;
    for (const Engine engine : {Engine::Auto, Engine::Interpreter, Engine::Jit}) {
      // Each has its own data, which stays wherever its engine leaves it.
      const auto run = [engine, work = work_of_size(std::size_t{1} << power)] {
        const UseEngine scope(engine);
        work();
      };
      contenders.push_back({"", run});
    }
    const std::vector<double> times = harness.time(contenders);
    const double ratio = times[0] / std::min(times[1], times[2]);
    if (harness.names("auto"))
      fmt::print("  {} 2^{}: auto {:.4f}, interpreter {:.4f}, jit {:.4f} ms\n", name, power, times[0], times[1],
                 times[2]);
    if (ratio > worst.value) worst = {"auto", fmt::format("{}, worst at 2^{}", name, power), ratio, "x"};
  }
  harness.add(worst);
}

/// Meaningful only as the first work of a process whose caches are empty, which kernels.py arranges.
void first_answer(Harness& harness, int steps) {
  const std::size_t pairs = harness.gpu ? 1 << 20 : 1 << 12;
  const auto start = std::chrono::steady_clock::now();
  const float price = demo::price({}, pairs, steps, 0).read_scalar();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  harness.add({"first_answer", fmt::format("the option, {} steps", steps), time.count(), "ms",
               checks::option(pairs)(std::vector{price})});
}

}  // namespace

void overheads(Harness& harness, Hand& hand) {
  for (const int steps : {100, 10'000}) {
    if (harness.names(fmt::format("first_answer_{}", steps))) first_answer(harness, steps);
  }
  if (harness.wants("overhead")) recording(harness, hand);
  if (harness.wants("scaling")) scaling(harness);
  if (!harness.wants("auto")) return;
  scheduling(harness, "kept data",
             [](std::size_t n) { return [a = make(ramp(n, 0, 1))] { sum(a * a + 1).read_scalar(); }; });
  scheduling(harness, "new data", [](std::size_t n) {
    return [in = ramp(n, 0, 1), out = std::make_shared<std::vector<float>>(n)] { (2 * make(in) + 1).read(*out); };
  });
  scheduling(harness, "draws", [](std::size_t n) {
    return [n] {
      RNGf32 rng;
      mean(exp(rng_normal_make(rng, n))).read_scalar();
    };
  });
}

}  // namespace bench
