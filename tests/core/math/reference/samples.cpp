// Makes the arguments. All functions of the same operands get the same ones.
#include "samples.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

namespace steep::test {
namespace {

constexpr double kQuarterTurn = std::numbers::pi / 2;

template <class T>
double rounded_to(double x) {
  return static_cast<T>(x);
}

template <class T>
std::vector<double> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<double> values{std::nan("")};
  for (const double size : std::initializer_list<double>{0,
                                                         Limits::denorm_min(),
                                                         3 * Limits::denorm_min(),
                                                         Limits::min() / 3,
                                                         Limits::min(),
                                                         0.5,
                                                         1 - Limits::epsilon() / 2,
                                                         1,
                                                         1 + Limits::epsilon(),
                                                         1.5,
                                                         2,
                                                         2.5,
                                                         3,
                                                         1 / Limits::epsilon() - 0.5,
                                                         1 / Limits::epsilon() + 1,
                                                         2 / Limits::epsilon() - 1,
                                                         2 / Limits::epsilon() + 2,
                                                         Limits::max() / 3,
                                                         Limits::max(),
                                                         Limits::infinity()}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

/// Places where a formula changes, or where a result is exact, cancels, overflows or underflows.
template <class T>
std::vector<double> landmarks() {
  using Limits = std::numeric_limits<T>;
  // The f32 and the f64 nearest to a multiple of pi/2, and the first zeros of lgamma.
  std::vector<double> places{0x1.f37c8ap+95,
                             0x1.6ac5b262ca1ffp+849,
                             2.457024738220801,
                             2.747682646727413,
                             3.143580888349980,
                             3.955294284858598,
                             4.039361839740537,
                             35.04009,
                             171.6243769563027,
                             80,
                             700,
                             200,
                             0x1p17,
                             0x1p20,
                             0x1p40,
                             0x1p49,
                             0x1p60,
                             0x1p100,
                             0x1p-90,
                             0x1p-960};
  for (int k = 1; k <= 48; ++k) places.insert(places.end(), {k / 4.0, 1.0 * k, k * kQuarterTurn, k * k * k * 1.0});
  for (int k = 0; k <= 22; ++k) places.push_back(std::pow(10.0, k));
  for (const double edge : {1.0 * Limits::max_exponent, 1.0 - Limits::min_exponent,
                            1.0 + Limits::digits - Limits::min_exponent, 1.0 + Limits::max_exponent}) {
    places.insert(places.end(), {edge, edge * std::numbers::ln2, edge * std::log10(2.0)});
  }
  return places;
}

template <class T>
std::vector<Arguments> hard_single_cases() {
  using Limits = std::numeric_limits<T>;
  std::vector<Arguments> cases;
  for (const double x : special_values<T>()) cases.push_back({x});
  for (const double place : landmarks<T>()) {
    const T x = static_cast<T>(place);
    for (const T near : {std::nextafter(x, T{0}), x, std::nextafter(x, Limits::infinity())})
      cases.insert(cases.end(), {{near}, {-near}});
  }
  for (int n = Limits::min_exponent - Limits::digits; n < Limits::max_exponent; n += 1 + std::abs(n) / 64)
    cases.insert(cases.end(), {{std::ldexp(1.0, n)}, {1.0 * n}, {rounded_to<T>(std::ldexp(27.0, n))}});
  return cases;
}

/// Whole powers and roots of small numbers, as far as they are exact and a little beyond.
template <class T>
void add_exact_powers(std::vector<Arguments>& cases) {
  for (int base = 2; base < 40; ++base) {
    for (int n = 1; n * std::log2(base) < std::numeric_limits<T>::digits + 1; ++n) {
      const double power = rounded_to<T>(std::pow(base, n));
      cases.insert(cases.end(), {{1.0 * base, 1.0 * n}, {-base / 16.0, 1.0 * n}, {power, 1.0 * n}});
    }
  }
}

class Dealer {
 public:
  explicit Dealer(std::uint64_t seed) : words_(seed) {}

  std::uint64_t below(std::uint64_t end) { return words_() % end; }
  double whole_below(int bits) { return static_cast<double>(words_() >> (64 - bits)); }
  /// From -1 to 1.
  double unit() { return std::ldexp(static_cast<double>(static_cast<std::int64_t>(words_())), -63); }
  double scaled(int least_exponent, int exponents) {
    const double fraction = unit();
    return std::ldexp(fraction, least_exponent + static_cast<int>(below(static_cast<std::uint64_t>(exponents))));
  }

  template <class T>
  double any_bits() {
    return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(words_()));
  }

  template <class T>
  double number() {
    const std::uint64_t kind = below(8);
    if (kind == 0) return any_bits<T>();
    if (kind == 1) return rounded_to<T>(scaled(-30, 90));
    if (kind == 2) return rounded_to<T>(scaled(2, 10));
    if (kind == 3) return rounded_to<T>(std::rint(scaled(1, 44)) * kQuarterTurn);
    if (kind > 4) return rounded_to<T>(scaled(0, 3));
    const double whole = std::rint(scaled(1, 5));
    return rounded_to<T>(whole + scaled(-std::numeric_limits<T>::digits, std::numeric_limits<T>::digits));
  }

  template <class T>
  Arguments pair() {
    using Limits = std::numeric_limits<T>;
    const std::uint64_t kind = below(8);
    const double a = number<T>();
    // Any power in range, where the logarithm's error counts most.
    if (kind < 2) return {std::fabs(a), rounded_to<T>(unit() * 1.2 * Limits::max_exponent / std::log2(std::fabs(a)))};
    if (kind == 2) return {a, rounded_to<T>(a * scaled(-2, 6))};
    if (kind == 3) return {a, std::rint(scaled(1, 3))};
    if (kind > 5) return {a, number<T>()};
    const double m = whole_below(Limits::digits / 2), n = whole_below(Limits::digits / 2);
    const double size = std::exp2(std::rint(unit() * Limits::max_exponent));
    // A right triangle with whole sides, and a square with its root.
    if (kind == 4) return {rounded_to<T>((m * m - n * n) * size), rounded_to<T>(2 * m * n * size)};
    return below(2) == 0 ? Arguments{m * m, 0.5} : Arguments{m, 2};
  }

 private:
  std::mt19937_64 words_;
};

double nearest_integer(double x) { return std::fmin(std::fmax(std::rint(x), INT32_MIN), INT32_MAX); }

}  // namespace

template <class T>
std::vector<Arguments> hard_cases(Operands operands) {
  if (operands == Operands::One) return hard_single_cases<T>();
  std::vector<Arguments> cases;
  for (const double a : special_values<T>()) {
    for (const double b : special_values<T>()) cases.push_back({a, operands == Operands::Two ? b : nearest_integer(b)});
  }
  add_exact_powers<T>(cases);
  return cases;
}

template <class T>
std::vector<Arguments> random_cases(Operands operands, std::size_t count, std::uint64_t seed) {
  Dealer dealer(seed);
  std::vector<Arguments> cases(count);
  for (Arguments& each : cases) {
    each = operands == Operands::One ? Arguments{dealer.number<T>()} : dealer.pair<T>();
    if (operands == Operands::RealAndInteger) each.b = nearest_integer(each.b);
  }
  return cases;
}

template std::vector<Arguments> hard_cases<float>(Operands);
template std::vector<Arguments> hard_cases<double>(Operands);
template std::vector<Arguments> random_cases<float>(Operands, std::size_t, std::uint64_t);
template std::vector<Arguments> random_cases<double>(Operands, std::size_t, std::uint64_t);

}  // namespace steep::test
