// How far the Asian call's price lies from the published one, for a source of normals.
#pragma once

#include "exotics.hpp"

namespace demo {

/// The root mean square over several seeds.
template <class Normals>
double asian_error(std::size_t paths, int seeds) {
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed)
    squares += std::pow(mean(asian(Normals(paths, static_cast<std::uint64_t>(seed)))).read_scalar() - kAsianPrice, 2);
  return std::sqrt(squares / seeds);
}

}  // namespace demo
