// The program around heston_fourier.hpp. It calibrates to quotes from the published parameters, and draws the smiles.
#include "heston_fourier.hpp"

#include <fmt/ranges.h>

#include "demo.hpp"
#include "plot.hpp"

namespace {

using namespace demo::heston_fourier;

/// The implied volatility against the strike, in percent, at one of the maturities.
std::vector<demo::Point> smile(const Arrayf64& volatilities, const Contracts& contracts, std::size_t maturity) {
  const std::vector<double> x = contracts.strike.to_vector();
  const std::vector<double> y = volatilities.to_vector();
  std::vector<demo::Point> points(x.size());
  for (std::size_t k = 0; k < x.size(); ++k) points[k] = {x[k], 100 * y[maturity * x.size() + k]};
  return points;
}

demo::Plot smiles(const Contracts& quoted, const Arrayf64& quotes, const Model& model, std::size_t terms) {
  const Contracts fine = surface(71);
  const Arrayf64 dots = implied_volatilities(quotes, quoted),
                 lines = implied_volatilities(calls(model, fine, terms), fine);
  eval(dots, lines);
  demo::Plot plot{"Heston's smile: quotes as dots, and the calibrated model as lines",
                  "strike",
                  "implied volatility, %",
                  {},
                  demo::Ticks::Linear};
  const std::vector<double> years = fine.years.to_vector();
  for (std::size_t k = 0; k < years.size(); ++k)
    plot.series.push_back(
        {fmt::format("{:g} months", 12 * years[k]), smile(lines, fine, k), false, smile(dots, quoted, k)});
  return plot;
}

void show(std::string_view name, const Parameters& parameters, std::string_view error) {
  fmt::print("{:<10}{:>10.6f}{:>12}\n", name, fmt::join(parameters.data(), parameters.data() + 5, ""), error);
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t terms = 1024;
  int trials = 60;
  double noise = 0;
  std::uint64_t seed = 0;
  std::string output = "heston_fourier.svg";
  return demo::Demo("heston_fourier", "Prices calls in Heston's model by the COS method, and calibrates it to quotes.")
      .size("terms", terms, "Terms of the cosine series")
      .flag("trials", trials, "The most steps that the calibration tries")
      .flag("noise", noise, "The standard deviation of the quotes' errors")
      .flag("seed", seed, "The seed of those errors")
      .flag("output", output, "The SVG file to write")
      .run(argc, argv, [&] {
        const Model truth = model_of(published_parameters());
        demo::report(fmt::format("{}, the published price of a call at the money", kPublishedCall),
                     [&] { return calls(truth, {100, 1}, terms).read_scalar(); });

        const Contracts quoted = surface(8);
        const Arrayf64 exact = calls(truth, quoted, terms);
        RNGf64 rng(seed);
        const Arrayf64 quotes = exact + noise * rng_normal_make(rng, exact.shape());
        eval(quotes);
        fmt::print("{:<10}{:>10}{:>12}\n", "", fmt::join({"v0", "kappa", "theta", "sigma", "rho"}, ""), "rms error");
        const auto show_fit = [](std::string_view name, const Fit& fit) {
          show(name, fit.parameters, fmt::format("{:.2e}", fit.rms_error()));
        };
        const Fit best = calibrate(quoted, quotes, terms, trials, [&](const Fit& fit) { show_fit("", fit); });
        show_fit("found:", best);
        show("true:", published_parameters(), "");
        demo::write_svg(output, smiles(quoted, quotes, model_of(best.parameters), terms));
        fmt::print("picture: {}\n", output);
      });
}
