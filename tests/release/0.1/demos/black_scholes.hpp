// Closed-form prices of European calls, as a loop over the options.
#pragma once

#include <steep/steep.hpp>

namespace demo {

/// It takes a loop's elements and whole arrays alike.
template <class A>
A call_price(const A& S, const A& K, const A& years, double rate = 0.08, double volatility = 0.3) {
  const A root = volatility * sqrt(years);
  const A d1 = (log(S / K) + (rate + 0.5 * volatility * volatility) * years) / root;
  return S * normal_cdf(d1) - K * exp(-rate * years) * normal_cdf(d1 - root);
}

template <class T>
steep::Array<T> call_prices(const steep::Array<T>& spot, const steep::Array<T>& strike, const steep::Array<T>& years) {
  auto prices = steep::Array<T>::zeros(spot.size());
  steep::parallel_for(spot.size(), [&](auto i) { prices[i] = call_price(spot[i], strike[i], years[i]); });
  return prices;
}

}  // namespace demo
