// Records draws, and turns their words into each distribution.
#include <fmt/format.h>

#include <cfloat>
#include <cmath>
#include <steep/distributions.hpp>
#include <steep/error.hpp>
#include <steep/random.hpp>

#include "core/support/float_mode.hpp"
#include "core/support/settings.hpp"
#include "core/support/text.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/loop.hpp"

namespace steep::detail {
namespace {

Value draw_numbered(const Stream& stream, Type type, const Shape& shape, const Value& number) {
  const Operation op(prim::Random{stream.variant != RNG_PHILOX, is_real(type) && current_math() == Math::Fast}, type);
  const Value seed = record_constant(stream.seed);
  if (stream.first == 0) return record(op, checked(shape), {&seed, &number});
  const Value first = record_constant(stream.first);
  return record(op, checked(shape), {&seed, &number, &first});
}

Value draw(Stream& stream, Type type, const Shape& shape) {
  Value result = draw_numbered(stream, type, shape, draw_number(stream));
  ++stream.draw;
  return result;
}

/// Outside a loop, the engines expect a plain number.
Value far_from(const Value& number) {
  constexpr std::uint64_t kTop = std::uint64_t{1} << 63;
  return number.node().scope == 0 ? record_constant(number.node().numbers[0] ^ kTop)
                                  : exactly(fn::bit_xor, number, kTop);
}

template <class T>
Value draw_between(Stream& stream, const Shape& shape, double wanted_low, double wanted_high) {
  const DefaultFloatMode mode;
  const auto low = static_cast<T>(wanted_low), high = static_cast<T>(wanted_high);
  if (!(low < high) || !std::isfinite(high - low)) {
    throw ArgumentError(fmt::format("rng_uniform_make: [{}, {}) is empty or not finite in {}", wanted_low, wanted_high,
                                    name_of(type_of<T>)));
  }
  Value unit = draw_uniform(stream, type_of<T>, shape);
  if (low == 0 && high == 1) return unit;
  // Rounding can carry the largest values up to `high`.
  return exactly(fn::min, exactly(fn::add, exactly(fn::multiply, unit, high - low), low), std::nextafter(high, low));
}

/// An array of parameters, as real numbers. It must broadcast to the draw's shape.
Value draw_parameter(std::string_view operation, std::string_view name, const Value& array, const Shape& shape) {
  if (!broadcasts_to(array.shape(), checked(shape))) {
    throw ShapeError(fmt::format("{}: {} has the shape {}, which does not broadcast to {}", operation, name,
                                 to_string(array.shape()), to_string(shape)));
  }
  return is_real(array.type()) ? array : convert(array, Type::F64);
}

double as_f64(Number number) { return from_bits<double>(convert_number("", number, Type::F64).bits); }

/// NaN in place of each element that is not above `low`, or not finite.
Value nan_unless_above(const Value& array, double low) {
  const Value is_good = exactly(fn::bit_and, exactly(fn::isgreater, array, low), exactly(fn::isless, array, HUGE_VAL));
  return exactly(fn::cond, is_good, array, std::nan(""));
}

/// A draw at the rate 1 is at most log(2^33), or log(2^65). So at lower rates than this, one could overflow.
double least_rate(Type type) { return type == Type::F32 ? 23 / double{FLT_MAX} : 46 / DBL_MAX; }

Value draw_unit_exponential(Stream& stream, Type type, const Shape& shape) {
  // The middle of the word's cell is never 0, and keeps all of the word's bits where the tail needs them.
  const Value middle = exactly(fn::add, convert(draw(stream, unsigned_like(type), shape), type), 0.5);
  const Value unit = exactly(fn::multiply, middle, type == Type::F32 ? 0x1p-32 : 0x1p-64);
  return exactly(fn::subtract, 0, exactly(fn::log, unit));
}

/// True where 63 random bits are below the threshold.
Value draw_below(Stream& stream, const Shape& shape, const Operand& threshold) {
  return exactly(fn::isless, exactly(fn::shift_right, draw(stream, Type::U64, shape), 1), threshold);
}

Value gamma_parameter(std::string_view name, const Operand& given, Type type, const Shape& shape) {
  constexpr std::string_view kOperation = "rng_gamma_make";
  if (given.array != nullptr)
    return nan_unless_above(convert(draw_parameter(kOperation, name, *given.array, shape), type), 0);
  const DefaultFloatMode mode;
  const double rounded = as_f64(convert_number(kOperation, given.number, type));
  if (!(rounded > 0) || !std::isfinite(rounded)) {
    throw ArgumentError(fmt::format("{}: {} is {}, but must be positive and finite in {}", kOperation, name,
                                    as_f64(given.number), name_of(type)));
  }
  return full(type, {}, given.number);
}

/// It is f64 for any generator, since an f32 is too coarse to test the likelihood of a large count.
Value poisson_mean(const Operand& given, const Shape& shape) {
  if (given.array != nullptr)
    return convert(draw_parameter("rng_poisson_make", "the mean", *given.array, shape), Type::F64);
  // As in core/math/draws/poisson_draw.cl. It is millions of standard deviations below the largest i64.
  constexpr double kLargestMean = 9.2e18;
  const DefaultFloatMode mode;
  const double mean = as_f64(given.number);
  if (!(mean >= 0 && mean <= kLargestMean))
    throw ArgumentError(fmt::format("rng_poisson_make: the mean is {}, which is not from 0 to {}", mean, kLargestMean));
  return full(Type::F64, {}, mean);
}

}  // namespace

Value draw_normal(Stream& stream, Type type, const Shape& shape) { return draw(stream, type, shape); }

Value draw_uniform(Stream& stream, Type type, const Shape& shape) {
  return is_real(type) ? exactly(fn::unit_interval, draw(stream, unsigned_like(type), shape))
                       : draw(stream, type, shape);
}

Value draw_uniform(Stream& stream, Type type, const Shape& shape, double low, double high) {
  return type == Type::F32 ? draw_between<float>(stream, shape, low, high)
                           : draw_between<double>(stream, shape, low, high);
}

Value draw_exponential(Stream& stream, Type type, const Shape& shape, double rate) {
  if (!(rate > 0) || !std::isfinite(rate))
    throw ArgumentError(fmt::format("rng_exponential_make: the rate is {}, but must be positive and finite", rate));
  if (rate < least_rate(type))
    throw ArgumentError(
        fmt::format("rng_exponential_make: at the rate {}, a draw can overflow {}", rate, name_of(type)));
  return exactly(fn::divide, draw_unit_exponential(stream, type, shape), rate);
}

Value draw_exponential(Stream& stream, Type type, const Shape& shape, const Value& rate) {
  const Value good =
      nan_unless_above(draw_parameter("rng_exponential_make", "the rate", rate, shape), least_rate(type));
  return exactly(fn::divide, draw_unit_exponential(stream, type, shape), convert(good, type));
}

Value draw_bernoulli(Stream& stream, const Shape& shape, double probability) {
  if (!(probability >= 0 && probability <= 1))
    throw ArgumentError(
        fmt::format("rng_bernoulli_make: the probability is {}, which is not from 0 to 1", probability));
  return draw_below(stream, shape, static_cast<std::uint64_t>(probability * 0x1p63));
}

Value draw_bernoulli(Stream& stream, const Shape& shape, const Value& probability) {
  const Value chance = draw_parameter("rng_bernoulli_make", "the probability", probability, shape);
  // A negative number converts to 0.
  const Value good = exactly(fn::cond, exactly(fn::islessequal, chance, 1), chance, 0);
  return draw_below(stream, shape, convert(exactly(fn::multiply, good, 0x1p63), Type::U64));
}

Value draw_gamma(Stream& stream, Type type, const Shape& shape, Operand k, Operand scale) {
  const Value good_k = gamma_parameter("k", k, type, shape), factor = gamma_parameter("the scale", scale, type, shape);
  const Value unscaled = apply_exact(find_function("gamma_draw"), type, {good_k, draw(stream, Type::U64, shape)});
  return exactly(fn::multiply, unscaled, factor);
}

Value draw_poisson(Stream& stream, const Shape& shape, Operand mean) {
  const Value real_mean = poisson_mean(mean, shape);
  return apply_exact(find_function("poisson_draw"), Type::F64, {real_mean, draw(stream, Type::U64, shape)});
}

Value draw_integer(Stream& stream, Type type, const Shape& shape, std::int64_t low, std::int64_t high) {
  if (low >= high) throw ArgumentError(fmt::format("rng_integer_make: [{}, {}) is empty", low, high));
  for (const std::int64_t end : {low, high - 1}) convert_number("rng_integer_make", end, type);
  // A random fraction of twice the type's bits scales the range. For 64 bits, its low half comes from a far draw.
  const std::uint64_t range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  const Value number = draw_number(stream), word = draw_numbered(stream, Type::U64, shape, number);
  Value offset = exactly(fn::mul_hi, word, range);
  if (size_of(type) == 8) {
    const Value fine = draw_numbered(stream, Type::U64, shape, far_from(number));
    const Value rest = exactly(fn::multiply, word, range);
    offset = exactly(
        fn::add, offset,
        convert(exactly(fn::isless, exactly(fn::add, rest, exactly(fn::mul_hi, fine, range)), rest), Type::U64));
  }
  ++stream.draw;
  return convert(exactly(fn::add, offset, static_cast<std::uint64_t>(low)), type);
}

}  // namespace steep::detail
