// Everything is computed in f64, and rounded to the transform's type at the end.
#include "lib/language/complex/fft_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <steep/make.hpp>

#include "core/ir/fourier/butterfly.hpp"
#include "core/ir/shape.hpp"
#include "core/ir/type.hpp"
#include "core/support/float_mode.hpp"
#include "lib/runtime/tables.hpp"

namespace steep::detail {
namespace {

using Line = std::vector<fourier::Pair<double>>;

/// It takes no operation, so that a loop's body can make it too.
Value table_of(Type type, std::vector<double> numbers) {
  if (type == Type::F64) return make(std::move(numbers)).handle();
  return make(std::vector<float>(numbers.begin(), numbers.end())).handle();
}

void add_parts(std::vector<Value>& tables, Type type, const Line& line) {
  for (const auto part : {&fourier::Pair<double>::re, &fourier::Pair<double>::im}) {
    std::vector<double> numbers(line.size());
    std::ranges::transform(line, numbers.begin(), part);
    tables.push_back(table_of(type, std::move(numbers)));
  }
}

Line spectrum_of(const Line& factors) {
  const std::size_t padded = Chirp::padded(factors.size());
  Line line(padded);
  for (std::size_t k = 0; k < factors.size(); ++k)
    line[k] = line[(padded - k) % padded] = {factors[k].re, -factors[k].im};
  const std::vector<fourier::Step> steps = fourier::steps_of(padded);
  fourier::take_steps(line, steps, fourier::twiddle_table(steps).data());
  // It is symmetric but for its rounding errors, which the mean of the two sides lessens.
  const auto twice = 2 * static_cast<double>(padded);
  for (std::size_t k = 0; k <= padded / 2; ++k) {
    const auto [re, im] = line[k] + line[(padded - k) % padded];
    line[k] = line[(padded - k) % padded] = {re / twice, im / twice};
  }
  return line;
}

/// `fill` may need about so many numbers of f64 at once.
std::vector<Value> tables_named(std::string_view name, Type type, std::size_t length, std::size_t numbers,
                                const std::function<void(std::vector<Value>&)>& fill) {
  return cached_tables(fmt::format("{} {} {}", name, name_of(type), length), [&] {
    const DefaultFloatMode mode;
    std::vector<Value> tables;
    with_host_memory(numbers * sizeof(double), [&] { fill(tables); });
    return tables;
  });
}

}  // namespace

Value twiddles_for(Type type, std::size_t length) {
  return tables_named("twiddles", type, length, 0, [&](std::vector<Value>& tables) {
    tables.push_back(table_of(type, fourier::twiddle_table(fourier::steps_of(length))));
  })[0];
}

std::size_t Chirp::padded(std::size_t length) {
  const auto times_power_of_two = [&](std::size_t odd) { return odd * std::bit_ceil(divide_up(2 * length - 2, odd)); };
  return std::min({times_power_of_two(1), times_power_of_two(3), times_power_of_two(5)});
}

Chirp::Chirp(Type type, std::size_t length) : factors(ComplexType{type}), spectrum(ComplexType{type}) {
  const std::vector<Value> parts =
      tables_named("chirp", type, length, 8 * padded(length), [&](std::vector<Value>& tables) {
        Line line(length);
        for (std::size_t k = 0; k < length; ++k) line[k] = fourier::root(k * k, 2 * length);
        add_parts(tables, type, line);
        add_parts(tables, type, spectrum_of(line));
      });
  factors = {parts[0], parts[1]};
  spectrum = {parts[2], parts[3]};
}

}  // namespace steep::detail
