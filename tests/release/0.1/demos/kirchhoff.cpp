// The program around kirchhoff.hpp. It draws the data beside their image, in which the scatterer comes into focus.
#include "kirchhoff.hpp"

#include "demo.hpp"

namespace {

using namespace steep;

/// Depth runs down the page. Grey is 0.
Arrayu32 shades(const Arrayf32& section) {
  const Arrayf32 level = section / max(abs(section));
  return cast<std::uint32_t>(128 + 127 * sign(transpose(level)) * sqrt(abs(transpose(level))));
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t samples = 512, traces = 512;
  std::string output = "kirchhoff.png";
  return demo::Demo("kirchhoff", "Migrates the seismic echo of a point scatterer, and draws the result.")
      .size("samples", samples, "Time samples in each trace")
      .size("traces", traces, "How many traces")
      .flag("output", output, "The PNG file to write")
      .run(argc, argv, [&] {
        const Arrayf32 data = demo::echo(samples, traces, samples / 2, traces / 2);
        eval(data);
        Arrayf32 image;
        demo::report("nearly 1, the brightest point over the number of traces", [&] {
          image = demo::migrate(data);
          eval(image);
          return (max(image) / traces).read_scalar();
        });
        const auto brightest = static_cast<std::size_t>(argmax(image).read_scalar());
        fmt::print("focus: sample {} of trace {}; the scatterer is at sample {} of trace {}\n", brightest % samples,
                   brightest / samples, samples / 2, traces / 2);
        demo::write_png(output, concat({shades(data), shades(image)}, Axis::X));
        fmt::print("picture: {} (the data on the left, their image on the right)\n", output);
      });
}
