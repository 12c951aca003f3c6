// The workloads' inputs. They have no symmetry, so that an element in the wrong place shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

/// A number in [0, 1), from a hash of a position. peers/inputs.py makes the same ones.
inline float noise_at(std::size_t position, std::uint32_t seed) {
  std::uint32_t h = static_cast<std::uint32_t>(position) + seed * 0x9E3779B9U;
  h = (h ^ (h >> 16)) * 0x85EBCA6BU;
  h = (h ^ (h >> 13)) * 0xC2B2AE35U;
  return static_cast<float>((h ^ (h >> 16)) >> 8) * 0x1p-24f;
}

/// Numbers from `low` up to `low + 1`.
template <class T = float>
std::vector<T> noise(std::size_t count, std::uint32_t seed, float low = 0) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = low + noise_at(i, seed);
  return values;
}

/// A square of noise on a slope. Noise alone has nearly the same mean in every part.
inline std::vector<float> sloping_noise(std::size_t side) {
  std::vector<float> values = noise(side * side, 1);
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x)
      values[y * side + x] += static_cast<float>(x + 2 * y) / static_cast<float>(side);
  }
  return values;
}

/// `count` evenly spaced numbers from `low` towards `high`.
inline std::vector<float> ramp(std::size_t count, float low, float high) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = low + (high - low) * static_cast<float>(i) / static_cast<float>(count);
  return values;
}

}  // namespace bench
