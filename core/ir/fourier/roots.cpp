// The angle is brought into the first eighth of a turn in integers, and so exactly. Taylor's series then run in pairs
// of doubles, since neither long double nor the C library's sine is the same on every host.
#include "core/ir/fourier/roots.hpp"

#include <cmath>
#include <utility>

namespace steep::detail::fourier {
namespace {

/// The sum of two doubles, of which the second is at most half a unit in the last place of the first.
struct Wide {
  double high, low = 0;

  static Wide sum(double larger, double smaller) {
    const double high = larger + smaller;
    return {high, smaller - (high - larger)};
  }
  Wide operator-() const { return {0 - high, 0 - low}; }
  Wide operator*(const Wide& other) const {
    const double product = high * other.high;
    return sum(product, std::fma(high, other.high, -product) + (high * other.low + low * other.high));
  }
  Wide operator/(double divisor) const {
    const double quotient = high / divisor;
    return sum(quotient, (std::fma(-quotient, divisor, high) + low) / divisor);
  }
  /// For a magnitude of at most 1.
  Wide from_one() const {
    const Wide difference = sum(1, -high);
    return sum(difference.high, difference.low - low);
  }
};

/// cos and sin of pi/4 times `eighths / n`, which is at most 1.
Pair<Wide> in_first_eighth(std::uint64_t eighths, std::uint64_t n) {
  constexpr Wide kQuarterPi{0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55};
  constexpr int kTerms = 13;
  const Wide angle = kQuarterPi * (Wide{static_cast<double>(eighths)} / static_cast<double>(n)), square = angle * angle;
  Wide cosine{1}, sine{1};
  for (int term = 2 * kTerms; term > 0; term -= 2) {
    cosine = (cosine * square / (term * (term - 1))).from_one();
    sine = (sine * square / (term * (term + 1))).from_one();
  }
  return {cosine, sine * angle};
}

Pair<Wide> wide_root(std::uint64_t k, std::uint64_t n) {
  const std::uint64_t eighths = k % n * 8, octant = eighths / n, rest = eighths % n;
  auto [cosine, sine] = in_first_eighth(octant % 2 == 0 ? rest : n - rest, n);
  if ((octant + 1) / 2 % 2 == 1) std::swap(cosine, sine);
  return {octant >= 2 && octant < 6 ? -cosine : cosine, octant < 4 ? -sine : sine};
}

}  // namespace

Pair<double> root(std::uint64_t k, std::uint64_t n) {
  const auto [re, im] = wide_root(k, n);
  return {re.high, im.high};
}

Pair<double> root_less_one(std::uint64_t k, std::uint64_t n) {
  const auto [re, im] = wide_root(k, n);
  return {-re.from_one().high, im.high};
}

}  // namespace steep::detail::fourier
