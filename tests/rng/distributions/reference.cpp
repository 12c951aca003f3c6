#include "reference.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace steep::test {
namespace {

namespace math = boost::math;

/// From here on, two terms of the expansion give a probability to 1e-8.
constexpr long double kLargeShape = 1e8;

/// The smaller of the two tails at x, which is the one that keeps its digits.
struct Tail {
  Tail(long double k, long double x) : is_upper(math::gamma_p(k, x) > 0.5L) {}
  long double beyond(long double k, long double x) const {
    return is_upper ? math::gamma_q(k, x) : math::gamma_p(k, x);
  }
  long double start(long double k, long double probability) const {
    return is_upper ? math::gamma_q_inv(k, probability) : math::gamma_p_inv(k, probability);
  }

  bool is_upper;
};

/// A power of two, so that adding it to k is exact.
long double step_for(long double k, int halvings) {
  return std::ldexp(1.0L, std::ilogb(std::min(k, std::sqrt(k))) - halvings);
}

}  // namespace

long double gamma_cdf(long double k, long double x) {
  if (k < kLargeShape) return math::gamma_p(k, x);
  const long double z = (x - k) / std::sqrt(k);
  return std::erfc(-(z - (z * z - 1) / (3 * std::sqrt(k))) / std::sqrt(2.0L)) / 2;
}

long double gamma_quantile(long double k, long double probability) {
  if (k < kLargeShape) return math::gamma_p_inv(k, probability);
  const long double z = -std::sqrt(2.0L) * math::erfc_inv(2 * probability);
  return k + z * std::sqrt(k) + (z * z - 1) / 3;
}

long double gamma_slope(long double k, long double x) {
  if (k >= kLargeShape) {
    // The next term is about z / k^1.5.
    const long double w = (x - k) / k;
    return (w == 0 ? 1 : (1 + w) * std::log1p(w) / w) + 1 / (6 * k);
  }
  // A central difference of the eighth order.
  constexpr std::array kWeights{4.0L / 5, -1.0L / 5, 4.0L / 105, -1.0L / 280};
  const Tail tail(k, x);
  const long double step = step_for(k, 7);
  long double of_logarithm = 0, reach = 0;
  for (const long double weight : kWeights) {
    reach += step;
    of_logarithm += weight * std::log(tail.beyond(k + reach, x) / tail.beyond(k - reach, x)) / step;
  }
  return (tail.is_upper ? 1 : -1) * of_logarithm * tail.beyond(k, x) / math::gamma_p_derivative(k, x);
}

long double gamma_higher_slope(long double k, long double x, int order) {
  const Tail tail(k, x);
  const long double step = k / 256 / (1 + std::max(0.0L, -std::log(x))), probability = tail.beyond(k, x);
  const auto slope = [&](int steps) {
    const long double moved = k + steps * step;
    return gamma_slope(moved, tail.start(moved, probability));
  };
  if (order == 2) return (8 * (slope(1) - slope(-1)) - (slope(2) - slope(-2))) / (12 * step);
  return (16 * (slope(1) + slope(-1)) - (slope(2) + slope(-2)) - 30 * slope(0)) / (12 * step * step);
}

long double poisson_cdf(long double mean, long double count) {
  return count + 1 < kLargeShape ? math::gamma_q(count + 1, mean) : 1 - gamma_cdf(count + 1, mean);
}

}  // namespace steep::test
