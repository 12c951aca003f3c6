// An American put by the method of Longstaff and Schwartz. A Brownian bridge builds the paths backwards from expiry, so
// only one date is ever in memory.
#pragma once

#include <Eigen/Cholesky>
#include <array>

#include "finance.hpp"

namespace demo {

inline constexpr int kPutTerms = 4;
inline constexpr double kPutStrike = 40;

/// The least-squares polynomial of y in x, over the paths where `weight` is 1. All of its sums come from one pass.
template <class T>
Eigen::Vector<double, kPutTerms> regress(const steep::Array<T>& x, const steep::Array<T>& y,
                                         const steep::Array<T>& weight) {
  std::vector<steep::Array<T>> powers, moments;
  steep::Array<T> power = weight;
  for (int k = 0; k < 2 * kPutTerms - 1; ++k, power *= x) {
    powers.push_back(sum(power));
    if (k < kPutTerms) moments.push_back(sum(power * y));
  }
  powers.insert(powers.end(), moments.begin(), moments.end());
  const std::vector<T> sums = concat(powers, steep::Axis::X).to_vector();
  const auto at = [&](Eigen::Index k) { return static_cast<double>(sums[static_cast<std::size_t>(k)]); };
  using Matrix = Eigen::Matrix<double, kPutTerms, kPutTerms>;
  const Matrix normal = Matrix::NullaryExpr([&](Eigen::Index i, Eigen::Index j) { return at(i + j); });
  return normal.ldlt().solve(
      Eigen::Vector<double, kPutTerms>::NullaryExpr([&](Eigen::Index i) { return at(2 * kPutTerms - 1 + i); }).eval());
}

/// The discounted cash flow of each path.
template <class T>
steep::Array<T> american_put(const Market& m, PhiloxNormals<T> next, int dates = 50) {
  using namespace steep;
  const double dt = m.years / dates, decay = std::exp(-m.rate * dt);
  const auto gain_at = [&](double t, const Array<T>& w) {
    return kPutStrike - m.spot * exp(m.drift() * t + m.volatility * w);
  };
  Array<T> w = std::sqrt(m.years) * next();
  Array<T> cash = max(0, gain_at(m.years, w));
  eval(w, cash);
  for (int date = dates - 1; date >= 1; --date) {
    const double t = date * dt, share = t / (t + dt);
    w = share * w + std::sqrt(share * dt) * next();
    cash *= decay;
    const auto scaled = [&](const Array<T>& gain) { return gain / (kPutStrike * m.volatility * std::sqrt(t)) - 1; };
    const Array<T> gain = gain_at(t, w);
    const Eigen::Vector<double, kPutTerms> fit = regress<T>(scaled(gain), cash, gain > 0);
    Array<T> holding = fit[kPutTerms - 1];
    for (int k = kPutTerms - 2; k >= 0; --k) holding = holding * scaled(gain) + fit[k];
    cash = cond(gain > 0 && gain > holding, gain, cash);
    eval(w, cash);
  }
  return decay * cash;
}

struct PublishedPut {
  double spot, volatility, price;

  Market market() const { return {spot, 0.06, 0, volatility, 1}; }
};

/// Table 1 of Longstaff and Schwartz (2001), by finite differences.
inline constexpr std::array<PublishedPut, 10> kPublishedPuts{{{36, 0.2, 4.478},
                                                              {38, 0.2, 3.250},
                                                              {40, 0.2, 2.314},
                                                              {42, 0.2, 1.617},
                                                              {44, 0.2, 1.110},
                                                              {36, 0.4, 7.101},
                                                              {38, 0.4, 6.148},
                                                              {40, 0.4, 5.312},
                                                              {42, 0.4, 4.582},
                                                              {44, 0.4, 3.948}}};

}  // namespace demo
