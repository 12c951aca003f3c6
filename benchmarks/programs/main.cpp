// steep-programs: measures one whole program, and prints its figures as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <steep/opencl.hpp>
#include <string_view>

#include "demos/demo.hpp"
#include "program.hpp"

namespace bench::programs {
namespace {

struct Program {
  std::string_view name;
  Run (*prepare)(Size);
  /// The programs on grids ask for the JIT, so that their small size measures kernels too.
  std::optional<steep::Engine> engine = {};
};

constexpr std::array kPrograms{Program{"wave3d", wave3d, steep::Engine::Jit},
                               Program{"wave2d", wave2d, steep::Engine::Jit},
                               Program{"rtm2d", rtm2d, steep::Engine::Jit},
                               Program{"heat2d", heat2d, steep::Engine::Jit},
                               Program{"mgcg", mgcg, steep::Engine::Jit},
                               Program{"deposit", deposit, steep::Engine::Jit},
                               Program{"lmm_greeks", lmm_greeks},
                               Program{"localvol_greeks", localvol_greeks},
                               Program{"autocall", autocall},
                               Program{"cn_pde", cn_pde},
                               Program{"exposure", exposure},
                               Program{"softmax", softmax},
                               Program{"covariance", covariance},
                               Program{"jacobi_2d", jacobi_2d},
                               Program{"jacobi_2d_shift", jacobi_2d_shift},
                               Program{"jacobi_2d_slice", jacobi_2d_slice},
                               Program{"floyd_warshall", floyd_warshall},
                               Program{"nbody", nbody},
                               Program{"trisolv", trisolv},
                               Program{"vadv", vadv}};

/// One first run, and then the warm ones. Builds are counted over them all, and launches and memory in the last.
nlohmann::json measure(const Run& run, std::size_t warm_runs) {
  std::vector<double> times;
  std::uint64_t builds = 0;
  steep::Stats last{};
  Checksums checksums;
  while (times.size() <= warm_runs) {
    checksums = {};  // Frees the previous result.
    steep::finish();
    steep::reset_stats();
    const auto start = std::chrono::steady_clock::now();
    checksums = run();
    steep::finish();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    last = steep::stats();
    builds += last.kernels_built + last.kernels_loaded;
  }
  std::sort(times.begin() + 1, times.end());
  const double median = (times[1 + (warm_runs - 1) / 2] + times[1 + warm_runs / 2]) / 2;
  return {{"first_ms", times[0]},
          {"warm_ms", median},
          {"launches", last.launches},
          {"builds", builds},
          {"peak_bytes", last.peak_device_bytes},
          {"checksums", checksums()}};
}

void report(const std::string& name, const std::string& size, std::size_t warm_runs) {
  const auto program = std::ranges::find(kPrograms, name, &Program::name);
  if (program == kPrograms.end()) throw steep::ArgumentError(fmt::format("no program is called '{}'", name));
  if (size != "small" && size != "large") throw steep::ArgumentError("--size is small or large");

  // Starting the driver is no part of a first run, here or in JAX.
  steep::opencl::queue();
  std::optional<steep::UseEngine> engine;
  if (program->engine) engine.emplace(*program->engine);
  const Run run = program->prepare(size == "small" ? Size::Small : Size::Large);
  fmt::print("{}\n", measure(run, warm_runs).dump());
}

void report_device() {
  const steep::DeviceInfo device = steep::current_device().value_or(steep::DeviceInfo{});
  fmt::print("{}\n", nlohmann::json{{"device", device.name}, {"gpu", device.gpu}}.dump());
}

}  // namespace
}  // namespace bench::programs

int main(int argc, char** argv) {
  std::string name, size = "small";
  std::size_t runs = 3;
  return demo::Demo("steep-programs", "Measures one whole program. Without a name, it says which device it would use.")
      .flag("name", name, "The program, such as wave2d")
      .flag("size", size, "small, for a CPU, or large, for a GPU")
      .size("runs", runs, "Warm runs, after the first")
      .run(argc, argv, [&] {
        if (name.empty()) {
          bench::programs::report_device();
        } else {
          bench::programs::report(name, size, runs);
        }
      });
}
