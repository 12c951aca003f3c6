// The program around mandelbrot.hpp. The set is black, and what escapes late is bright.
#include "mandelbrot.hpp"

#include <cmath>

#include "demo.hpp"

int main(int argc, char** argv) {
  using namespace steep;
  std::size_t side = 1024;
  int limit = 1000;
  std::string output = "mandelbrot.png";
  return demo::Demo("mandelbrot", "Draws the Mandelbrot set, and measures its area.")
      .size("size", side, "Pixels along each side")
      .size("steps", limit, "The most steps for a pixel")
      .flag("output", output, "The PNG file to write")
      .run(argc, argv, [&] {
        Arrayi32 times;
        demo::report("about 1.51, the area of the set", [&] {
          eval(times = demo::escape_times(side, limit));
          return (demo::kViewSize * demo::kViewSize * mean(cast<float>(times == limit))).read_scalar();
        });
        const Arrayf32 lateness = log(1 + cast<float>(times)) / std::log(1 + limit);
        demo::write_png(output, cast<std::uint32_t>(cond(times == limit, 0, 255 * min(1.5f * lateness, 1))));
        fmt::print("picture: {}\n", output);
      });
}
