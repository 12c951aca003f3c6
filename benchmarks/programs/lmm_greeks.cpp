// Giles and Glasserman's LIBOR market model: the price of 15 swaptions, with 80 deltas and 80 vegas.
// Paths run along X, and rates along Y.
#include <cmath>

#include "arrays.hpp"

namespace bench::programs {

Run lmm_greeks(Setup setup) {
  constexpr std::size_t kRates = 80, kSteps = 40;
  const std::size_t paths = pick(setup, 1U << 12, 1U << 20) * static_cast<std::size_t>(setup.steps_factor);
  const auto price = [=](const Arrayf32& first_rates, const Arrayf32& lambda) {
    const float d = 0.25F;  // years between two rates
    RNGf32 rng(1);
    Arrayf32 L = spread(first_rates, {paths, kRates});
    for (std::ptrdiff_t n = 0; n < static_cast<std::ptrdiff_t>(kSteps); ++n) {
      const Arrayf32 z = std::sqrt(d) * rng_normal_make(rng, paths);
      const Arrayf32 vol = shift(lambda, Y, n + 1, Edge::Zero), c = d * vol;
      L = L * exp(c * cumsum(c * L / (1 + d * L), Y) + vol * (z - 0.5F * c));
    }

    // The payoff, from the bond prices B and the annuities S.
    const Arrayf32 early = 1 + d * L.slice(Y, 0, kSteps), late = 1 + d * L.slice(Y, kSteps, kRates);
    const Arrayf32 B = exp(-cumsum(log(late), Y)), S = d * cumsum(B, Y);
    const Arrayi32 tenor = index_i32(1, 1, kRates - kSteps) + 1;
    const Mask traded = tenor == 4 || tenor == 8 || tenor == 20 || tenor == 28 || tenor == 40;
    Arrayf32 payoff = 0;
    for (const float strike : {0.045F, 0.05F, 0.055F}) payoff += max(0, 1 - B - strike * S);
    return mean(100 * sum(cond(traded, payoff, 0), Y) / product(early, Y));
  };
  return with_gradient_sums(price, 0.05F + 0.00002F * index_f32(1, 1, kRates),
                            0.2F - 0.0005F * index_f32(1, 1, kRates));
}

}  // namespace bench::programs
