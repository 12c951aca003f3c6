// steep-products: times matrix products of given shapes, checks their bits, and prints a line of JSON for each.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>
#include <steep/steep.hpp>

#include "benchmarks/cases.hpp"

namespace {

using namespace steep;
using namespace steep::bench;

/// As text: "f32 64 1000 32 1 NT". The last word has a letter for each operand: N for a plain one, T for a transposed
/// one, and S for one matrix that the whole batch shares.
struct Case {
  std::string type;
  std::size_t rows = 0, columns = 0, terms = 0, batch = 0;
  std::string forms;
};

template <class T>
Array<T> operand(RNG<T>& rng, std::size_t width, std::size_t height, std::size_t batch, char form) {
  if (form == 'T') std::swap(width, height);
  const Array<T> stored = rng_uniform_make(rng, {width, height, 1, form == 'S' ? 1 : batch}, -1, 1);
  eval(stored);
  return form == 'T' ? transpose(stored) : stored;
}

/// The sum of products, in the order of docs/numerics.md.
template <class T>
T in_order(const std::vector<T>& row, const std::vector<T>& column) {
  std::vector<T> totals;
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (k % 4096 == 0) totals.push_back(0);
    totals.back() = std::fma(row[k], column[k], totals.back());
  }
  for (std::size_t step = 1; step < totals.size(); step *= 2) {
    for (std::size_t k = 0; k + step < totals.size(); k += 2 * step) totals[k] += totals[k + step];
  }
  return totals[0];
}

template <class T>
Array<T> section(const Array<T>& array, Axis axis, std::size_t at) {
  return array.slice(axis, at, at + 1);
}

/// Compares some elements, of which the first is the very last.
template <class T>
bool has_exact_bits(const Array<T>& a, const Array<T>& b, const Array<T>& product) {
  constexpr std::size_t kSamples = 24;
  const Shape shape = product.shape();
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const auto pick = [&](std::size_t extent, std::size_t prime) { return extent - 1 - sample * prime % extent; };
    const std::size_t x = pick(shape.width, 2654435761), y = pick(shape.height, 7919), item = pick(shape.batch, 104729);
    const auto matrix = [&](const Array<T>& all) { return section(all, Axis::Batch, item % all.shape().batch); };
    const T expected = in_order(section(matrix(a), Axis::Y, y).to_vector(), section(matrix(b), Axis::X, x).to_vector());
    if (section(section(matrix(product), Axis::Y, y), Axis::X, x).read_scalar() != expected) return false;
  }
  return true;
}

template <class T>
nlohmann::json measure(const Case& shape, const Timing& timing) {
  RNG<T> rng;
  const Array<T> a = operand(rng, shape.terms, shape.rows, shape.batch, shape.forms[0]);
  const Array<T> b = operand(rng, shape.columns, shape.terms, shape.batch, shape.forms[1]);
  const bool is_exact = [&] {
    const Array<T> product = matmul(a, b);
    eval(product);
    return has_exact_bits(a, b, product);
  }();
  nlohmann::json figures = timing.measure([&] { eval(matmul(a, b)); });
  figures["right"] = is_exact;
  return figures;
}

nlohmann::json report(const std::string& text, const Timing& timing) {
  Case shape;
  std::istringstream words(text);
  words >> shape.type >> shape.rows >> shape.columns >> shape.terms >> shape.batch >> shape.forms;
  if (!words || (shape.type != "f32" && shape.type != "f64") || shape.forms.size() != 2 ||
      std::min({shape.rows, shape.columns, shape.terms}) < 2 || shape.batch == 0)
    throw ArgumentError(fmt::format("'{}' is not like 'f32 64 1000 32 1 NT', with sizes of at least 2", text));
  return shape.type == "f32" ? measure<float>(shape, timing) : measure<double>(shape, timing);
}

}  // namespace

int main(int argc, char** argv) {
  return run_cases(argc, argv, demo::Demo("steep-products", "Times matrix products, and checks their bits."),
                   "f32 1024 1024 1024 1 NN", "its type, rows, columns, terms, batch and forms", report);
}
