// Measures the memory and the work of a stretch of a test, on either engine.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/checks.hpp"

namespace steep::test {

using Floats = std::vector<float>;
/// Unsigned arithmetic wraps and adds in any order, so a host loop gives exactly the same.
using Words = std::vector<std::uint32_t>;

inline constexpr std::uint64_t kMegabyte = 1'000'000;

/// Starts stats() from 0, and follows the memory that is taken from then on.
class Meter {
 public:
  explicit Meter(Engine);
  /// The most that was held at once, beyond what was held at the start. For the interpreter that is all the resident
  /// memory of the process, or 0 where that says nothing, as under a sanitizer.
  std::uint64_t extra_bytes() const;

 private:
  std::uint64_t peak_bytes() const;

  Engine engine_;
  std::uint64_t held_before_ = 0;
};

/// The operations that the interpreter would run to compute these arrays. It stands in for a count of launches.
template <class... T>
std::uint64_t operations_left(const Array<T>&... arrays) {
  const UseEngine engine(Engine::Interpreter);
  const std::string text = explain(arrays...);
  const std::size_t program = text.find("program:\n");
  if (program == std::string::npos) return 0;
  return static_cast<std::uint64_t>(std::ranges::count(text.substr(program), '\n') - 1);
}

inline Words jumbled_words(const Shape& shape) {
  return tabulate(shape, [](auto... at) { return static_cast<std::uint32_t>(jumbled(at...) + 50); });
}
inline Floats jumbled_floats(const Shape& shape) {
  return tabulate(shape, [](auto... at) { return static_cast<float>(jumbled(at...)); });
}

/// The average of each element's four neighbours, on a torus.
inline Arrayf32 smoothed(const Arrayf32& u) {
  return (shift(u, Axis::X, 1) + shift(u, Axis::X, -1) + shift(u, Axis::Y, 1) + shift(u, Axis::Y, -1)) * 0.25F;
}
inline Floats smoothed_on_host(const Floats& u, std::size_t width) {
  const std::size_t height = u.size() / width;
  const auto at = [&](std::size_t x, std::size_t y) { return u[y % height * width + x % width]; };
  Floats next(u.size());
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x)
      next[y * width + x] = (at(x + width - 1, y) + at(x + 1, y) + at(x, y + height - 1) + at(x, y + 1)) * 0.25F;
  }
  return next;
}

}  // namespace steep::test
