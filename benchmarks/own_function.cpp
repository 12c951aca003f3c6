// Times the option demo with its payoff as built-in operations, and as a function of a user's own.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <steep/extend.hpp>

#include "demos/option.hpp"

namespace {

constexpr int kSteps = 100, kRuns = 31;

struct Timing {
  std::vector<double> milliseconds;
  std::uint64_t launches = 0;
  float price = 0;

  void run(const std::function<steep::Arrayf32()>& payoffs) {
    steep::reset_stats();
    const auto start = std::chrono::steady_clock::now();
    price = mean(payoffs()).read_scalar();
    milliseconds.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    launches = steep::stats().launches;
  }
  double median() {
    std::ranges::sort(milliseconds);
    return milliseconds[milliseconds.size() / 2];
  }
};

}  // namespace

int main() try {
  const steep::UseEngine engine(steep::Engine::Jit);
  const auto payoff = steep::define_function<float(float, float, float)>(
      "payoff", "return 0.5f * (fmax(0.0f, a - c) + fmax(0.0f, b - c));",
      [](float a, float b, float c) { return 0.5F * (std::fmax(0.0F, a - c) + std::fmax(0.0F, b - c)); });
  const demo::Call call;
  const auto device = steep::current_device();
  const std::size_t pairs = device && device->gpu ? 1 << 24 : 1 << 18;
  Timing built_in, own;
  // The two take turns, so that a change of the clock falls on both.
  for (int run = 0; run < kRuns; ++run) {
    built_in.run([&] { return demo::payoffs(call, pairs, kSteps, 1); });
    own.run([&] {
      const auto [up, down] = demo::final_prices(call, pairs, kSteps, 1);
      return payoff(up, down, call.strike);
    });
  }
  for (const auto& [name, timing] : {std::pair("built in", &built_in), {"a user's own", &own}})
    fmt::print("{:12} {:8.3f} ms, {} launches, mean payoff {}\n", name, timing->median(), timing->launches,
               timing->price);
  fmt::print("ratio {:.3f}\n", own.median() / built_in.median());
  return own.price == built_in.price ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
