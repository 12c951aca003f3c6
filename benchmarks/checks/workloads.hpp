// The check of each workload, made from its inputs. peers/checks.py has the same ones for the Python peers.
#pragma once

#include "check.hpp"

namespace bench::checks {

// In streaming.cpp. A matrix or grid is square, and stored by rows.

/// b + 3 c.
Check triad(const Floats& b, const Floats& c);
Check black_scholes(const Floats& spot, const Floats& strike, const Floats& years);
Check mean(const Floats&);
Check row_means(const Floats&, std::size_t side);
Check column_means(const Floats&, std::size_t side);
/// The mean of each element and its four neighbours, wrapping at the edges.
Check stencil(const Floats&, std::size_t side);
/// The keys must be those of noise().
Check sorted(const Floats& keys);
/// The positions that the sorted keys come from, as doubles.
Check stable_order(const Floats& keys);
/// Of numbers from -0.5 to 0.5.
Check running_sums(const Floats& a);
Check negative_ones(const Floats& a);
/// Each trace is a row of `samples` elements. Both extents are powers of two.
Check kirchhoff(const Floats& data, std::size_t samples);

// In monte_carlo.cpp. The tolerances are five standard errors.

Check pi(std::size_t points);
/// The call of demos/option.hpp, from pairs of antithetic paths.
Check option(std::size_t pairs);
/// The same call from plain paths: its price, and with `greeks` also its delta, vega and rho.
Check plain_option(std::size_t paths, bool greeks);
Check heston(std::size_t paths);
Check libor(std::size_t paths);
/// The call on a geometric mean, in the market of basket_market.hpp.
Check basket_call(std::size_t paths);

// In linear_algebra.cpp.

inline constexpr int kCgIterations = 100;
inline constexpr float kKmsDecay = 0.02f;

/// The iterate after kCgIterations, for the matrix exp(-kKmsDecay |i - j|) in single precision.
Check dense_cg(const Floats& b);
/// One product with that matrix.
Check dense_product(const Floats& x);
/// The iterate after kCgIterations, for the 5-point Laplacian of a grid in double precision.
Check sparse_cg(const Doubles& b, std::size_t side);
/// a b, for elements between -0.5 and 0.5.
Check matrix_product(const Floats& a, const Floats& b, std::size_t side);
Check matrix_product(const Doubles& a, const Doubles& b, std::size_t side);

// In loop_nests.cpp. They follow the demos of the same names.

Check coulomb(const Floats& atoms, std::size_t side);
/// The squared length of each body's acceleration.
Check nbody(const Floats& x, const Floats& y, const Floats& z, const Floats& mass);
Check mandelbrot(std::size_t side, int limit);

}  // namespace bench::checks
