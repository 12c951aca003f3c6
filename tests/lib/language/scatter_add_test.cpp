// Sums of real numbers by scatter_add: their rule, their accuracy, and that no order or layout changes them.
#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

using testing::HasSubstr;

class ScatterAdd : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(ScatterAdd);

/// The operands of a scatter_add, on the host.
template <class T>
struct Additions {
  std::vector<T> base;
  std::vector<std::int32_t> positions = {};
  std::vector<T> values = {};

  void add(std::size_t position, T value) {
    positions.push_back(static_cast<std::int32_t>(position));
    values.push_back(value);
  }
  void shuffle(unsigned seed) {
    std::ranges::shuffle(positions, std::mt19937(seed));
    std::ranges::shuffle(values, std::mt19937(seed));
  }
  Array<T> result() const { return scatter_add(make(base), make(positions), make(values)); }
};

/// SplitMix64's output function.
std::uint64_t mixed(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  return key ^ key >> 31;
}

/// `count` values of either sign go to `places` of the elements. They have so many `exponents`, from the `lowest` on.
struct RandomCase {
  std::size_t elements = 0, places = 0, count = 0;
  int lowest = 0, exponents = 1;

  template <class T>
  T drawn(std::uint64_t key) const {
    using Limits = std::numeric_limits<T>;
    const int exponent = lowest + static_cast<int>(mixed(3 * key) % static_cast<std::uint64_t>(exponents));
    const int kept = Limits::digits + std::min(exponent + 1 - Limits::min_exponent, 0);
    const std::uint64_t word = mixed(3 * key + 1), digits = (word | std::uint64_t{1} << 63) >> (64 - kept);
    return std::ldexp(word % 2 == 1 ? -static_cast<T>(digits) : static_cast<T>(digits), exponent + 1 - kept);
  }

  template <class T>
  Additions<T> additions() const {
    Additions<T> all{std::vector<T>(elements)};
    for (std::size_t k = 1; k < elements; k += 2) all.base[k] = drawn<T>(count + k);
    for (std::size_t k = 0; k < count; ++k) all.add(mixed(3 * k + 2) % places * (elements / places), drawn<T>(k));
    return all;
  }
};

/// scatter_add_golden.py works these hashes out from the rule. They are a format, and must never change.
template <class T>
void expect_golden_bits(const std::array<std::uint64_t, 9>& hashes) {
  using Limits = std::numeric_limits<T>;
  constexpr int kTop = Limits::max_exponent - 1, kLeast = Limits::min_exponent - Limits::digits;
  constexpr std::array<RandomCase, 9> kCases{{{7, 7, 300, -20, 30},
                                              {160, 160, 200'000, -40, 50},
                                              {2000, 2000, 100'000, 0, 4},
                                              {3000, 3000, 9000, kLeast, kTop + 1 - kLeast},
                                              {3000, 3000, 9000, kLeast, 40},
                                              {3000, 3000, 9000, kTop - 3, 4},
                                              {100'000, 100, 500, -20, 30},
                                              {1'000'000, 20'000, 50'000, -20, 30},
                                              {400'000, 400'000, 1'200'000, -14, 18}}};
  for (std::size_t k = 0; k < kCases.size(); ++k) {
    std::uint64_t hash = 0;
    for (const T element : kCases[k].template additions<T>().result().to_vector())
      hash = mixed(hash ^ detail::to_bits(element));
    EXPECT_EQ(hash, hashes[k]) << "in case " << k;
  }
}

TEST_P(ScatterAdd, KeepsItsGoldenBits) {
  expect_golden_bits<float>({0xff68cb9217207369, 0x324d6332f9ca8836, 0x5e31d64f21e34606, 0x335096230b31c55e,
                             0x765f4e63ce2073c7, 0x0828edf33a233d67, 0xb952c4412bfd5351, 0x4dbd3f3e9d89d584,
                             0xf9365df2d7182d6a});
  expect_golden_bits<double>({0x83c0b9f06595d5f3, 0x9481eb67197b2720, 0xa82bebc6c3a2f6a7, 0x7262b9c44bdef0e0,
                              0xe810b67f3632a734, 0x6873ad28f5e2b4c9, 0x136897325c0560e1, 0xd7009d75b16976f2,
                              0x0ab71942186908b9});
}

template <class T>
void expect_any_order() {
  for (const RandomCase& each : {RandomCase{50, 50, 20'000, -30, 60}, {90'000, 3000, 20'000, -30, 60}}) {
    Additions<T> additions = each.additions<T>();
    const std::vector<T> first = additions.result().to_vector();
    for (const unsigned seed : {1U, 2U}) {
      additions.shuffle(seed);
      expect_all(is(additions.result(), first));
    }
  }
}

TEST_P(ScatterAdd, GivesTheSameBitsInAnyOrder) {
  expect_any_order<float>();
  expect_any_order<double>();
}

template <class T>
void expect_plain_sums_of_single_values() {
  using Limits = std::numeric_limits<T>;
  constexpr std::size_t kSize = 20'000;
  constexpr int kLeast = Limits::min_exponent - Limits::digits;
  for (const auto& [lowest, exponents] : {std::pair(0, 2),
                                          {-40, 80},
                                          {kLeast, 70},
                                          {Limits::max_exponent - 3, 3},
                                          {kLeast, Limits::max_exponent - kLeast}}) {
    const RandomCase numbers{.lowest = lowest, .exponents = exponents};
    Additions<T> additions;
    std::vector<T> expected;
    for (std::size_t k = 0; k < kSize; ++k) {
      additions.base.push_back(numbers.drawn<T>(2 * k));
      additions.add(k, numbers.drawn<T>(2 * k + 1));
      expected.push_back(additions.base[k] + additions.values[k]);
    }
    expect_all(is(additions.result(), expected));
  }
}

TEST_P(ScatterAdd, OfOneValueForEachElementIsAPlainSum) {
  expect_plain_sums_of_single_values<float>();
  expect_plain_sums_of_single_values<double>();
}

TEST_P(ScatterAdd, IsAccurateForEachElementWhateverTheOthersHold) {
  constexpr std::size_t kElements = 40, kEach = 5000;
  Additions<float> additions{std::vector<float>(kElements)};
  std::vector<long double> exact(kElements);
  for (std::size_t k = 0; k < kElements * kEach; ++k) {
    const RandomCase numbers{.lowest = 5 * static_cast<int>(k % kElements) - 120, .exponents = 30};
    additions.add(k % kElements, std::abs(numbers.drawn<float>(k)));
    exact[k % kElements] += additions.values.back();
  }
  // Half an ULP for the last rounding, and next to nothing for those of the small values.
  expect_all(is_near(additions.result(), exact, 0.501));
}

template <class T>
struct Corner {
  T base;
  std::vector<T> values;
  T expected;
};

template <class T>
std::vector<Corner<T>> corners() {
  using Limits = std::numeric_limits<T>;
  const T inf = Limits::infinity(), nan = Limits::quiet_NaN(), most = Limits::max(), least = Limits::denorm_min();
  const T zero = 0, half_ulp = Limits::epsilon() / 2, unit = std::ldexp(T{1}, 4 - 31 - Limits::digits);
  return {{-zero, {}, -zero},
          {-zero, {-zero, -zero}, -zero},
          {-zero, {-zero, zero}, zero},
          {zero, {-zero}, zero},
          {-zero, {1, -1}, zero},
          {-3, {1, 2}, zero},
          {1, {inf, 2, inf}, inf},
          {1, {-inf, most, most}, -inf},
          {1, {inf, 2, -inf}, nan},
          {1, {2, nan, inf}, nan},
          {inf, {-most, -most}, inf},
          {inf, {-inf}, nan},
          {nan, {1}, nan},
          {0, {most, most}, inf},
          {-most, {most, most}, most},
          {0, {most, most, -most}, most},
          {least, {least, 3 * least, -least}, 4 * least},
          {Limits::min(), {-least}, Limits::min() - least},
          // There is one rounding, and ties go to even.
          {1, {half_ulp, half_ulp}, 1 + 2 * half_ulp},
          {1, {half_ulp / 2, half_ulp / 2}, 1},
          {least, {1, half_ulp}, 1 + 2 * half_ulp},
          {-1, {1, unit}, unit},
          // The largest value sets the unit even if it cancels, and a half rounds away from 0.
          {0, {1, -1, unit / 2}, unit},
          {0, {1, -1, -unit / 2}, -unit},
          {0, {15, -15, unit / 4}, 0},
          {0, {16, -16, 1, unit}, 1},
          {0, {16, -16, unit}, 0},
          {0, {1, -1, most, -most, 1}, 0}};
}

/// The corners come first. The last element gets `more` values of 1, which make a large scatter guess their level.
template <class T>
void expect_corners(std::size_t elements, std::size_t more) {
  Additions<T> additions;
  std::vector<T> expected;
  for (const Corner<T>& corner : corners<T>()) {
    for (const T value : corner.values) additions.add(expected.size(), value);
    additions.base.push_back(corner.base);
    expected.push_back(corner.expected);
  }
  additions.base.resize(elements);
  expected.resize(elements);
  for (std::size_t k = 0; k < more; ++k) additions.add(elements - 1, 1);
  expected.back() = static_cast<T>(more);
  additions.shuffle(3);
  SCOPED_TRACE(fmt::format("{} elements, and {} more values", elements, more));
  expect_all(is(additions.result(), expected));
}

TEST_P(ScatterAdd, TreatsZerosInfinitiesAndTiesAsItsRuleSays) {
  for (const auto& [elements, more] :
       {std::pair(40U, 0U), {40U, 700U}, {40U, 50'000U}, {9000U, 0U}, {50'000U, 5000U}, {20'000U, 1'200'000U}}) {
    expect_corners<float>(elements, more);
    expect_corners<double>(elements, more);
  }
}

TEST_P(ScatterAdd, LeavesTheBitsOfAnElementThatGetsNoValue) {
  const auto signalling = std::bit_cast<float>(0x7fa12345U);
  const Additions<float> additions{{signalling, 1, 2}, {1, 2, 1}, {4, 5, 6}};
  EXPECT_EQ(std::bit_cast<std::uint32_t>(additions.result().to_vector()[0]), 0x7fa12345U);
}

/// The largest number of a level has the largest term, so its sums overflow each word the soonest.
template <class T>
void expect_many_on_one(std::size_t elements) {
  constexpr std::size_t kEach = 1 << 20;
  const T largest = std::nextafter(T{16}, T{0});
  const Arrayi32 side = index_i32(0, 2 * kEach) % 2;
  const Array<T> sums = scatter_add(Array<T>::full(elements, 0), side, cond(side == 0, largest, -largest));
  expect_all(is(sums.slice(Axis::X, 0, 2), {largest * kEach, -largest * kEach}));
}

TEST_P(ScatterAdd, SumsVeryManyValuesOnOneElement) {
  for (const std::size_t elements : {2U, 20'000U}) {
    expect_many_on_one<float>(elements);
    expect_many_on_one<double>(elements);
  }
}

template <class T>
void expect_same_with_wide_indices(const RandomCase& each) {
  const Additions<T> additions = each.additions<T>();
  const std::vector<std::uint64_t> expected = bits_on(Engine::Interpreter, [&] { return additions.result(); });
  const auto wide = [&] {
    const Arrayi64 zeros = (index_i64(0, std::size_t{1} << 31) >> 40).slice(Axis::X, 0, each.count);
    return scatter_add(make(additions.base), make(additions.positions) + zeros, make(additions.values));
  };
  EXPECT_THAT(explain(wide()), HasSubstr("#define WIDE 1"));
  EXPECT_EQ(bits_on(Engine::Jit, wide), expected);
}

using ScatterAddOnJit = OnJit;

TEST_F(ScatterAddOnJit, GivesTheSameBitsWithIndicesOf64Bits) {
  for (const RandomCase& each :
       {RandomCase{50, 50, 20'000, -30, 60}, {20'000, 20'000, 20'000, -30, 60}, {90'000, 3000, 20'000, -30, 60}}) {
    expect_same_with_wide_indices<float>(each);
    expect_same_with_wide_indices<double>(each);
  }
}

TEST_P(ScatterAdd, IsWhatEachSpellingOfAnIndexedSumDoes) {
  // In series, each of the small values would be lost.
  const Arrayf32 values = make({1.0F, 0x1p-24F, 0x1p-24F, 3.0F});
  const Arrayi32 at = make({1, 1, 1, 0});
  Arrayf32 flat = zeros_f32(2), grid = zeros_f32(2, 2), looped = zeros_f32(2);
  flat[at] += values;
  grid(at, at) += values;
  parallel_for(4, [&](auto i) { looped[at[i]] += values[i]; });
  constexpr float kSum = 1 + 0x1p-23F;
  expect_all(is(flat, {3, kSum}), is(grid, {2, 2}, {3, 0, 0, kSum}), is(looped, {3, kSum}),
             is(histogram(at, 2, 0, 2, values), {3, kSum}));
}

TEST_P(ScatterAdd, IsSaidToGiveTheSameBitsUnlessItIsFast) {
  const Additions<float> additions{{1, 2}, {1, 1}, {3, 4}};
  const auto in_loop = [&] {
    Arrayf32 sums = make(additions.base);
    parallel_for(2, [&](auto i) { sums[make(additions.positions)[i]] += make(additions.values)[i]; });
    return sums;
  };
  EXPECT_THAT(explain(additions.result(), in_loop()), HasSubstr("bits: the same on every engine"));
  const UseMath fast(Math::Fast);
  EXPECT_THAT(explain(additions.result()), HasSubstr("because of Math::Fast"));
  EXPECT_THAT(explain(in_loop()), HasSubstr("because of Math::Fast"));
}

template <class T>
void expect_fast_sums(std::size_t elements, std::size_t count) {
  // Small whole numbers add exactly in any order.
  Additions<T> additions{std::vector<T>(elements, 1)};
  std::vector<T> expected = additions.base;
  for (std::size_t k = 0; k < count; ++k) {
    additions.add(mixed(k) % elements, static_cast<T>(jumbled(static_cast<int>(k))));
    expected[mixed(k) % elements] += additions.values.back();
  }
  expect_all(is(additions.result(), expected));
}

TEST_P(ScatterAdd, AddsEveryValueUnderFastMath) {
  const UseMath fast(Math::Fast);
  for (const auto& [elements, count] : {std::pair(9U, 40U), {100U, 50'000U}, {30'000U, 50'000U}}) {
    expect_fast_sums<float>(elements, count);
    expect_fast_sums<double>(elements, count);
  }
}

}  // namespace
}  // namespace steep::test
