// Compares results with the bits that release 0.1 gave, on both engines.
//
// golden.inc was recorded from that release's interpreter. It is a format: users' stored results depend on it. Never
// regenerate it to make a test pass. Inputs come from integers, so that no maths library has a say in them.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <map>
#include <steep/steep.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace golden {

using namespace steep;

/// A hash of all the elements' bits, and the first element's bits.
using Digest = std::pair<std::uint64_t, std::uint64_t>;

inline std::map<std::string, Digest> recorded_digests() {
  return {
#include "golden.inc"
  };
}

/// SplitMix64's output function, in which each bit of the input reaches each bit of the output.
inline std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

template <class T>
std::uint64_t bits_of(T number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof number);
  return bits;
}

template <class T>
void expect_recorded(const std::string& name, const std::vector<T>& elements) {
  static const std::map<std::string, Digest> recorded = recorded_digests();
  Digest actual{0, bits_of<T>(elements.at(0))};
  for (const T element : elements) actual.first = scramble(actual.first ^ bits_of(element));
  EXPECT_TRUE(recorded.contains(name) && recorded.at(name) == actual)
      << fmt::format("{} has the hash {:#018x} and starts with {:#x}", name, actual.first, actual.second);
}

template <class T>
std::string named(const std::string& name) {
  char kind = std::is_signed_v<T> ? 'i' : 'u';
  if (std::is_floating_point_v<T>) kind = 'f';
  return fmt::format("{} {}{}", name, kind, 8 * sizeof(T));
}

/// Numbers with full significands, of magnitude 2^low up to 2^high.
template <class T>
std::vector<T> numbers(std::size_t count, int low, int high, bool both_signs) {
  constexpr int kFraction = std::numeric_limits<T>::digits - 1;
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t significand = (scramble(3 * i) >> (64 - kFraction)) | (std::uint64_t{1} << kFraction);
    const int exponent = low + static_cast<int>(scramble(3 * i + 1) % static_cast<std::uint64_t>(high - low));
    const T magnitude = std::ldexp(static_cast<T>(significand), exponent - kFraction);
    values[i] = both_signs && scramble(3 * i + 2) % 2 == 1 ? -magnitude : magnitude;
  }
  return values;
}

/// Their sum depends on the order of the additions.
template <class T>
Array<T> terms(Shape shape) {
  return make(shape, numbers<T>(shape.size(), -8, 8, true));
}

/// Several chunks of a reduction, and part of another.
inline constexpr std::size_t kLong = 21001;

class Pinning : public testing::TestWithParam<Engine> {
 protected:
  Pinning() { reset_stats(); }

  template <class T>
  void pin(const std::string& name, const Array<T>& result) {
    auto& [names, arrays] = std::get<Pinned<T>>(pinned_);
    names.push_back(name);
    arrays.push_back(result);
  }

  void expect_golden_bits() {
    std::apply([](const auto&... each) { (each.check(), ...); }, pinned_);
    EXPECT_EQ(stats().jit_traces > 0, GetParam() == Engine::Jit);
  }

 private:
  template <class T>
  struct Pinned {
    /// Evaluates them together, so that the JIT builds few programs.
    void check() const {
      eval(arrays);
      for (std::size_t k = 0; k < names.size(); ++k) expect_recorded(names[k], arrays[k].to_vector());
    }
    std::vector<std::string> names;
    std::vector<Array<T>> arrays;
  };

  UseEngine engine_{GetParam()};
  std::tuple<Pinned<float>, Pinned<double>, Pinned<bool>, Pinned<std::int32_t>, Pinned<std::uint32_t>,
             Pinned<std::int64_t>, Pinned<std::uint64_t>>
      pinned_;
};

}  // namespace golden

#define GOLDEN_ON_BOTH_ENGINES(Suite)                                                                \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(steep::Engine::Interpreter, steep::Engine::Jit), \
                           [](const auto& test) { return test.param == steep::Engine::Jit ? "Jit" : "Interpreter"; })
