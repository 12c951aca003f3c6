// The program around kirchhoff.hpp. It draws the data beside their image, in which the scatterer comes into focus.
#include "kirchhoff.hpp"

#include "demo.hpp"
#include "section.hpp"

int main(int argc, char** argv) {
  using namespace steep;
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
        demo::show_focus(data, image, output);
      });
}
