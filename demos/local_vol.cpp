// The program around local_vol.hpp. It draws the surface, and the price's sensitivity to each of its nodes.
#include "local_vol.hpp"

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <string>

#include "demo.hpp"
#include "heat_map.hpp"

namespace {

using namespace demo::local_vol;

void show_black_scholes(double sigma) {
  const double d = sigma * std::sqrt(kYears) / 2;
  fmt::print("known: a price of {:.4f} and a vega of {:.3f}, by the Black-Scholes formula\n",
             kStrike * std::erf(d / std::numbers::sqrt2),
             kStrike * std::sqrt(kYears / (2 * std::numbers::pi)) * std::exp(-d * d / 2));
}

/// Time runs across the page, and x up.
demo::HeatMap map_of(const std::string& name, const Arrayf32& nodes) {
  return {name, reverse(transpose(nodes), Axis::Y), {min(nodes).read_scalar(), max(nodes).read_scalar()}};
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t paths = 1 << 18;
  std::uint64_t seed = 0;
  double flat = 0;
  std::string output = "local_vol.svg";
  return demo::Demo("local_vol", "Prices a call under local volatility, and draws its sensitivity to 1,800 nodes.")
      .size("paths", paths, "How many paths")
      .flag("seed", seed, "The generator's seed")
      .flag("flat", flat, "One volatility for every node, or 0 for a smile")
      .flag("output", output, "The SVG file to write")
      .run(argc, argv, [&] {
        if (flat > 5) throw std::invalid_argument(fmt::format("--flat is {}, but is at most 5; 20% is 0.2", flat));
        const auto start = std::chrono::steady_clock::now();
        const Arrayf32 surface =
            flat > 0 ? Arrayf32::full({kLevels, kTimes}, static_cast<float>(flat)) : smile<float>();
        eval(surface);
        const auto [value, by] = sensitivities(surface, demo::PhiloxNormals<float>(paths, seed));
        eval(value, by[0]);
        fmt::print("price: {:.4f}\nvega: {:.3f}, the sum of the sensitivities\n", value.read_scalar(),
                   sum(by[0]).read_scalar());
        if (flat > 0) show_black_scholes(flat);
        demo::show_time_since(start);
        demo::write_svg(output, demo::HeatMaps{"A three-year call at the money, under local volatility",
                                               "years",
                                               "log(price / strike)",
                                               {0, kYears},
                                               {kReach, -kReach},
                                               {map_of("The volatility at each node", surface),
                                                map_of("The price's derivative by each node's volatility", by[0])}});
        fmt::print("picture: {}\n", output);
      });
}
