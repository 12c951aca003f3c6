// The program that the two migration demos share. It draws the echo of a scatterer in the middle of the survey beside
// its image, in which the scatterer comes into focus.
#pragma once

#include <string>

#include "demo.hpp"
#include "kirchhoff.hpp"

namespace demo {

/// Depth runs down the page. Grey is 0.
inline steep::Arrayu32 shades(const steep::Arrayf32& section) {
  const steep::Arrayf32 level = section / max(abs(section));
  return steep::cast<std::uint32_t>(128 + 127 * sign(transpose(level)) * sqrt(abs(transpose(level))));
}

struct Migration {
  const char *name, *description;
  steep::Arrayf32 (*migrate)(const steep::Arrayf32& data);
  /// What the answer should be.
  const char* known;
  float (*answer)(const steep::Arrayf32& image);
};

inline int run_migration(const Migration& method, int argc, char** argv) {
  std::size_t samples = 512, traces = 512;
  std::string output = fmt::format("{}.png", method.name);
  return Demo(method.name, method.description)
      .size("samples", samples, "Time samples in each trace")
      .size("traces", traces, "How many traces")
      .flag("output", output, "The PNG file to write")
      .run(argc, argv, [&] {
        const steep::Arrayf32 data = echo(samples, traces, samples / 2, traces / 2);
        eval(data);
        steep::Arrayf32 image;
        report(method.known, [&] {
          image = method.migrate(data);
          eval(image);
          return method.answer(image);
        });
        const auto brightest = static_cast<std::size_t>(argmax(image).read_scalar());
        fmt::print("focus: sample {} of trace {}; the scatterer is at sample {} of trace {}\n", brightest % samples,
                   brightest / samples, samples / 2, traces / 2);
        write_png(output, concat({shades(data), shades(image)}, steep::Axis::X));
        fmt::print("picture: {} (the data on the left, their image on the right)\n", output);
      });
}

}  // namespace demo
