// The electrostatic potential of point charges, on a grid in the plane z = 0.
#pragma once

#include <steep/steep.hpp>

namespace demo {

/// Each row of `atoms` is x, y, z and a charge. The grid covers the unit square.
template <class T>
steep::Array<T> potential(const steep::Array<T>& atoms, std::size_t side) {
  using namespace steep;
  const auto count = static_cast<std::int64_t>(atoms.shape().height);
  const T spacing = 1 / static_cast<T>(side);
  Array<T> grid = Array<T>::zeros(side, side);
  parallel_for(grid.shape(), [&](auto x, auto y) {
    Array<T> total = 0;
    const auto add_atom = [&](auto k) {
      const auto dx = cast<T>(x) * spacing - atoms(0, k), dy = cast<T>(y) * spacing - atoms(1, k), dz = atoms(2, k);
      total += atoms(3, k) / sqrt(dx * dx + (dy * dy + dz * dz));
    };
    for_range(0, count, add_atom, total);
    grid(x, y) = total;
  });
  return grid;
}

/// Rows of four numbers from 0.1 to 1.
inline steep::Arrayf32 random_points(std::size_t count) {
  steep::RNGf32 rng;
  return rng_uniform_make(rng, {4, count}, 0.1, 1);
}

}  // namespace demo
