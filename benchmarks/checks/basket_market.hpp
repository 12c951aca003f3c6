// The market and the contract of the workload basket. peers/inputs.py has the same ones.
#pragma once

#include <cstddef>

namespace bench::basket {

inline constexpr std::size_t kAssets = 20;
inline constexpr int kSteps = 64;
inline constexpr double kSpot = 100, kStrike = 100, kRate = 0.05, kYears = 1;

/// Of two assets' logarithms over a year. The volatilities rise from 0.1 to 0.48, and each correlation is 0.5.
inline double covariance(std::size_t i, std::size_t j) {
  const auto volatility = [](std::size_t asset) { return 0.1 + 0.02 * static_cast<double>(asset); };
  return (i == j ? 1 : 0.5) * volatility(i) * volatility(j);
}

}  // namespace bench::basket
