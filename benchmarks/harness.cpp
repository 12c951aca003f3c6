// Runs contenders through Google Benchmark.
#include "harness.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <sstream>

namespace bench {
namespace {

class Medians : public benchmark::BenchmarkReporter {
 public:
  explicit Medians(std::size_t count) : milliseconds(count) {}
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name == "median")
        milliseconds.at(std::stoul(run.run_name.function_name)) = run.GetAdjustedRealTime();
    }
  }
  std::vector<double> milliseconds;
};

double seconds_of(const Contender& contender) {
  if (contender.prepare) contender.prepare();
  const auto start = std::chrono::steady_clock::now();
  contender.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

bool Harness::wants(const std::string& workload) const {
  std::istringstream words(filter_);
  for (std::string word; std::getline(words, word, ',');) {
    if (workload.starts_with(word)) return true;
  }
  return filter_.empty();
}

std::vector<double> Harness::time(const std::vector<Contender>& contenders) const {
  benchmark::ClearRegisteredBenchmarks();
  for (std::size_t k = 0; k < contenders.size(); ++k) {
    const Contender& contender = contenders[k];
    // The first run builds kernels, and the second fills the buffer pool.
    seconds_of(contender);
    constexpr double kShortestSample = 0.005;
    const double seconds = seconds_of(contender);
    const auto body = [&contender](benchmark::State& state) {
      // Another contender has just had the caches.
      if (state.max_iterations > 1) seconds_of(contender);
      while (state.KeepRunning()) state.SetIterationTime(seconds_of(contender));
    };
    benchmark::RegisterBenchmark(std::to_string(k).c_str(), body)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond)
        ->Iterations(static_cast<benchmark::IterationCount>(std::clamp(kShortestSample / seconds, 1.0, 1000.0)))
        ->Repetitions(runs_);
  }
  Medians medians(contenders.size());
  benchmark::RunSpecifiedBenchmarks(&medians);
  return medians.milliseconds;
}

void Harness::compare(const std::string& workload, const checks::Check& check, const std::vector<Contender>& contenders,
                      int steps) {
  const std::vector<double> times = time(contenders);
  for (std::size_t k = 0; k < contenders.size(); ++k) {
    const Contender& contender = contenders[k];
    Row row{workload, contender.name, times[k] / steps};
    if (contender.result) {
      seconds_of(contender);
      const checks::Check& chosen = contender.check ? contender.check : check;
      row.error = chosen(contender.result());
    }
    add(std::move(row));
  }
}

void Harness::add(Row row) {
  // A workload's first row is Steep's.
  const auto first = std::ranges::find(rows_, row.workload, &Row::workload);
  const bool comparable =
      first != rows_.end() && first->contender.starts_with("steep") && !row.contender.starts_with("steep");
  fmt::print("{:<20} {:<28} {:>10.3f} {:<3}{}{}\n", row.workload, row.contender, row.value, row.unit,
             comparable ? fmt::format("  steep takes {:.2f} x", first->value / row.value) : "",
             row.correct() ? "" : fmt::format("  WRONG by {:.3g} tolerances", row.error.value_or(0)));
  std::fflush(stdout);
  rows_.push_back(std::move(row));
}

}  // namespace bench
