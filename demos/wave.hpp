// An acoustic shot over two layers, by finite differences of 8th order in space and 2nd in time:
//
//     u_tt + 2 g u_t = c^2 (u_xx + u_zz + s(t) delta(x - source))
//
// The damping g is 0 but for a border around the model, which stands for the rest of the earth.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numbers>
#include <stdexcept>
#include <steep/all.hpp>

namespace demo {

/// When a source's wavelet peaks.
inline double ricker_delay(double frequency) { return 1.2 / frequency; }

/// In metres and seconds. The source is in the middle of a line of receivers, one in each cell.
struct Shot {
  int width = 401, depth = 200;  ///< in cells
  int steps = 1600;
  double spacing = 10, dt = 0.001;
  double speed = 1500, lower_speed = 2500;  ///< above and below the reflector
  double frequency = 15;

  int source_column() const { return width / 2; }
  int line_row() const { return depth / 5; }
  int reflector_row() const { return 3 * (depth / 5); }  ///< the first of the lower layer
  double delay() const { return ricker_delay(frequency); }
};

/// The second derivative's weights for a cell, and for those at the distances 1 to 4.
inline constexpr std::array kSecondDerivative{-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};

/// The most cells that a wave may cross in a step. Beyond that, a checkerboard pattern grows without bound.
inline double stable_courant_number() {
  double gain = -std::abs(kSecondDerivative[0]);
  for (const double weight : kSecondDerivative) gain += 2 * std::abs(weight);
  return std::sqrt(2 / gain);
}

/// Throws unless the grid can carry a source of some frequency at all speeds between two.
inline void check_grid(double spacing, double dt, double frequency, double slowest, double fastest) {
  if (const double longest = stable_courant_number() * spacing / fastest; dt >= longest) {
    throw std::invalid_argument(
        fmt::format("--dt is {} s, which is unstable: at {:g} m/s and a spacing of {} m it must be below {:.6g} s", dt,
                    fastest, spacing, longest));
  }
  // The wavelet reaches 2.5 times its peak frequency, and the stencil needs three cells for a wavelength.
  if (const double highest = slowest / (2.5 * 3 * spacing); frequency > highest) {
    throw std::invalid_argument(
        fmt::format("--frequency is {} Hz, but at {:g} m/s a spacing of {} m resolves at most {:.6g} Hz", frequency,
                    slowest, spacing, highest));
  }
}

inline double ricker(double frequency, double t) {
  const double a = std::pow(std::numbers::pi * frequency * t, 2);
  return (1 - 2 * a) * std::exp(-a);
}

/// For a spacing of 1.
inline steep::Arrayf32 laplacian(const steep::Arrayf32& u) {
  using namespace steep;
  Arrayf32 total = 2 * kSecondDerivative[0] * u;
  for (std::size_t k = 1; k < kSecondDerivative.size(); ++k) {
    const auto by = static_cast<std::ptrdiff_t>(k);
    for (const Axis axis : {Axis::X, Axis::Y})
      total += kSecondDerivative[k] * (shift(u, axis, by, Edge::Zero) + shift(u, axis, -by, Edge::Zero));
  }
  return total;
}

/// g dt, for waves that cross `courant` cells in a step. It rises with the square of the way into a border of some
/// cells, and takes all but e^-6 of a wave there and back.
inline steep::Arrayf32 border_damping(const steep::Shape& grid, std::int64_t border, const steep::Arrayf32& courant) {
  using namespace steep;
  const auto into_border = [&](Axis axis) {
    const Arrayf32 i = Arrayf32::index(axis, grid);
    return max(0, border - min(i, grid[axis] - 1 - i)) / border;
  };
  const Arrayf32 x = into_border(Axis::X), z = into_border(Axis::Y);
  return 9.0 / static_cast<double>(border) * courant * (x * x + z * z);
}

/// Takes the number of steps so far, and the wave field.
using Progress = std::function<void(int, const steep::Arrayf32&)>;

/// Gives the record: a column for each receiver, and a row for each step.
inline steep::Arrayf32 shoot(const Shot& shot, const Progress& progress = {}) {
  using namespace steep;
  constexpr std::int64_t kBorder = 50;
  const Shape grid{shot.width + 2 * kBorder, shot.depth + 2 * kBorder};
  const Range model{kBorder, -kBorder};
  const std::int64_t line = kBorder + shot.line_row(), source = kBorder + shot.source_column();

  // The cells that a wave crosses in a step.
  const double upper = shot.speed * shot.dt / shot.spacing;
  Arrayf32 courant = Arrayf32::full(grid, static_cast<float>(upper));
  courant(Range{}, Range{kBorder + shot.reflector_row()}) = shot.lower_speed * shot.dt / shot.spacing;

  const Arrayf32 damping = border_damping(grid, kBorder, courant), c2 = courant * courant;
  eval(damping, c2);

  Arrayf32 u = Arrayf32::full(grid, 0), previous = u, record = Arrayf32::full({shot.width, shot.steps}, 0);
  for (int t = 0; t < shot.steps; ++t) {
    record(Range{}, t) = u(model, line);
    Arrayf32 next = (2 * u - (1 - damping) * previous + c2 * laplacian(u)) / (1 + damping);
    next(Range{source, source + 1}, line) += upper * upper * ricker(shot.frequency, t * shot.dt - shot.delay());
    previous = u;
    u = next;
    if (progress) progress(t + 1, u);
  }
  return record;
}

}  // namespace demo
