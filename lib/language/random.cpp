// Records draws, and turns their words into each distribution.
#include <fmt/format.h>

#include <cfloat>
#include <cmath>
#include <steep/error.hpp>
#include <steep/random.hpp>

#include "core/support/float_mode.hpp"
#include "core/support/settings.hpp"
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
  // The longest time at the rate 1 is log(2^33), or log(2^65).
  if (type == Type::F32 ? 23 / rate > FLT_MAX : 46 / rate > DBL_MAX)
    throw ArgumentError(
        fmt::format("rng_exponential_make: at the rate {}, a draw can overflow {}", rate, name_of(type)));
  // The middle of the word's cell is never 0, and keeps all of the word's bits where the tail needs them.
  const Value middle = exactly(fn::add, convert(draw(stream, unsigned_like(type), shape), type), 0.5);
  const Value unit = exactly(fn::multiply, middle, type == Type::F32 ? 0x1p-32 : 0x1p-64);
  return exactly(fn::divide, exactly(fn::subtract, 0, exactly(fn::log, unit)), rate);
}

Value draw_bernoulli(Stream& stream, const Shape& shape, double probability) {
  if (!(probability >= 0 && probability <= 1))
    throw ArgumentError(
        fmt::format("rng_bernoulli_make: the probability is {}, which is not from 0 to 1", probability));
  return exactly(fn::isless, exactly(fn::shift_right, draw(stream, Type::U64, shape), 1),
                 static_cast<std::uint64_t>(probability * 0x1p63));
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
