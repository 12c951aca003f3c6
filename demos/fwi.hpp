// Full-waveform inversion: finds the velocities whose simulated records best match the observed ones.
// The waves are those of wave.hpp. A model has its columns along X and depth along Y, and the shots run along Z.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <steep/all.hpp>
#include <vector>

#include "lbfgs.hpp"
#include "wave.hpp"

namespace demo::fwi {

using namespace steep;

struct Cell {
  int column, row;
};

struct Receiver {
  Cell cell;
  std::size_t shot;
};

/// In metres and seconds. Each receiver gives one trace.
struct Survey {
  double spacing = 20, dt = 0.002, frequency = 8;
  std::size_t samples = 350, steps_per_sample = 2;
  std::vector<Cell> sources = {};
  std::vector<Receiver> receivers = {};

  double sample_interval() const { return dt * static_cast<double>(steps_per_sample); }
};

/// The cells of the damping border, and the speed for which it is tuned.
inline constexpr int kBorder = 20;
inline constexpr double kBorderSpeed = 2500;

/// Gives the records: a column for each receiver, and a row for each sample.
inline Arrayf32 simulate(const Survey& survey, const Arrayf32& velocity) {
  const Shape model = velocity.shape(), grid{model.width + 2 * kBorder, model.height + 2 * kBorder};
  const auto flat = [&](Cell cell, std::size_t shot) {
    const auto column = static_cast<std::size_t>(cell.column) + kBorder,
               row = static_cast<std::size_t>(cell.row) + kBorder;
    return static_cast<std::int64_t>((shot * grid.height + row) * grid.width + column);
  };
  std::vector<std::int64_t> from, to;
  for (const Cell& source : survey.sources) from.push_back(flat(source, from.size()));
  for (const Receiver& receiver : survey.receivers) to.push_back(flat(receiver.cell, receiver.shot));
  const std::size_t steps = survey.samples * survey.steps_per_sample;
  std::vector<float> pulse(steps);
  for (std::size_t t = 0; t < steps; ++t) {
    const double time = static_cast<double>(t) * survey.dt - ricker_delay(survey.frequency);
    pulse[t] = static_cast<float>(ricker(survey.frequency, time));
  }
  const Arrayi64 sources = make(from), receivers = make(to);
  const Arrayf32 wavelet = make(pulse);

  // The border continues the model's edges.
  const auto inside = [&](Axis axis) { return clamp(Arrayi64::index(axis, grid) - kBorder, 0, model[axis] - 1); };
  const Arrayf32 courant = velocity(inside(Axis::X), inside(Axis::Y)) * (survey.dt / survey.spacing);
  const Arrayf32 damping = border_damping(grid, kBorder, static_cast<float>(kBorderSpeed * survey.dt / survey.spacing));
  const Arrayf32 c2 = courant * courant, strength = c2[sources % grid.size()];
  eval(damping, c2, strength);

  Arrayf32 u = Arrayf32::full({grid.width, grid.height, from.size()}, 0), previous = u;
  Arrayf32 records = Arrayf32::zeros(to.size(), steps);
  const auto step = [&](auto t) {
    records(Range{}, t) = u[receivers];
    Arrayf32 next = (2 * u - (1 - damping) * previous + c2 * laplacian(u)) / (1 + damping);
    next[sources] += strength * wavelet[t];
    previous = u;
    u = next;
  };
  for_range(0, static_cast<std::int64_t>(steps), step, u, previous, records);
  return records.slice(Axis::Y, 0, steps, survey.steps_per_sample);
}

/// The share of the observed energy that the best multiple of the simulated records does not explain.
inline Arrayf32 misfit(const Arrayf32& simulated, const Arrayf32& observed) {
  const Arrayf32 gain = dot_product(simulated, observed) / dot_product(simulated, simulated);
  const Arrayf32 residual = gain * simulated - observed;
  return dot_product(residual, residual) / dot_product(observed, observed);
}

/// Takes the iteration, the misfit and the model.
using Progress = std::function<void(int, double, const Arrayf32&)>;

inline Arrayf32 invert(const Survey& survey, const Arrayf32& observed, const Arrayf32& first, int iterations,
                       const Progress& progress) {
  // Waves weaken with depth, and the gradient with them. So a unit of the unknown is more m/s further down.
  const Arrayf32 depth = Arrayf32::index(Axis::Y, first.shape()) / first.shape().height, unit = 20 + 200 * depth;
  const double fastest = 0.99 * stable_courant_number() * survey.spacing / survey.dt;
  const Arrayf32 ceiling = max(first, fastest);
  const auto model = [&](const Arrayf32& x) { return clamp(first + unit * x, first / 4, ceiling); };
  const Arrayf32 scaled = observed / max(abs(observed));  // so that no unit overflows a square
  eval(scaled);
  const auto objective = [&](const Arrayf32& x) { return misfit(simulate(survey, model(x)), scaled); };
  const auto report = [&](int k, const lbfgs::Iterate& now) { progress(k, now.value, model(now.x)); };
  return model(lbfgs::minimise(objective, 0 * first, iterations, report).x);
}

}  // namespace demo::fwi
