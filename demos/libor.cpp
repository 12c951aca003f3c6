// The program around libor.hpp.
#include "libor.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>

#include "demo.hpp"
#include "finance.hpp"

namespace {

template <class T>
void check_and_price(std::size_t paths, std::uint64_t seed) {
  using namespace demo;
  fmt::print("with every draw at {}: {:.3f}, published: {}\n", libor::kCheckDraw,
             libor::price(libor::CheckDraws<T>{}).read_scalar(), libor::kCheckValue);
  show("fifteen swaptions", estimate(libor::values(PhiloxNormals<T>(paths, seed))), libor::kPrice);
}

}  // namespace

int main(int argc, char** argv) {
  return demo::run_monte_carlo("libor", "Prices swaptions in a LIBOR market model of 80 rates.", 1 << 16,
                               check_and_price<float>, check_and_price<double>, argc, argv);
}
