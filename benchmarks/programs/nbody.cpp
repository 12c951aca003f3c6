// A few bodies under gravity for many leapfrog steps, after NPBench. Bodies run along X, and coordinates along Z.
#include "arrays.hpp"

namespace bench::programs {
namespace {

/// Two rows: the kinetic and the potential energy, at the start and after each step.
Arrayf64 orbit_energies(Setup setup, const Arrayf64& start, const Arrayf64& start_velocity, const Arrayf64& mass,
                        int steps) {
  const double dt = 0.01, softening = 0.1;
  const std::size_t n = mass.size();
  Arrayf64 position = start, velocity = start_velocity - mean(mass * start_velocity, X) / mean(mass);
  const auto accelerations = [&] {
    const Arrayf64 d = position - transpose(position);
    return transpose(sum(d * pow(sum(d * d, Z) + softening * softening, -1.5) * mass, X));
  };
  const Mask upper = Arrayi32::index(X, {n, 1}) > Arrayi32::index(Y, {1, n});
  const auto kinetic_energy = [&] { return 0.5 * sum(mass * velocity * velocity); };
  const auto potential_energy = [&] {
    const Arrayf64 d = position - transpose(position);
    return sum(cond(upper, -mass * transpose(mass) / sqrt(sum(d * d, Z)), 0));
  };
  Arrayf64 acceleration = accelerations();
  const auto leapfrog = [&] {
    velocity += acceleration * (dt / 2);
    position += velocity * dt;
    acceleration = accelerations();
    velocity += acceleration * (dt / 2);
  };

  if (setup.spelling == Spelling::ForRange) {
    // The first element keeps the start's energy.
    Arrayf64 kinetic = spread(kinetic_energy(), steps + 1), potential = spread(potential_energy(), steps + 1);
    const auto step = [&](const Arrayi64& t) {
      leapfrog();
      kinetic[t] = kinetic_energy();
      potential[t] = potential_energy();
    };
    for_range(1, steps + 1, step, position, velocity, acceleration, kinetic, potential);
    return concat({kinetic, potential}, Y);
  }

  std::vector<Arrayf64> kinetic{kinetic_energy()}, potential{potential_energy()};
  for (int t = 0; t < steps; ++t) {
    leapfrog();
    kinetic.push_back(kinetic_energy());
    potential.push_back(potential_energy());
  }
  return concat({concat(kinetic, X), concat(potential, X)}, Y);
}

}  // namespace

Run nbody(Setup setup) {
  const int n = pick(setup, 25, 100), steps = pick(setup, 40, 1000);
  const Arrayf64 position = noise_on_device({n, 1, 3}, 1), velocity = noise_on_device({n, 1, 3}, 2);
  const Arrayf64 mass = on_device(20.0 / n + 0 * noise(n, 3));
  return [=] {
    const Arrayf64 energies = orbit_energies(setup, position, velocity, mass, steps);
    eval(energies);
    // The orbits are chaotic. So the first 40 steps are compared closely, and the whole run by its mean kinetic energy.
    return [=] {
      return std::vector{weighted_sum(energies.slice(X, 0, 41)), mean(section(energies, Y, 0)).read_scalar()};
    };
  };
}

}  // namespace bench::programs
