// The program around risk.hpp.
#include "risk.hpp"

#include "demo.hpp"

namespace {

template <class T>
void measure_all(std::size_t paths, std::uint64_t seed) {
  using namespace demo;
  show("delta", greeks<T>(kDeltaMarket, 100, {paths, seed})[1], kDelta);
  const std::vector<Estimate> second = greeks<T>(kVegaMarket, 60, {paths, seed});
  show("vega", second[2], kVega);
  show("rho", second[3], rho_by_formula(kVegaMarket, 60));
  const std::vector<Estimate> tail = tail_losses<T>(kHoldingMarket, (paths + 3) / 4, seed);
  show("value at risk, 99%", tail[0], tail_losses_by_formula(kHoldingMarket).first);
  show("expected shortfall, 99%", tail[1], tail_losses_by_formula(kHoldingMarket).second);
}

}  // namespace

int main(int argc, char** argv) {
  return demo::run_monte_carlo("risk", "Finds a call's delta, vega and rho, and a share's tail losses.", 1 << 24,
                               measure_all<float>, measure_all<double>, argc, argv);
}
