// Host references for the maps, the sums, the scan, the filter, the sorts and migration.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "workloads.hpp"

namespace bench::checks {
namespace {

/// How many elements are compared where one costs a few operations.
constexpr std::size_t kCheapSamples = std::size_t{1} << 18;

/// A sum by a tree is good to a few roundings.
Expected mean_of(double total, std::size_t count) {
  const double value = total / static_cast<double>(count);
  return {value, 2e-6 * value};
}

Check line_means(const Floats& a, std::size_t side, bool of_rows) {
  Doubles totals(side);
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x) totals[of_rows ? y : x] += a[y * side + x];
  }
  return elements(side, side, [&](std::size_t k) { return mean_of(totals[k], side); });
}

}  // namespace

Check triad(const Floats& b, const Floats& c) {
  return elements(b.size(), kCheapSamples, [&](std::size_t i) { return Expected{b[i] + 3.0 * c[i], 1e-6}; });
}

Check black_scholes(const Floats& spot, const Floats& strike, const Floats& years) {
  const auto normal_below = [](double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); };
  return elements(spot.size(), kCheapSamples, [&](std::size_t i) {
    const double s = spot[i], k = strike[i], t = years[i];
    const double root = 0.3 * std::sqrt(t), d1 = (std::log(s / k) + 0.125 * t) / root;
    // The price is the difference of two terms of the spot's size, so its error is relative to the spot.
    return Expected{s * normal_below(d1) - k * std::exp(-0.08 * t) * normal_below(d1 - root), 2e-6 * s};
  });
}

Check mean(const Floats& a) { return numbers({mean_of(std::accumulate(a.begin(), a.end(), 0.0), a.size())}); }

Check row_means(const Floats& a, std::size_t side) { return line_means(a, side, true); }

Check column_means(const Floats& a, std::size_t side) { return line_means(a, side, false); }

Check stencil(const Floats& a, std::size_t side) {
  const auto at = [&](std::size_t x, std::size_t y) -> double { return a[y % side * side + x % side]; };
  return elements(a.size(), kCheapSamples, [&](std::size_t i) {
    const std::size_t x = i % side + side, y = i / side + side;
    return mean_of(at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1), 5);
  });
}

Check sorted(const Floats& keys) {
  // The keys have 24 bits, so counting sorts them.
  std::vector<std::uint32_t> counts(std::size_t{1} << 24);
  for (const float key : keys) ++counts.at(static_cast<std::size_t>(key * 0x1p24f));
  Floats in_order;
  in_order.reserve(keys.size());
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] > 0) in_order.insert(in_order.end(), counts[k], static_cast<float>(k) * 0x1p-24f);
  }
  return same_as(std::move(in_order));
}

Check stable_order(const Floats& keys) {
  const auto rank = [](float key) { return static_cast<std::size_t>(key * 0x1p24f); };
  std::vector<std::uint32_t> places(std::size_t{1} << 24), order(keys.size());
  for (const float key : keys) ++places.at(rank(key));
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (std::uint32_t i = 0; i < keys.size(); ++i) order[places[rank(keys[i])]++] = i;
  return elements(keys.size(), kCheapSamples,
                  [&](std::size_t k) { return Expected{static_cast<double>(order[k]), 0}; });
}

Check running_sums(const Floats& a) {
  Doubles sums(a.size());
  std::inclusive_scan(a.begin(), a.end(), sums.begin(), std::plus(), 0.0);
  // The sums are a random walk, so their roundings grow with the root of the position.
  return elements(a.size(), kCheapSamples,
                  [&](std::size_t i) { return Expected{sums[i], 1e-5 * std::sqrt(static_cast<double>(i + 1))}; });
}

Check negative_ones(const Floats& a) {
  Floats kept;
  std::ranges::copy_if(a, std::back_inserter(kept), [](float value) { return value < 0; });
  return same_as(std::move(kept));
}

Check kirchhoff(const Floats& data, std::size_t samples) {
  const std::size_t traces = data.size() / samples;
  const double samples_per_trace = static_cast<double>(samples) / static_cast<double>(traces);
  return elements(data.size(), 2048, [&](std::size_t i) {
    const std::size_t depth = i % samples, own_trace = i / samples;
    Expected total{0, 1e-5 * static_cast<double>(traces)};
    for (std::size_t trace = 0; trace < traces; ++trace) {
      const auto sample_at = [&](double time) {
        return data[trace * samples + static_cast<std::size_t>(time) % samples];
      };
      const double offset = (static_cast<double>(own_trace) - static_cast<double>(trace)) * samples_per_trace;
      const double time = 0.5 + std::hypot(static_cast<double>(depth), offset);
      total.value += sample_at(time);
      // A time within four roundings of the border between two samples may read either. Reading the other one
      // uses up nearly all of the tolerance, so errors just under 1 are usual here.
      total.tolerance += std::fabs(sample_at(time * (1 + 5e-7)) - sample_at(time * (1 - 5e-7)));
    }
    return total;
  });
}

}  // namespace bench::checks
