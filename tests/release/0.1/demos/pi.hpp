// Estimates pi from the share of random points that fall inside a circle.
#pragma once

#include <steep/steep.hpp>

namespace demo {

/// N is a number of points, or an mpi::Partition of them.
template <class Count>
steep::Arrayf32 hits(const Count& N, std::uint64_t seed) {
  using namespace steep;
  RNGf32 G(RNG_PHILOX, seed);
  const Arrayf32 X = rng_uniform_make(G, N, 0.0, 1.0);
  const Arrayf32 Y = rng_uniform_make(G, N, 0.0, 1.0);
  return sqrt(X * X + Y * Y) <= 1.0f;
}

inline steep::Arrayf32 estimate_pi(std::size_t N, std::uint64_t seed) { return 4.0f * sum(hits(N, seed)) / N; }

}  // namespace demo
