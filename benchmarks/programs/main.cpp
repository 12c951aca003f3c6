// steep-programs: measures one whole program, and prints its figures as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <nlohmann/json.hpp>
#include <steep/opencl.hpp>
#include <string_view>

#include "core/support/profile.hpp"
#include "demos/demo.hpp"
#include "lib/trace/node.hpp"
#include "program.hpp"

namespace bench::programs {
namespace {

struct Program {
  std::string_view name;
  Run (*prepare)(Setup);
  Spelling spelling = Spelling::AsWritten;
};

constexpr std::array kPrograms{Program{"wave3d", wave3d},
                               Program{"wave2d", wave2d},
                               Program{"rtm2d", rtm2d},
                               Program{"heat2d", heat2d},
                               Program{"mgcg", mgcg},
                               Program{"deposit", deposit},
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
                               Program{"vadv", vadv},
                               Program{"wave3d_for_range", wave3d, Spelling::ForRange},
                               Program{"wave2d_for_range", wave2d, Spelling::ForRange},
                               Program{"rtm2d_for_range", rtm2d, Spelling::ForRange},
                               Program{"heat2d_for_range", heat2d, Spelling::ForRange},
                               Program{"jacobi_2d_for_range", jacobi_2d, Spelling::ForRange},
                               Program{"cn_pde_for_range", cn_pde, Spelling::ForRange},
                               Program{"cn_pde_solver", cn_pde, Spelling::Solver},
                               Program{"nbody_for_range", nbody, Spelling::ForRange},
                               Program{"vadv_for_range", vadv, Spelling::ForRange},
                               Program{"floyd_warshall_for_range", floyd_warshall, Spelling::ForRange},
                               Program{"trisolv_for_range", trisolv, Spelling::ForRange},
                               Program{"exposure_no_eval", exposure, Spelling::NoEval}};

/// Each of these may also be named with this suffix.
constexpr std::string_view kGradientSuffix = "_gradient";
constexpr std::array kObjectives{Program{"log_sum_exp", log_sum_exp},
                                 Program{"least_squares", least_squares},
                                 Program{"mixture", mixture},
                                 Program{"misfit", misfit},
                                 Program{"misfit_for_range", misfit, Spelling::ForRange},
                                 Program{"long_misfit", long_misfit},
                                 Program{"long_misfit_for_range", long_misfit, Spelling::ForRange}};

const Program& program_called(std::string_view name) {
  for (const Program& each : kPrograms) {
    if (name == each.name) return each;
  }
  for (const Program& each : kObjectives) {
    if (name == each.name || name == fmt::format("{}{}", each.name, kGradientSuffix)) return each;
  }
  throw steep::ArgumentError(fmt::format("no program is called '{}'", name));
}

/// A factor of 1,000 keeps every count of steps far below the limit of an int.
constexpr int kLargestStepsFactor = 1000;

bool takes_steps_factor(std::string_view name) {
  return name.starts_with("wave2d") || name.starts_with("heat2d") || name.starts_with("jacobi_2d") ||
         name.ends_with("_greeks");
}

/// Records a node. Each thread numbers its nodes in turn, so two of these count the nodes between them.
std::uint64_t next_node_number() { return steep::Arrayf32(0).handle().node().order; }

/// The time that one more warm run spends recording, and the nodes that it records.
nlohmann::json measure_recording(const Run& run) {
  std::exception_ptr failure;
  const auto wait_for_device = [&] {
    try {
      steep::finish();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  steep::finish();
  const std::uint64_t first_node = next_node_number();
  const steep::detail::profile::RecordingClock clock(wait_for_device);
  const Checksums result = run();  // As in a timed run, it is freed after the clock is read.
  const double milliseconds = static_cast<double>(clock.nanoseconds()) / 1e6;
  if (failure) std::rethrow_exception(failure);
  return {{"recording_ms", milliseconds}, {"operations", next_node_number() - first_node - 1}};
}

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

void report(const std::string& name, const std::string& size, int steps_factor, std::size_t warm_runs) {
  const Program& program = program_called(name);
  if (size != "small" && size != "large") throw steep::ArgumentError("--size is small or large");
  if (steps_factor != 1 && !takes_steps_factor(name))
    throw steep::ArgumentError(
        "--steps-factor is for wave2d, heat2d and jacobi_2d, in any spelling, and for the Greeks");
  if (steps_factor > kLargestStepsFactor)
    throw steep::ArgumentError(fmt::format("--steps-factor is at most {}", kLargestStepsFactor));

  // Starting the driver is no part of a first run, here or in JAX.
  steep::opencl::queue();
  const Run run = program.prepare(
      {size == "small" ? Size::Small : Size::Large, program.spelling, steps_factor, name.ends_with(kGradientSuffix)});
  nlohmann::json figures = measure(run, warm_runs);
  figures.update(measure_recording(run));
  fmt::print("{}\n", figures.dump());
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
  int steps_factor = 1;
  return demo::Demo("steep-programs", "Measures one whole program. Without a name, it says which device it would use.")
      .flag("name", name, "The program, such as wave2d")
      .flag("size", size, "small, for a CPU, or large, for a GPU")
      .size("runs", runs, "Warm runs, after the first")
      .size("steps-factor", steps_factor,
            "Multiplies the time steps of wave2d, heat2d and jacobi_2d, or the paths of the Greeks")
      .run(argc, argv, [&] {
        if (name.empty()) {
          bench::programs::report_device();
        } else {
          bench::programs::report(name, size, steps_factor, runs);
        }
      });
}
