// What the Monte Carlo estimates should be, and how far sampling may move them.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "basket_market.hpp"
#include "workloads.hpp"

namespace bench::checks {
namespace {

constexpr double kSpot = 60, kStrike = 65, kVolatility = 0.3, kRate = 0.08, kYears = 0.25;

double five_standard_errors(double deviation, std::size_t samples) {
  return 5 * deviation / std::sqrt(static_cast<double>(samples));
}

/// The mean of f over some standard normals. The midpoint rule gives its expectation and its variance.
Expected sample_mean(const std::function<double(double)>& f, std::size_t samples) {
  constexpr int kPoints = 200'000;
  constexpr double kReach = 8, kStep = 2 * kReach / kPoints;
  double first_moment = 0, second_moment = 0;
  for (int k = 0; k < kPoints; ++k) {
    const double z = (k + 0.5) * kStep - kReach, value = f(z);
    const double weight = kStep * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    first_moment += weight * value;
    second_moment += weight * value * value;
  }
  return {first_moment, five_standard_errors(std::sqrt(second_moment - first_moment * first_moment), samples)};
}

double final_price(double z) {
  return kSpot * std::exp((kRate - kVolatility * kVolatility / 2) * kYears + kVolatility * std::sqrt(kYears) * z);
}

/// The discount if the call ends in the money, and else 0.
double exercised(double z) { return final_price(z) > kStrike ? std::exp(-kRate * kYears) : 0; }

// One path's payoff, and its derivatives.
double path_payoff(double z) { return exercised(z) * (final_price(z) - kStrike); }
double path_delta(double z) { return exercised(z) * final_price(z) / kSpot; }
double path_vega(double z) { return exercised(z) * final_price(z) * (std::sqrt(kYears) * z - kVolatility * kYears); }
double path_rho(double z) { return exercised(z) * kStrike * kYears; }

}  // namespace

Check pi(std::size_t points) {
  const double share = std::numbers::pi / 4;
  return numbers({{std::numbers::pi, five_standard_errors(4 * std::sqrt(share * (1 - share)), points)}});
}

Check option(std::size_t pairs) {
  return numbers({sample_mean([](double z) { return (path_payoff(z) + path_payoff(-z)) / 2; }, pairs)});
}

Check plain_option(std::size_t paths, bool greeks) {
  std::vector<Expected> expected{sample_mean(path_payoff, paths)};
  if (greeks) {
    for (const auto greek : {path_delta, path_vega, path_rho}) expected.push_back(sample_mean(greek, paths));
  }
  return numbers(expected);
}

Check heston(std::size_t paths) {
  // Lewis gives the price. The payoffs deviate by about 28, and Euler's steps have a bias of their own.
  constexpr double kPrice = 16.070154917, kBias = 0.05;
  return numbers({{kPrice, kBias + five_standard_errors(28, paths)}});
}

Check libor(std::size_t paths) {
  // 2^18 Sobol paths in NumPy give this price, with a standard error of 0.003. The paths deviate by 68.
  return numbers({{47.635, 0.015 + five_standard_errors(68, paths)}});
}

Check basket_call(std::size_t paths) {
  // The mean of the assets' logarithms is itself normal.
  constexpr double kCount = basket::kAssets;
  double centre = 0, variance = 0;
  for (std::size_t i = 0; i < basket::kAssets; ++i) {
    centre += (basket::kRate - basket::covariance(i, i) / 2) * basket::kYears / kCount;
    for (std::size_t j = 0; j < basket::kAssets; ++j)
      variance += basket::covariance(i, j) * basket::kYears / (kCount * kCount);
  }
  const auto payoff = [=](double z) {
    const double geometric_mean = basket::kSpot * std::exp(centre + std::sqrt(variance) * z);
    return std::exp(-basket::kRate * basket::kYears) * std::max(0.0, geometric_mean - basket::kStrike);
  };
  return numbers({sample_mean(payoff, paths)});
}

}  // namespace bench::checks
