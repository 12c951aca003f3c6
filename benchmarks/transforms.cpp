// steep-transforms: times Fourier transforms of given shapes, checks them, and prints a line of JSON for each.
#include <limits>
#include <numbers>
#include <steep/fft.hpp>

#include "benchmarks/cases.hpp"

namespace {

using namespace steep;
using namespace steep::bench;

/// As text: "f32 fft 4096 4096 1 XY". The work is "fft", or "filter" for an rfft of rows, a product and an irfft.
struct Case {
  std::string type, work;
  Shape shape;
  std::string axes;
};

template <class T>
ComplexArray<T> complex_normals(RNG<T>& rng, const Shape& shape) {
  const Array<T> re = rng_normal_make(rng, shape);
  const ComplexArray<T> z = make_complex(re, rng_normal_make(rng, shape));
  eval(z);
  return z;
}

/// Compares the last element with its sum by the definition, in f64.
template <class T>
bool has_right_end(const ComplexArray<T>& z, const ComplexArray<T>& spectrum, std::size_t axes) {
  Arrayc128 terms = z;
  for (const Axis axis : {Axis::X, Axis::Y, Axis::Z}) {
    const std::size_t n = z.shape()[axis];
    const double step = 2 * std::numbers::pi / static_cast<double>(n);
    terms = static_cast<std::size_t>(axis) < axes ? terms * polar(1, step * Arrayf64::index(axis, terms.shape()))
                                                  : terms.slice(axis, n - 1, n);
  }
  const double error = abs(sum(terms) - spectrum[z.size() - 1]).read_scalar();
  return error < 50 * std::numeric_limits<T>::epsilon() * std::sqrt(static_cast<double>(terms.size()));
}

template <class T>
nlohmann::json measure_fft(const Case& own, const Timing& timing) {
  RNG<T> rng;
  const ComplexArray<T> z = complex_normals(rng, own.shape);
  const auto transformed = [&] {
    if (own.axes == "X") return fft(z);
    return own.axes == "XY" ? fft(z, {Axis::X, Axis::Y}) : fft(z, {Axis::X, Axis::Y, Axis::Z});
  };
  nlohmann::json figures = timing.measure([&] { eval(transformed()); });
  const ComplexArray<T> spectrum = transformed();
  eval(spectrum);
  figures["right"] = has_right_end(z, spectrum, own.axes.size());
  return figures;
}

template <class T>
nlohmann::json measure_filter(const Case& own, const Timing& timing) {
  RNG<T> rng;
  const std::size_t width = own.shape.width;
  const Array<T> rows = rng_normal_make(rng, own.shape);
  // This response delays each row by one position.
  const ComplexArray<T> response =
      polar(1, -2 * std::numbers::pi / static_cast<double>(width) * Arrayf64::index(0, width / 2 + 1));
  eval(rows, response);
  const auto filtered = [&] { return irfft(rfft(rows) * response, width); };
  nlohmann::json figures = timing.measure([&] { eval(filtered()); });
  const Array<T> delayed = filtered();
  eval(delayed);
  figures["right"] = max(abs(delayed - shift(rows, Axis::X, 1))).read_scalar() < 50 * std::numeric_limits<T>::epsilon();
  return figures;
}

template <class T>
nlohmann::json measure(const Case& own, const Timing& timing) {
  return own.work == "fft" ? measure_fft<T>(own, timing) : measure_filter<T>(own, timing);
}

nlohmann::json report(const std::string& text, const Timing& timing) {
  Case own;
  std::istringstream words(text);
  words >> own.type >> own.work >> own.shape.width >> own.shape.height >> own.shape.depth >> own.axes;
  const bool is_known =
      own.work == "fft" ? std::string_view("XYZ").starts_with(own.axes) : own.work == "filter" && own.axes == "X";
  if (!words || (own.type != "f32" && own.type != "f64") || !is_known || own.shape.size() == 0)
    throw ArgumentError(fmt::format("'{}' is not like 'f32 fft 4096 4096 1 XY' or 'f64 filter 1024 100 1 X'", text));
  return own.type == "f32" ? measure<float>(own, timing) : measure<double>(own, timing);
}

}  // namespace

int main(int argc, char** argv) {
  return run_cases(argc, argv, demo::Demo("steep-transforms", "Times Fourier transforms, and checks them."),
                   "f32 fft 1024 1024 1 X", "its type, work, width, height, depth and axes", report);
}
