// Heston's model, priced by Fang and Oosterlee's COS method. With x = log(price / forward):
//
//     dx = -v dt / 2 + sqrt(v) dW,   dv = kappa (theta - v) dt + sigma sqrt(v) dZ,   dW dZ = rho dt
//
// The density of x has a cosine series, whose coefficients are values of its characteristic function. A put's price is
// then a sum of those times the payoff's coefficients. Terms run along X, strikes along Y, and maturities along Z.
#pragma once

#include <Eigen/Cholesky>
#include <complex>
#include <functional>
#include <numbers>
#include <steep/complex.hpp>
#include <steep/eigen.hpp>

namespace demo::heston_fourier {

using namespace steep;

inline constexpr double kSpot = 100, kRate = 0.01, kDividend = 0.02;

/// v0, kappa, theta, sigma and rho.
using Parameters = Eigen::Vector<double, 5>;
/// With these, Lewis gives the price of a one-year call at a strike of 100.
inline Parameters published_parameters() { return {0.04, 4, 0.25, 1, -0.5}; }
inline constexpr double kPublishedCall = 16.070154917;

struct Contracts {
  Arrayf64 strike, years;

  Arrayf64 forward() const { return kSpot * exp((kRate - kDividend) * years); }
  Arrayf64 discount() const { return exp(-kRate * years); }
};

struct Model {
  Arrayf64 v0, kappa, theta, sigma, rho;

  /// The mean of exp(i u x). In this form the logarithm never crosses its cut.
  Arrayc128 characteristic(const Arrayf64& u, const Arrayf64& years) const {
    constexpr std::complex<double> i(0, 1);
    const Arrayc128 b = kappa - i * rho * sigma * u, d = sqrt(b * b + sigma * sigma * u * (u + i));
    const Arrayc128 g = (b - d) / (b + d), decay = exp(-d * years);
    const Arrayc128 of_theta = kappa * ((b - d) * years - 2 * log((1 - g * decay) / (1 - g)));
    const Arrayc128 of_v0 = (b - d) * (1 - decay) / (1 - g * decay);
    return exp((theta * of_theta + v0 * of_v0) / (sigma * sigma));
  }
};
inline Model model_of(const Parameters& p) { return {p[0], p[1], p[2], p[3], p[4]}; }

/// A put's payoff is bounded, so its series does not cancel. The calls follow by parity.
inline Arrayf64 calls(const Model& model, const Contracts& contracts, std::size_t terms) {
  const Arrayf64 &strike = contracts.strike, forward = contracts.forward();
  // The series covers x from -reach to reach. The put pays over the first `paid` of that.
  const Arrayf64 reach = 10 * sqrt(contracts.years), paid = clamp(log(strike / forward) + reach, 0, 2 * reach);
  const Arrayf64 n = index_f64(0, terms), u = n * std::numbers::pi / (2 * reach);
  const Arrayf64 density =
      cond(n == 0, 0.5, 1.0) / reach * real(model.characteristic(u, contracts.years) * polar(1, u * reach));
  const Arrayf64 of_strike = cond(n == 0, paid, sin(u * paid) / u);
  const Arrayf64 of_forward = exp(-reach) * (exp(paid) * (cos(u * paid) + u * sin(u * paid)) - 1) / (1 + u * u);
  return contracts.discount() *
         (sum(density * (strike * of_strike - forward * of_forward), Axis::X) + forward - strike);
}

/// The volatility at which the Black-Scholes formula gives each call's price, by bisection from 0 to 4.
inline Arrayf64 implied_volatilities(const Arrayf64& prices, const Contracts& contracts) {
  Arrayf64 low = 0, step = 4;
  const auto halve = [&](auto) {
    step /= 2;
    const Arrayf64 spread = (low + step) * sqrt(contracts.years);
    const Arrayf64 d = log(contracts.forward() / contracts.strike) / spread + spread / 2;
    const Arrayf64 call = contracts.forward() * normal_cdf(d) - contracts.strike * normal_cdf(d - spread);
    low += cond(contracts.discount() * call < prices, step, 0);
  };
  for_range(0, 50, halve, low, step);
  return low;
}

/// The errors of the prices, and their derivatives by each parameter.
struct Fit {
  Fit(const Parameters& at, const Contracts& contracts, const Arrayf64& quotes, std::size_t terms) : parameters(at) {
    const auto error = [&](const auto&... each) { return calls({each...}, contracts, terms) - quotes; };
    const auto [value, by] = derivatives(error, Arrayf64(at[0]), at[1], at[2], at[3], at[4]);
    eval(value, by[0], by[1], by[2], by[3], by[4]);
    const auto size = static_cast<Eigen::Index>(value.size());
    value.read(errors = Eigen::VectorXd(size));
    jacobian.resize(size, 5);
    for (int k = 0; k < 5; ++k) by[static_cast<std::size_t>(k)].read(jacobian.col(k));
  }
  double rms_error() const { return errors.norm() / std::sqrt(errors.size()); }

  Parameters parameters;
  Eigen::VectorXd errors;
  Eigen::Matrix<double, Eigen::Dynamic, 5> jacobian;
};

/// Least squares, by Levenberg and Marquardt's method. It calls `progress` after each step that lowers the error.
inline Fit calibrate(const Contracts& contracts, const Arrayf64& quotes, std::size_t terms, int trials,
                     const std::function<void(const Fit&)>& progress) {
  Fit best({0.1, 1, 0.1, 0.5, 0}, contracts, quotes, terms);
  double damping = 0.01;
  for (int trial = 0; trial < trials; ++trial) {
    Eigen::Matrix<double, 5, 5> curvature = best.jacobian.transpose() * best.jacobian;
    curvature.diagonal() *= 1 + damping;
    const Parameters step = -curvature.ldlt().solve(best.jacobian.transpose() * best.errors),
                     next = best.parameters + step;
    if (step.norm() < 1e-10) break;
    const bool is_valid = next.head<4>().minCoeff() > 0 && std::fabs(next[4]) < 1;
    const Fit tried = is_valid ? Fit(next, contracts, quotes, terms) : best;
    if (tried.rms_error() < best.rms_error()) {
      progress(best = tried);
      damping /= 10;
    } else {
      damping *= 4;
    }
  }
  return best;
}

/// Evenly spaced strikes from 70 to 140, at three and six months, and one and two years.
inline Contracts surface(std::size_t strikes) {
  return {70 + 70 * index_f64(1, 1, strikes) / (strikes - 1), make({1, 1, 4}, {0.25, 0.5, 1.0, 2.0})};
}

}  // namespace demo::heston_fourier
