// What the two migration demos show of their result.
#pragma once

#include <string>

#include "demo.hpp"

namespace demo {

/// Depth runs down the page. Grey is 0.
inline steep::Arrayu32 shades(const steep::Arrayf32& section) {
  const steep::Arrayf32 level = section / max(abs(section));
  return steep::cast<std::uint32_t>(128 + 127 * sign(transpose(level)) * sqrt(abs(transpose(level))));
}

/// Says where a scatterer in the middle of the survey has come into focus, and draws the data beside their image.
inline void show_focus(const steep::Arrayf32& data, const steep::Arrayf32& image, const std::string& path) {
  const std::size_t samples = image.shape().width, traces = image.shape().height;
  const auto brightest = static_cast<std::size_t>(argmax(image).read_scalar());
  fmt::print("focus: sample {} of trace {}; the scatterer is at sample {} of trace {}\n", brightest % samples,
             brightest / samples, samples / 2, traces / 2);
  write_png(path, concat({shades(data), shades(image)}, steep::Axis::X));
  fmt::print("picture: {} (the data on the left, their image on the right)\n", path);
}

}  // namespace demo
