// The flags and reports of the demos that also have a form for MPI. Each takes the computation, and gives the status.
#pragma once

#include "demo.hpp"

namespace demo {

/// `estimate` takes the points and the seed.
template <class Estimate>
int run_pi(const char* name, int argc, char** argv, Estimate estimate) {
  std::size_t points = 1 << 24;
  std::uint64_t seed = 271828;
  return Demo(name, "Estimates pi from random points in a square.")
      .size("points", points, "How many points")
      .flag("seed", seed, "The generator's seed")
      .run(argc, argv, [&] { report("3.14159265", [&] { return estimate(points, seed).read_scalar(); }); });
}

/// `price` takes the paths, the steps and the seed.
template <class Price>
int run_option(const char* name, int argc, char** argv, Price price) {
  std::size_t paths = 1 << 20;
  int steps = 100;
  std::uint64_t seed = 0;
  return Demo(name, "Prices a European call (spot 60, strike 65, volatility 0.3, rate 0.08, 3 months).")
      .size("paths", paths, "How many pairs of paths")
      .size("steps", steps, "Time steps on each path")
      .flag("seed", seed, "The generator's seed")
      .run(argc, argv, [&] {
        report("2.1334, by the Black-Scholes formula", [&] { return price(paths, steps, seed).read_scalar(); });
      });
}

}  // namespace demo
