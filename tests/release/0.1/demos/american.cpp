// The program around american.hpp.
#include "american.hpp"

#include "demo.hpp"

namespace {

template <class T>
void price_all(std::size_t paths, std::uint64_t seed) {
  for (const demo::PublishedPut& put : demo::kPublishedPuts) {
    demo::show(fmt::format("spot {}, volatility {}", put.spot, put.volatility),
               demo::estimate(demo::american_put<T>(put.market(), {paths, seed})), put.price);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return demo::run_monte_carlo("american", "Prices American puts (strike 40, rate 0.06, 50 dates in a year).", 1 << 22,
                               price_all<float>, price_all<double>, argc, argv);
}
