// The ways to compare a result with what is expected.
#include "check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

namespace bench::checks {
namespace {

constexpr double kInfiniteError = std::numeric_limits<double>::infinity();

std::size_t size_of(const Result& result) {
  return std::visit([](const auto& values) { return values.size(); }, result);
}

double element_of(const Result& result, std::size_t position) {
  return std::visit([=](const auto& values) -> double { return values[position]; }, result);
}

double error_of(double found, Expected expected) {
  if (std::isnan(found) || std::isnan(expected.value)) return kInfiniteError;
  if (found == expected.value) return 0;
  if (expected.tolerance == 0) return kInfiniteError;
  return std::fabs(found - expected.value) / expected.tolerance;
}

/// Steps of the golden ratio spread evenly, and fall into step with no row, tile or vector.
std::vector<std::size_t> scattered_positions(std::size_t size, std::size_t count) {
  std::vector<std::size_t> positions(std::min(size, count));
  if (size <= count) {
    std::iota(positions.begin(), positions.end(), std::size_t{0});
    return positions;
  }
  for (std::size_t k = 0; k < count; ++k) {
    const double share = std::fmod(static_cast<double>(k) * std::numbers::phi, 1);
    positions[k] = static_cast<std::size_t>(share * static_cast<double>(size));
  }
  positions.back() = size - 1;
  return positions;
}

}  // namespace

Check elements(std::size_t size, std::size_t samples, const std::function<Expected(std::size_t)>& expected_at) {
  std::vector<std::pair<std::size_t, Expected>> known;
  for (const std::size_t position : scattered_positions(size, samples))
    known.emplace_back(position, expected_at(position));
  return [size, known = std::move(known)](const Result& result) {
    if (size_of(result) != size) return kInfiniteError;
    double worst = 0;
    for (const auto& [position, expected] : known)
      worst = std::max(worst, error_of(element_of(result, position), expected));
    return worst;
  };
}

Check numbers(const std::vector<Expected>& expected) {
  return elements(expected.size(), expected.size(), [&](std::size_t k) { return expected[k]; });
}

Check same_as(Floats values) {
  return
      [expected = Result(std::move(values))](const Result& result) { return result == expected ? 0 : kInfiniteError; };
}

Check close_to(Doubles values, double share) {
  return [expected = std::move(values), share](const Result& result) {
    if (size_of(result) != expected.size()) return kInfiniteError;
    double squared_distance = 0, squared_length = 0;
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const double difference = element_of(result, k) - expected[k];
      squared_distance += difference * difference;
      squared_length += expected[k] * expected[k];
    }
    return error_of(std::sqrt(squared_distance), {0, share * std::sqrt(squared_length)});
  };
}

}  // namespace bench::checks
