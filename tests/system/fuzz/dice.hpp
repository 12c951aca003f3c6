// Seeded choices that are the same with every compiler and standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace steep::fuzz {

/// SplitMix64. A copy repeats the same choices.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t word() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  std::size_t below(std::size_t count) { return word() % count; }
  /// Includes both ends.
  int between(int low, int high) { return low + static_cast<int>(word() % static_cast<unsigned>(high - low + 1)); }
  bool percent(unsigned chance) { return below(100) < chance; }
  double unit() { return static_cast<double>(word() >> 11) * 0x1p-53; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class Range>
  const auto& one_of(const Range& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::uint64_t state_;
};

}  // namespace steep::fuzz
