// A Sobol coordinate is linear in the bits of its point's Gray code, so it is the XOR of one table entry for each byte.

// Older versions of Boost would derive from std::unary_function, which libc++ no longer has.
#define BOOST_NO_CXX98_FUNCTION_BASE

#include <fmt/format.h>

#include <boost/random/sobol.hpp>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>
#include <steep/sobol.hpp>

#include "core/ir/primitives.hpp"
#include "core/support/host_memory.hpp"
#include "core/support/text.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

constexpr std::size_t kBytes = 4, kEntries = 256, kForEachDimension = kBytes * kEntries;

Value make_table() {
  const std::size_t size = Sobol::kDimensions * kForEachDimension;
  const HostMemory memory = allocate_host(size * sizeof(std::uint32_t));
  auto* const table = static_cast<std::uint32_t*>(memory.get());
  boost::random::sobol_engine<std::uint64_t, 64> engine(Sobol::kDimensions);
  for (std::size_t bit = 0; bit < 8 * kBytes; ++bit) {
    // The point whose Gray code is this bit alone holds its direction numbers. Boost leaves out point 0.
    engine.seed((std::uint64_t{2} << bit) - 2);
    for (std::size_t dimension = 0; dimension < Sobol::kDimensions; ++dimension) {
      const auto direction = static_cast<std::uint32_t>(engine() >> 32);
      std::uint32_t* const entries = table + dimension * kForEachDimension + bit / 8 * kEntries;
      const std::size_t known = std::size_t{1} << bit % 8;
      entries[0] = 0;
      for (std::size_t k = 0; k < known; ++k) entries[known + k] = entries[k] ^ direction;
    }
  }
  return adopt_elements(Type::U32, size, memory, size);
}

/// Never destroyed, like the device that may hold it.
const Value& table() {
  static const Value& words = *new Value(make_table());
  return words;
}

/// SplitMix64's mixing function.
Value mixed(Value z) {
  z = exactly(fn::multiply, exactly(fn::bit_xor, z, exactly(fn::shift_right, z, 30)), 0xBF58476D1CE4E5B9);
  z = exactly(fn::multiply, exactly(fn::bit_xor, z, exactly(fn::shift_right, z, 27)), 0x94D049BB133111EB);
  return exactly(fn::bit_xor, z, exactly(fn::shift_right, z, 31));
}

Value scrambled(const Value& words, std::uint64_t seed, const Value& dimension) {
  const Value stream = full(Type::U64, {}, (seed + 1) * 0xD1342543DE82EF95);
  const Value key = mixed(exactly(fn::mad24, convert(dimension, Type::U64), 0x9E3779B97F4A7C15, stream));
  return exactly(fn::scramble, words, convert(key, Type::U32), convert(exactly(fn::shift_right, key, 32), Type::U32));
}

Value words_of(const Value& dimension, std::size_t points, std::size_t skipped) {
  constexpr std::uint64_t kPoints = std::uint64_t{1} << 32;
  if (as_written(points) < 0) throw ArgumentError(fmt::format("Sobol: it cannot give {} points", as_written(points)));
  if (points > kPoints || skipped > kPoints - points) {
    throw ArgumentError(fmt::format("Sobol: {} points{} are more than the 2^32 that the sequence has", points,
                                    skipped == 0 ? "" : fmt::format(" after {}", as_written(skipped))));
  }
  Value number = iota(Type::U32, Axis::X, points);
  if (skipped != 0) number = exactly(fn::add, number, static_cast<std::uint32_t>(skipped));
  const Value gray = exactly(fn::bit_xor, number, exactly(fn::shift_right, number, 1));
  // A bad dimension gives a fault. Limiting it here, once for all points, lets each of them load with no test.
  const Value valid = convert(exactly(fn::clamp, dimension, 0, Sobol::kDimensions - 1), Type::I32);
  const Value first = exactly(fn::multiply, valid, kForEachDimension);
  std::optional<Value> words;
  for (std::size_t k = 0; k < kBytes; ++k) {
    const Value byte = convert(exactly(fn::bit_and, exactly(fn::shift_right, gray, 8 * k), kEntries - 1), Type::I32);
    const Value index = exactly(fn::add, byte, exactly(fn::add, first, k * kEntries));
    const Value entry = record({prim::Gather{Bounds::Inside}, Type::U32}, index.shape(), {&table(), &index});
    words = words ? exactly(fn::bit_xor, *words, entry) : entry;
  }
  return words.value_or(number);
}

}  // namespace

Value sobol_points(Type type, std::optional<std::uint64_t> seed, const Value& dimension, std::size_t points,
                   std::size_t first) {
  const Value words =
      check_index(words_of(dimension, points, first), Checked::SobolDimension, dimension, Sobol::kDimensions);
  if (!seed)
    return type == Type::F32 ? exactly(fn::unit_interval, words) : exactly(fn::multiply, convert(words, type), 0x1p-32);
  // The middle of the cell that the type can tell apart.
  const int dropped = type == Type::F32 ? 9 : 0;
  const Value cell = convert(exactly(fn::shift_right, scrambled(words, *seed, dimension), dropped), type);
  return exactly(fn::multiply, exactly(fn::add, cell, 0.5), type == Type::F32 ? 0x1p-23 : 0x1p-32);
}

Value sobol_points(Type type, std::optional<std::uint64_t> seed, std::size_t dimension, std::size_t points,
                   std::size_t first) {
  if (dimension >= Sobol::kDimensions) {
    throw ArgumentError(fmt::format("Sobol: there is no dimension {}; they count from 0 to {}", as_written(dimension),
                                    Sobol::kDimensions - 1));
  }
  return sobol_points(type, seed, full(Type::I32, {}, dimension), points, first);
}

}  // namespace steep::detail
