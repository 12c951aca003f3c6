// What the finance demos share: a market, normal draws, and an estimate with its standard error.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <steep/steep.hpp>
#include <string_view>

namespace demo {

struct Market {
  double spot, rate, dividend, volatility, years;

  double discount() const { return std::exp(-rate * years); }
  /// Of the logarithm of the price, in a year.
  double drift() const { return rate - dividend - 0.5 * volatility * volatility; }
};

/// Each call gives the next normal of every path.
template <class T>
struct PhiloxNormals {
  PhiloxNormals(std::size_t count, std::uint64_t seed) : paths(count), rng(seed) {}
  steep::Array<T> operator()() { return rng_normal_make(rng, paths); }

  std::size_t paths;
  steep::RNG<T> rng;
};

template <class T>
struct SobolNormals {
  SobolNormals(std::size_t count, std::uint64_t seed) : paths(count), sobol(seed) {}
  steep::Array<T> operator()() { return normal_icdf(sobol.uniform<T>(dimension++, paths)); }

  std::size_t paths, dimension = 0;
  steep::Sobol sobol;
};

struct Estimate {
  double value, error;
};

/// The means of several arrays of independent samples, from one pass over them all.
template <class T>
std::vector<Estimate> estimates(const std::vector<steep::Array<T>>& samples) {
  std::vector<steep::Array<T>> moments;
  for (const steep::Array<T>& each : samples) moments.insert(moments.end(), {mean(each), stddev(each)});
  eval(moments);
  std::vector<Estimate> all(samples.size());
  for (std::size_t k = 0; k < all.size(); ++k)
    all[k] = {moments[2 * k].read_scalar(), moments[2 * k + 1].read_scalar() / std::sqrt(samples[k].size())};
  return all;
}

template <class T>
Estimate estimate(const steep::Array<T>& samples) {
  return estimates<T>({samples})[0];
}

inline void show(std::string_view name, const Estimate& found, double known) {
  fmt::print("{:<28} {:>20.17g} +- {:<10.2g} known: {:<13.11g} {:+.1f} standard errors\n", name, found.value,
             found.error, known, (found.value - known) / found.error);
}

}  // namespace demo
