// Host references for the loop nests.
#include <array>
#include <cmath>
#include <limits>

#include "workloads.hpp"

namespace bench::checks {
namespace {

/// The roundings of a chain of additions in single precision grow as a random walk.
double chain_error(std::size_t terms) {
  return (8 + std::sqrt(static_cast<double>(terms))) * std::numeric_limits<float>::epsilon();
}

}  // namespace

Check coulomb(const Floats& atoms, std::size_t side) {
  return elements(side * side, 1024, [&](std::size_t i) {
    const std::size_t column = i % side, row = i / side;
    const double x = static_cast<double>(column) / static_cast<double>(side);
    const double y = static_cast<double>(row) / static_cast<double>(side);
    double total = 0;
    for (std::size_t k = 0; k < atoms.size(); k += 4) {
      const double dx = x - atoms[k], dy = y - atoms[k + 1], dz = atoms[k + 2];
      total += atoms[k + 3] / std::sqrt(dx * dx + dy * dy + dz * dz);
    }
    return Expected{total, chain_error(atoms.size() / 4) * total};
  });
}

Check nbody(const Floats& x, const Floats& y, const Floats& z, const Floats& mass) {
  return elements(mass.size(), 256, [&](std::size_t i) {
    std::array<double, 3> pull{};
    double all_pulls = 0;
    for (std::size_t j = 0; j < mass.size(); ++j) {
      const std::array<double, 3> gap{x[j] - x[i], y[j] - y[i], z[j] - z[i]};
      const double squared = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2], softened = squared + 0.01;
      const double strength = mass[j] / (softened * std::sqrt(softened));
      for (std::size_t axis = 0; axis < 3; ++axis) pull[axis] += strength * gap[axis];
      all_pulls += strength * std::sqrt(squared);
    }
    // Pulls cancel, so the error is relative to the sum of their lengths.
    const double length = std::hypot(pull[0], pull[1], pull[2]), error = chain_error(mass.size()) * all_pulls;
    return Expected{length * length, error * (2 * length + error)};
  });
}

Check mandelbrot(std::size_t side, int limit) {
  // The same operations in single precision give the same counts.
  const float pixel = 2.5f / static_cast<float>(side);
  return elements(side * side, 16384, [&](std::size_t i) {
    const std::size_t column = i % side, row = i / side;
    const float first_re = static_cast<float>(column) * pixel - 2, first_im = static_cast<float>(row) * pixel - 1.25f;
    float re = first_re, im = first_im;
    int steps = 0;
    for (; steps < limit && re * re + im * im <= 4; ++steps) {
      const float next_re = re * re - im * im + first_re;
      im = 2 * re * im + first_im;
      re = next_re;
    }
    return Expected{static_cast<double>(steps), 0};
  });
}

}  // namespace bench::checks
