// Compares a contender's result with values that the host computes without Steep.
#pragma once

#include <cstddef>
#include <functional>
#include <variant>
#include <vector>

namespace bench::checks {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;
/// All that a contender computed, in the order of its memory.
using Result = std::variant<Floats, Doubles>;

/// Gives a result's error, as a multiple of the tolerance. A wrong size or a NaN is an infinite error.
using Check = std::function<double(const Result&)>;
inline bool passes(double error) { return error <= 1; }

struct Expected {
  double value, tolerance;
};

/// Compares each element in its own place. A result of more than `samples` elements is compared at that many
/// scattered positions, which include its first and last.
Check elements(std::size_t size, std::size_t samples, const std::function<Expected(std::size_t)>& expected_at);
/// Compares every element of a short result.
Check numbers(const std::vector<Expected>&);
/// Wants exactly these values.
Check same_as(Floats);
/// Compares the distance between two vectors with a share of the expected one's length.
Check close_to(Doubles, double share);

}  // namespace bench::checks
