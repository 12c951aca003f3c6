// What a whole program gives the harness that measures it, and the list of them all.
#pragma once

#include <functional>
#include <steep/steep.hpp>
#include <vector>

namespace bench::programs {

/// Small suits a CPU, and Large a large GPU.
enum class Size { Small, Large };

template <class T>
T pick(Size size, T small, T large) {
  return size == Size::Small ? small : large;
}

/// Gives the numbers that stand for a run's result. It holds that result, and is not timed.
using Checksums = std::function<std::vector<double>()>;
/// The timed part of a program. Its inputs are on the device already.
using Run = std::function<Checksums()>;

/// A run that ends by reading one number, which is its checksum.
inline Run reading(const std::function<double()>& compute) {
  return [=] { return [number = compute()] { return std::vector{number}; }; };
}

/// For a run that has read a sum of terms. Each is a checksum of its own, so that none hides behind a larger one.
template <class Terms>
Checksums each_of(const Terms& terms) {
  return [terms] { return steep::cast<double>(concat(terms(), steep::Axis::X)).to_vector(); };
}

// Each of these makes a program's inputs, and gives its timed part. jax_programs/ has the same ones in JAX.

Run wave3d(Size);
Run wave2d(Size);
Run rtm2d(Size);
Run heat2d(Size);
Run mgcg(Size);
Run deposit(Size);

Run lmm_greeks(Size);
Run localvol_greeks(Size);
Run autocall(Size);
Run cn_pde(Size);
Run exposure(Size);

Run softmax(Size);
Run covariance(Size);
Run jacobi_2d(Size);
Run jacobi_2d_shift(Size);
Run jacobi_2d_slice(Size);
Run floyd_warshall(Size);
Run nbody(Size);
Run trisolv(Size);
Run vadv(Size);

}  // namespace bench::programs
