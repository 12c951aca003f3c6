// The program around convergence.hpp.
#include "convergence.hpp"

#include "demo.hpp"
#include "plot.hpp"

namespace {

template <class T>
demo::Plot errors(std::size_t most_paths, int seeds) {
  demo::Plot plot{"A geometric Asian call, with ten fixings",
                  "paths, as a power of two",
                  "root mean square error",
                  {{"Philox", {}}, {"scrambled Sobol", {}}}};
  fmt::print("{:>10} {:>12} {:>12}\n", "paths", "Philox", "Sobol");
  for (std::size_t paths = std::min<std::size_t>(most_paths, 256); paths <= most_paths; paths *= 2) {
    const double philox = demo::asian_error<demo::PhiloxNormals<T>>(paths, seeds);
    const double sobol = demo::asian_error<demo::SobolNormals<T>>(paths, seeds);
    plot.series[0].points.push_back({std::log2(paths), philox});
    plot.series[1].points.push_back({std::log2(paths), sobol});
    fmt::print("{:>10} {:>12.2e} {:>12.2e}\n", paths, philox, sobol);
  }
  return plot;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t paths = 1 << 20;
  int seeds = 32;
  bool f64 = false;
  std::string output = "convergence.svg";
  return demo::Demo("convergence", "Plots a price's error against the number of paths, for Philox and for Sobol.")
      .size("paths", paths, "The most paths")
      .size("seeds", seeds, "Prices behind each point")
      .flag("f64", f64, "Compute in double precision")
      .flag("output", output, "The SVG file to write")
      .run(argc, argv, [&] {
        demo::write_svg(output, f64 ? errors<double>(paths, seeds) : errors<float>(paths, seeds));
        fmt::print("picture: {}\n", output);
      });
}
