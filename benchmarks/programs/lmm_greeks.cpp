// Giles and Glasserman's LIBOR market model: the price of 15 swaptions, with 80 deltas and 80 vegas.
// The adjoint is written by hand, where JAX uses grad. Paths run along X, and rates along Y.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {

Run lmm_greeks(Setup setup) {
  constexpr std::size_t kRates = 80, kSteps = 40;
  const std::size_t paths = pick(setup, 1U << 12, 1U << 20);
  const Arrayf32 L0 = 0.05F + 0.00002F * index_f32(1, 1, kRates), lambda = 0.2F - 0.0005F * index_f32(1, 1, kRates);
  eval(L0, lambda);
  return [=] {
    const float d = 0.25F;  // years between two rates
    const auto sum_from_end = [](const Arrayf32& a) { return reverse(cumsum(reverse(a, Y), Y), Y); };
    const auto expired_in = [](std::size_t step) { return static_cast<std::ptrdiff_t>(step) + 1; };

    // Forward, keeping each step's rates and shocks.
    RNGf32 rng(1);
    std::vector<Arrayf32> rates, shocks;
    Arrayf32 L = spread(L0, {paths, kRates});
    optional_eval(setup, L);
    for (std::size_t n = 0; n < kSteps; ++n) {
      const Arrayf32 z = std::sqrt(d) * rng_normal_make(rng, paths);
      const Arrayf32 vol = shift(lambda, Y, expired_in(n), Edge::Zero), c = d * vol;
      rates.push_back(L);
      shocks.push_back(z);
      L = L * exp(c * cumsum(c * L / (1 + d * L), Y) + vol * (z - 0.5F * c));
      optional_eval(setup, L);
    }

    // The payoff, from the bond prices B and the annuities S. x_bar is the derivative with respect to x.
    const Arrayf32 early = 1 + d * L.slice(Y, 0, kSteps), late = 1 + d * L.slice(Y, kSteps, kRates);
    const Arrayf32 B = exp(-cumsum(log(late), Y)), S = d * cumsum(B, Y), discount = 1 / product(early, Y);
    const Arrayi32 tenor = index_i32(1, 1, kRates - kSteps) + 1;
    const Mask traded = tenor == 4 || tenor == 8 || tenor == 20 || tenor == 28 || tenor == 40;
    Arrayf32 payoff = 0, B_bar = 0, S_bar = 0;
    for (const float strike : {0.045F, 0.05F, 0.055F}) {
      const Arrayf32 swap = 1 - B - strike * S, weight = cond(traded && swap > 0, 100.0F, 0.0F);
      payoff += weight * swap;
      B_bar -= weight;
      S_bar -= strike * weight;
    }
    const Arrayf32 value = discount * sum(payoff, Y), price = mean(value);

    // Backward.
    Arrayf32 L_bar =
        concat({-value * d / early, -discount * sum_from_end((B_bar + d * sum_from_end(S_bar)) * B) * d / late}, Y);
    Arrayf32 vega = zeros_f32(1, kRates);
    optional_eval(setup, price, L_bar, vega);
    for (std::size_t n = kSteps; n-- > 0;) {
      const Arrayf32& K = rates[n];
      const Arrayf32 c = d * shift(lambda, Y, expired_in(n), Edge::Zero), q = K / (1 + d * K);
      const Arrayf32 e = L_bar * L, t = sum_from_end(c * e);
      vega += shift(mean(e * (d * cumsum(c * q, Y) + shocks[n] - c) + t * d * q, X), Y, -expired_in(n), Edge::Zero);
      L_bar = e / K + t * c / ((1 + d * K) * (1 + d * K));
      L = K;
      optional_eval(setup, L_bar, vega);
    }
    (void)(price + sum(mean(L_bar, X)) + sum(vega)).read_scalar();
    return each_of([=] { return std::vector{price, sum(mean(L_bar, X)), sum(vega)}; });
  };
}

}  // namespace bench::programs
