// Sobol's low-discrepancy points, with the direction numbers of Joe and Kuo.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <steep/array.hpp>

namespace steep {

namespace detail {
Value sobol_points(Type, std::optional<std::uint64_t> seed, const Value& dimension, std::size_t points,
                   std::size_t first);
Value sobol_points(Type, std::optional<std::uint64_t> seed, std::size_t dimension, std::size_t points,
                   std::size_t first);
}  // namespace detail

/// A coordinate is computed in the kernel from its point's number, so a loop over dimensions rolls like one over draws.
///
///     const Sobol sobol(seed);
///     for (std::size_t step = 0; step < steps; ++step) walk += normal_icdf(sobol.uniform<float>(step, paths));
class Sobol {
 public:
  static constexpr std::size_t kDimensions = 3667;

  /// The plain sequence, from its point 0, whose coordinates are all 0.
  Sobol() = default;
  /// Scrambled, so that each coordinate is uniform, and never exactly 0 or 1.
  explicit Sobol(std::uint64_t seed) : seed_(seed) {}

  /// One coordinate, counted from 0, of the first points. There may be up to 2^32 of them.
  template <std::floating_point T>
  Array<T> uniform(std::size_t dimension, std::size_t points) const {
    return Array<T>(detail::sobol_points(detail::type_of<T>, seed_, dimension, points, first_));
  }
  /// For the counter of a for_range, or a column of dimensions. One that is out of range gives IndexError.
  template <std::floating_point T>
  Array<T> uniform(const Arrayi64& dimension, std::size_t points) const {
    return Array<T>(detail::sobol_points(detail::type_of<T>, seed_, dimension.handle(), points, first_));
  }
  /// The same sequence without its first points.
  [[nodiscard]] Sobol skipping(std::size_t points) const {
    Sobol later = *this;
    later.first_ = points > SIZE_MAX - first_ ? SIZE_MAX : first_ + points;
    return later;
  }

 private:
  std::optional<std::uint64_t> seed_;
  std::size_t first_ = 0;
};

}  // namespace steep
