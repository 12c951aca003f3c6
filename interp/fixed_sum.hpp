// The sum of the real numbers that a scatter adds to one element, by the rule of core/ir/fixed_point.hpp.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/ir/fixed_point.hpp"
#include "core/ir/scalar.hpp"

namespace steep::detail::interp {

/// Give all the values to `look_at`, and then all of them to `add`.
template <class T>
class FixedSum {
 public:
  void look_at(T value) {
    if (std::isfinite(value) && value != 0) {
      largest_ = std::max(largest_, std::abs(value));
    } else {
      others_ += value;
    }
  }

  void add(T value) {
    if (!std::isfinite(value) || value == 0) return;
    const Scaled exact = scaled(value);
    const int bits = unit() - exact.exponent;
    if (bits > kDigits) return;
    const Int size = exact.number < 0 ? -exact.number : exact.number;
    const Int term = bits > 0 ? ((size >> (bits - 1)) + 1) >> 1 : size << -bits;
    units_ += exact.number < 0 ? -term : term;
  }

  /// Takes in the values that another has had. Sums that are kept apart must all be joined before the first `add`, so
  /// that they count in one unit, and again after the last.
  void join(const FixedSum& other) {
    units_ += other.units_;
    largest_ = std::max(largest_, other.largest_);
    others_ += other.others_;
  }

  /// Whether adding it would change nothing: there were no values, or only -0.
  bool is_empty() const { return largest_ == 0 && others_ == 0 && std::signbit(others_); }

  T added_to(T base) const {
    if (largest_ == 0 || !std::isfinite(others_)) return base + others_;
    if (units_ == 0 || !std::isfinite(base)) return base + T{0};
    if (base == 0) return rounded({units_, unit()});
    const Scaled a = normalised({units_, unit()}), b = normalised(scaled(base));
    const int exponent = std::max(a.exponent, b.exponent);
    return rounded({coarsened(a, exponent) + coarsened(b, exponent), exponent});
  }

 private:
  using Int = scalar::Int128;
  using Limits = std::numeric_limits<T>;
  static constexpr int kDigits = Limits::digits, kLeastExponent = Limits::min_exponent - kDigits;

  /// number * 2^exponent
  struct Scaled {
    Int number;
    int exponent;
  };

  static Scaled scaled(T finite) {
    constexpr std::uint64_t kLeadingBit = std::uint64_t{1} << (kDigits - 1);
    const std::uint64_t bits = to_bits(std::abs(finite));
    const auto field = static_cast<int>(bits / kLeadingBit);
    const Int size = bits % kLeadingBit + (field == 0 ? 0 : kLeadingBit);
    return {finite < 0 ? -size : size, kLeastExponent + std::max(field - 1, 0)};
  }

  /// The exponent of what `units_` counts.
  int unit() const {
    using namespace fixed_point;
    const int leading = scaled(largest_).exponent + kDigits - 1;
    const int least_in_level = leading - ((leading - kLevelEnd) & (kLevelWidth - 1));
    return least_in_level - (kDigits - 1) - kGuardBits;
  }

  /// The same value with 126 bits. That leaves room for a sum of two, and at least two zeros at the end.
  static Scaled normalised(Scaled x) {
    const Int size = x.number < 0 ? -x.number : x.number;
    const auto high = static_cast<std::uint64_t>(size >> 64), low = static_cast<std::uint64_t>(size);
    const int shift = std::max((high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(low)) - 2, 0);
    return {x.number << shift, x.exponent - shift};
  }

  /// Its number for a larger exponent. If bits are lost it is odd, so that a later rounding still goes the right way.
  static Int coarsened(Scaled x, int exponent) {
    const int shift = std::min(exponent - x.exponent, 127);
    const Int kept = x.number >> shift;
    return kept << shift == x.number ? kept : kept | 1;
  }

  /// The conversion rounds to nearest. Scaling is then exact, since a sum of Ts has no bits below the least denormal.
  static T rounded(Scaled x) { return std::ldexp(static_cast<T>(x.number), x.exponent); }

  Int units_ = 0;
  T largest_ = 0;     // of the finite values
  T others_ = -T{0};  // the sum of the zeros, infinities and NaNs, which is the same in any order
};

}  // namespace steep::detail::interp
