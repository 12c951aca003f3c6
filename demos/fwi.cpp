// The program around fwi.hpp. It draws the true, the first and the latest model after each iteration.
#include "fwi.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>

#include "demo.hpp"
#include "fwi_example.hpp"
#include "fwi_files.hpp"
#include "heat_map.hpp"

namespace {

using namespace demo::fwi;

struct Flags {
  Survey survey;
  int shots = 4, iterations = 30;
  std::string model, start, records, save_model, save_records, output = "fwi.svg";
};

struct Problem {
  /// Unknown for records from the field.
  std::optional<Model> truth;
  Model first{};
  Survey survey;
  Arrayf32 observed;
};

void read_models(const demo::Demo& program, const Flags& flags, Problem& problem) {
  constexpr int kBlur = 8;
  const auto spacing = program.given("spacing") ? std::optional(flags.survey.spacing) : std::nullopt;
  std::optional<Model>& truth = problem.truth;
  if (program.given("model")) {
    truth = read_model(flags.model, spacing);
  } else if (!program.given("records")) {
    truth = Model{example_earth(), flags.survey.spacing};
  }
  if (program.given("start")) {
    problem.first = read_model(flags.start, spacing);
  } else if (truth) {
    problem.first = {blurred(truth->velocity, kBlur), truth->spacing, truth->left};
  } else {
    throw std::invalid_argument("--records needs a model to start from: give --start, or --model to blur");
  }
  const auto grid_of = [](const Model& model) {
    const Shape shape = model.velocity.shape();
    return fmt::format("{} x {} cells of {:g} m from x = {} m", shape.width, shape.height, model.spacing, model.left);
  };
  if (truth && grid_of(*truth) != grid_of(problem.first)) {
    throw std::invalid_argument(
        fmt::format("--start has {}, but the true model has {}", grid_of(problem.first), grid_of(*truth)));
  }
}

Problem set_up(const demo::Demo& program, const Flags& flags) {
  Problem problem{.truth = {}, .survey = flags.survey, .observed = {}};
  auto& [truth, first, survey, observed] = problem;
  for (const char* name : {"shots", "samples"}) {
    if (program.given("records") && program.given(name))
      throw std::invalid_argument(fmt::format("--{} cannot go with --records, whose headers give it", name));
  }
  read_models(program, flags, problem);
  eval(first.velocity, truth.value_or(first).velocity);
  survey.spacing = first.spacing;
  if (program.given("records")) {
    observed = read_records(flags.records, first, survey, !program.given("dt"));
  } else {
    const auto columns = static_cast<int>(first.velocity.shape().width);
    if (flags.shots > columns)
      throw std::invalid_argument(fmt::format("--shots is {}, but the model has {} columns", flags.shots, columns));
    add_shots(survey, flags.shots, columns);
  }

  const Arrayf32 speeds = truth ? concat({truth->velocity, first.velocity}, Axis::X) : first.velocity;
  demo::check_grid(survey.spacing, survey.dt, survey.frequency, min(speeds).read_scalar(), max(speeds).read_scalar());
  const double length = static_cast<double>(survey.samples) * survey.sample_interval();
  if (const double steps = length / survey.dt; steps > std::numeric_limits<int>::max())
    throw std::invalid_argument(fmt::format("the records take {:g} steps of --dt, which is too many", steps));
  if (const double peak = demo::ricker_delay(survey.frequency); length < peak) {
    throw std::invalid_argument(
        fmt::format("the records end at {:g} s, before the source peaks at {:g} s", length, peak));
  }
  if (truth && !program.given("records")) observed = simulate(survey, truth->velocity);
  return problem;
}

void draw(const std::string& path, const Problem& problem, const Arrayf32& latest, int iteration) {
  const Model& first = problem.first;
  const Arrayf32& scale = problem.truth ? problem.truth->velocity : latest;
  const demo::Interval colours{min(scale).read_scalar() - 100, max(scale).read_scalar() + 100};
  demo::HeatMaps plot{
      "Full-waveform inversion: velocities in m/s",
      "x, in m",
      "depth, in m",
      {first.left, first.right()},
      {0, first.bottom()},
      {{"The first model", first.velocity, colours}, {fmt::format("After iteration {}", iteration), latest, colours}}};
  if (problem.truth) plot.maps.insert(plot.maps.begin(), {"The true model", problem.truth->velocity, colours});
  demo::write_svg(path, plot);
}

void run(const demo::Demo& program, const Flags& flags) {
  const auto start = std::chrono::steady_clock::now();
  const Problem problem = set_up(program, flags);
  const Model& first = problem.first;
  if (program.given("save-records")) write_records(flags.save_records, first, problem.survey, problem.observed);
  int done = 0;
  const auto progress = [&](int iteration, double misfit, const Arrayf32& latest) {
    if (!std::isfinite(misfit)) throw std::invalid_argument("no wave reaches a receiver before the records end");
    done = iteration;
    fmt::print("iteration {} of {}: misfit {:.3e}", iteration, flags.iterations, misfit);
    if (problem.truth) {
      const double error = norm(latest - problem.truth->velocity).read_scalar() / std::sqrt(latest.size());
      fmt::print(", {:.1f} m/s from the true model", error);
    }
    fmt::print("\n");
    std::fflush(stdout);
    draw(flags.output, problem, latest, iteration);
    if (program.given("save-model")) write_model(flags.save_model, {latest, first.spacing, first.left});
  };
  (void)invert(problem.survey, problem.observed, first.velocity, flags.iterations, progress);
  if (done < flags.iterations) fmt::print("no further step lowers the misfit\n");
  demo::show_time_since(start);
  fmt::print("picture: {}\n", flags.output);
}

}  // namespace

int main(int argc, char** argv) {
  Flags flags;
  demo::Demo program("fwi", "Recovers a velocity model from a few shots, by full-waveform inversion.");
  return program.flag("iterations", flags.iterations, "Iterations of L-BFGS")
      .size("shots", flags.shots, "Shots to simulate")
      .size("samples", flags.survey.samples, "Samples in a trace, one for every two time steps")
      .positive("spacing", flags.survey.spacing, "A cell's side in metres, in place of a file's")
      .positive("dt", flags.survey.dt, "The time step, in seconds")
      .positive("frequency", flags.survey.frequency, "The source's peak frequency, in Hz")
      .flag("model", flags.model, "The true model, as SEG-Y")
      .flag("start", flags.start, "The first model, as SEG-Y, in place of a blur of the true one")
      .flag("records", flags.records, "Observed shots, as SEG-Y, in place of simulated ones")
      .flag("save-model", flags.save_model, "A SEG-Y file for the final model")
      .flag("save-records", flags.save_records, "A SEG-Y file for the observed shots")
      .flag("output", flags.output, "The SVG file to write")
      .run(argc, argv, [&] { run(program, flags); });
}
