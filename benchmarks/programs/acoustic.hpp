// One step of an acoustic wave, of 8th order in space and 2nd in time.
#pragma once

#include <array>
#include <initializer_list>
#include <steep/steep.hpp>

namespace bench {

/// Advances a field by one time step. `v2` is the squared speed.
inline void advance(steep::Arrayf32& u, steep::Arrayf32& previous, const steep::Arrayf32& v2,
                    const steep::Arrayf32& damp, std::initializer_list<steep::Axis> axes) {
  constexpr std::array kWeights{-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};
  steep::Arrayf32 laplacian = (static_cast<float>(axes.size()) * kWeights[0]) * u;
  for (std::size_t k = 1; k < kWeights.size(); ++k) {
    const auto by = static_cast<std::ptrdiff_t>(k);
    for (const steep::Axis axis : axes)
      laplacian += kWeights[k] * (shift(u, axis, by, steep::Edge::Zero) + shift(u, axis, -by, steep::Edge::Zero));
  }
  const steep::Arrayf32 next = (2 * u - (1 - damp) * previous + v2 * laplacian) / (1 + damp);
  previous = u;
  u = next;
}

}  // namespace bench
