// steep-bench: times each workload as plain Steep code, beside hand-written OpenCL and C++ libraries.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "demos/demo.hpp"
#include "hand.hpp"

namespace {

void write_json(const std::string& path, const steep::DeviceInfo& device, const std::vector<bench::Row>& rows) {
  nlohmann::json run{{"device", device.name}, {"gpu", device.gpu}, {"rows", nlohmann::json::array()}};
  for (const bench::Row& row : rows) {
    nlohmann::json entry{{"workload", row.workload},
                         {"contender", row.contender},
                         {"value", row.value},
                         {"unit", row.unit},
                         {"correct", row.correct()}};
    if (row.error) entry["error"] = *row.error;
    run["rows"].push_back(entry);
  }
  std::ofstream file(path);
  if (!(file << run << '\n' << std::flush)) throw steep::FileError("cannot write " + path);
}

void start_google_benchmark(char* program) {
  std::string shuffle = "--benchmark_enable_random_interleaving=true";
  std::array arguments{program, shuffle.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
}

}  // namespace

int main(int argc, char** argv) {
  std::string only, json;
  int runs = 5;
  return demo::Demo("steep-bench", "Times Steep beside hand-written OpenCL, and checks each answer.")
      .flag("only", only, "The starts of workloads' names, with commas, such as pi,cg")
      .size("runs", runs, "Timed runs of each contender")
      .flag("json", json, "A file for the results")
      .run(argc, argv, [&] {
        start_google_benchmark(argv[0]);
        const steep::DeviceInfo device = steep::current_device().value_or(steep::DeviceInfo{});
        bench::Hand hand(device.gpu);
        bench::Harness harness(device.gpu, only, std::max(runs, 2));
        fmt::print("device: {}\n", device.name);
        bench::streaming(harness, hand);
        bench::stencil(harness, hand);
        bench::monte_carlo(harness, hand);
        bench::path_vectors(harness, hand);
        bench::linear_algebra(harness, hand);
        bench::loop_nests(harness, hand);
        bench::nas_cg(harness);
        bench::files(harness);
        bench::overheads(harness, hand);
        if (!json.empty()) write_json(json, device, harness.rows());
        if (harness.rows().empty()) throw steep::ArgumentError(fmt::format("no workload starts with '{}'", only));
        if (!std::ranges::all_of(harness.rows(), &bench::Row::correct)) throw steep::Error("some answers are wrong");
      });
}
