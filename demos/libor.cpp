// The program around libor.hpp.
#include "libor.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "demo.hpp"
#include "finance.hpp"

namespace {

template <class T>
void check_and_price(std::size_t paths, std::uint64_t seed) {
  using namespace demo;
  fmt::print("with every draw at {}: {:.3f}, published: {}\n", libor::kCheckDraw,
             libor::price(libor::CheckDraws<T>{}).read_scalar(), libor::kCheckValue);
  show("fifteen swaptions", estimate(libor::values(PhiloxNormals<T>(paths, seed))), libor::kPrice);

  fmt::print("the last delta with every draw at {}: {:.3f}, published: {}\n", libor::kCheckDraw,
             libor::greeks(libor::CheckDraws<T>{}).by[0].to_vector().back(), libor::kCheckDelta);
  const auto by = libor::greeks(PhiloxNormals<T>(paths, seed)).by;
  eval(by);
  const std::vector<T> deltas = by[0].to_vector(), vegas = by[1].to_vector();
  fmt::print("{:>3} {:>16} {:>20}\n", "i", "delta, by L[i]", "vega, by lambda[i]");
  for (std::size_t i = 0; i < deltas.size(); ++i) fmt::print("{:>3} {:>16.4f} {:>20.4f}\n", i, deltas[i], vegas[i]);
}

}  // namespace

int main(int argc, char** argv) {
  return demo::run_monte_carlo("libor", "Prices swaptions in a LIBOR market model of 80 rates, with their Greeks.",
                               1 << 16, check_and_price<float>, check_and_price<double>, argc, argv);
}
