// A call on the geometric mean of correlated assets. Paths run along X, and the assets along Y.
#pragma once

#include <cmath>
#include <cstddef>
#include <steep/steep.hpp>
#include <vector>

#include "checks/basket_market.hpp"

namespace bench::basket {

/// The lower triangle whose product with its transpose is the covariance of one step.
inline steep::Arrayf32 cholesky_factor() {
  std::vector<double> factor(kAssets * kAssets);
  for (std::size_t i = 0; i < kAssets; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = covariance(i, j) * kYears / kSteps;
      for (std::size_t k = 0; k < j; ++k) rest -= factor[i * kAssets + k] * factor[j * kAssets + k];
      factor[i * kAssets + j] = i == j ? std::sqrt(rest) : rest / factor[j * kAssets + j];
    }
  }
  return steep::make({kAssets, kAssets}, std::vector<float>(factor.begin(), factor.end()));
}

/// Of each asset's logarithm in one step, as a column.
inline steep::Arrayf32 drifts() {
  std::vector<float> each(kAssets);
  for (std::size_t i = 0; i < kAssets; ++i)
    each[i] = static_cast<float>((kRate - covariance(i, i) / 2) * kYears / kSteps);
  return steep::make({1, kAssets}, each);
}

inline steep::Arrayf32 price(const steep::Arrayf32& cholesky, const steep::Arrayf32& drift, std::size_t paths) {
  using namespace steep;
  RNGf32 rng(0);
  Arrayf32 x = zeros_f32(paths, kAssets);  // the logarithm of each price over its spot
  for_range(0, kSteps, [&](auto) { x += drift + matmul(cholesky, rng_normal_make(rng, paths, kAssets)); }, x);
  return std::exp(-kRate * kYears) * mean(max(0, kSpot * exp(mean(x, Axis::Y)) - kStrike));
}

}  // namespace bench::basket
