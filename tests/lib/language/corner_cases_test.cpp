// The cases that C++ or OpenCL C leave open, each of which has one result in Steep.
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class CornerCases : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(CornerCases);

template <class T>
void expect_wrapping() {
  constexpr T kMin = std::numeric_limits<T>::min(), kMax = std::numeric_limits<T>::max();
  const auto a = make<T>({kMax, kMin, -7});
  expect_all(is(a + 1, {kMin, kMin + 1, -6}), is(a - 1, {kMax - 1, kMax, -8}), is(a * 2, {-2, 0, -14}),
             is(-a, {-kMax, kMin, 7}), is(abs(a), {kMax, kMin, 7}), is(a / -1, {-kMax, kMin, 7}), is(a % -1, {0, 0, 0}),
             is(a + 1 > a, {false, true, true}), is(a - (-1), {kMin, kMin + 1, -6}),
             is(sum(make<T>({kMax, 1})), {kMin}));
}

TEST_P(CornerCases, SignedIntegersWrap) {
  expect_wrapping<std::int32_t>();
  expect_wrapping<std::int64_t>();
}

template <class T>
void expect_division_by_zero() {
  const auto a = make<T>({7, 0, 9}), b = make<T>({0, 0, 2});
  expect_all(is(a / b, {0, 0, 4}), is(a % b, {0, 0, 1}), is(a / 0, {0, 0, 0}), is(Array<T>(7) / 0, {0}),
             is(cond(b != 0, a / b, 5), {5, 5, 4}));
}

TEST_P(CornerCases, IntegerDivisionByZeroGivesZero) {
  expect_division_by_zero<std::int32_t>();
  expect_division_by_zero<std::uint32_t>();
  expect_division_by_zero<std::int64_t>();
  expect_division_by_zero<std::uint64_t>();
}

TEST_P(CornerCases, DivisionTruncatesTowardsZero) {
  const auto a = make({7, -7, 7, -7}), b = make({2, 2, -2, -2});
  expect_all(is(a / b, {3, -3, -3, 3}), is(a % b, {1, -1, 1, -1}), is(cast<float>(a) % 2.5, {2, -2, 2, -2}));
}

TEST_P(CornerCases, ShiftCountsAreTakenModuloTheWidth) {
  const auto count = make({0, 31, 32, 33, 64, -1});
  expect_all(is(Arrayi32(1) << count, {1, INT32_MIN, 1, 2, 1, INT32_MIN}),
             is(Arrayi32(-8) >> count, {-8, -1, -8, -4, -8, -1}), is(Arrayu32(8) >> count, {8, 0, 8, 4, 8, 0}),
             is(Arrayi64(1) << count, {1, 1L << 31, 1L << 32, 1L << 33, 1, INT64_MIN}),
             is(rotate(Arrayi32(3), count), {3, INT32_MIN + 1, 3, 6, 3, INT32_MIN + 1}));
}

template <class T>
void expect_saturating_casts() {
  const auto a = make<T>({2.75, -2.75, -0.5, kNan, kInf, -kInf, 0x1p31, 0x1p32, 0x1p63, 0x1p64, -0x1p40});
  expect_all(is(cast<std::int32_t>(a),
                {2, -2, 0, 0, INT32_MAX, INT32_MIN, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MIN}),
             is(cast<std::uint32_t>(a), {2, 0, 0, 0, UINT32_MAX, 0, 1U << 31, UINT32_MAX, UINT32_MAX, UINT32_MAX, 0}),
             is(cast<std::int64_t>(a),
                {2, -2, 0, 0, INT64_MAX, INT64_MIN, 1L << 31, 1L << 32, INT64_MAX, INT64_MAX, -(1L << 40)}),
             is(cast<std::uint64_t>(a), {2, 0, 0, 0, UINT64_MAX, 0, 1UL << 31, 1UL << 32, 1UL << 63, UINT64_MAX, 0}),
             is(cast<bool>(make<T>({0.0, -0.0, 0.25, kNan})), {false, false, true, true}));
}

TEST_P(CornerCases, FloatingPointToIntegerTruncatesAndSaturates) {
  expect_saturating_casts<float>();
  expect_saturating_casts<double>();
}

TEST_P(CornerCases, OtherConversionsWrapOrRoundOnce) {
  // Rounding through f64 first would make the first of these a tie, and round it down.
  const auto wide = make<std::int64_t>({(1L << 60) + (1L << 36) + 1, -1, (1L << 32) + 5});
  expect_all(is(cast<float>(wide), {0x1.000002p60F, -1, 0x1p32F}), is(cast<std::int32_t>(wide), {1, -1, 5}),
             is(cast<float>(cast<std::uint64_t>(wide)), {0x1.000002p60F, 0x1p64F, 0x1p32F}),
             is(cast<std::uint64_t>(make({-1, 2})), {UINT64_MAX, 2}), is(cast<bool>(wide << 32), {true, true, true}),
             is(cast<float>(make({1e300, 1e-300, 0x1p-149})), {kInf, 0, 0x1p-149F}));
}

template <class T>
void expect_extremes() {
  const auto a = make<T>({kNan, 1, -0.0, 0.0, -kInf}), b = make<T>({1, kNan, 0.0, -0.0, kInf});
  const auto zeros = make<T>({0.0, -0.0, 0.0});
  expect_all(is(min(a, b), {kNan, kNan, -0.0, -0.0, -kInf}), is(max(a, b), {kNan, kNan, 0, 0, kInf}),
             is(fmin(a, b), {1, 1, -0.0, -0.0, -kInf}), is(fmax(a, b), {1, 1, 0, 0, kInf}),
             is(clamp(a, -1, 0.5), {kNan, 0.5, -0.0, 0, -1}), is(min(zeros), {-0.0}), is(max(-zeros), {0.0}),
             is(argmin(zeros), {1}), is(argmax(-zeros), {1}));
}

TEST_P(CornerCases, MinAndMaxPropagateNanAndPutNegativeZeroFirst) {
  expect_extremes<float>();
  expect_extremes<double>();
}

TEST_P(CornerCases, ANanIsTheExtremeWhereverItStands) {
  for (const std::int64_t at : {0, 1, 63, 64, 1023, 1024, 16383, 16384, 19999}) {
    std::vector<float> data(20000, 1);
    data[5] = kInf;
    data[6] = -kInf;
    data[static_cast<std::size_t>(at)] = data.back() = kNan;
    const auto a = make(data);
    expect_all(is(min(a), {kNan}), is(max(a), {kNan}), is(sum(a), {kNan}), is(argmin(a), {at}), is(argmax(a), {at}));
  }
}

TEST_P(CornerCases, ArgminAndArgmaxGiveTheFirstOfEquals) {
  const auto worst = make(std::vector<float>(3000, kInf));
  const auto saw = index_i32(0, 3000) % 1100;
  expect_all(is(argmin(worst), {0}), is(argmax(-worst), {0}), is(argmax(worst * kNan), {0}), is(argmax(saw), {1099}),
             is(argmin(saw + INT32_MAX), {1}), is(argmax(saw > 70), {71}));
}

TEST_P(CornerCases, EmptyInputsGiveTheIdentity) {
  const Arrayf32 none;
  expect_all(is(sum(none), {0}), is(product(none), {1}), is(mean(none), {kNan}), is(variance(none), {kNan}),
             is(norm(none), {0}), is(any_of(none), {false}), is(all_of(none), {true}), is(quantile(none, 0.5), {kNan}),
             is(sum(zeros_i32(0, 2), Axis::X), {1, 2}, {0, 0}), is(sort(none + 1), {}), is(cumsum(none), {}),
             is(matmul(zeros_f32(0, 2), zeros_f32(2, 0)), {2, 2}, {0, 0, 0, 0}));
  expect_error<ShapeError>([&] { return min(none); }, "min");
  expect_error<ShapeError>([&] { return max(none); }, "max");
  expect_error<ShapeError>([&] { return argmin(none); }, "argmin");
  expect_error<ShapeError>([&] { return argmax(none); }, "argmax");
}

TEST_P(CornerCases, NoRewriteChangesAValue) {
  const auto x = make<float>({kInf, -0.0F, 2.7F, kNan});
  const Arrayf32& same = x;
  expect_all(is(x * 0, {kNan, -0.0F, 0, kNan}), is(x - same, {kNan, 0, 0, kNan}), is(x + 0, {kInf, 0, 2.7F, kNan}),
             is(x / same, {kNan, kNan, 1, kNan}), is(x == same, {true, true, true, false}),
             is(cast<float>(cast<int>(x)), {0x1p31F, 0, 2, 0}), is(0 - x, {-kInf, 0, -2.7F, kNan}),
             is(x * -0.0, {kNan, 0, -0.0F, kNan}), is(x + 1e8 - 1e8, {kInf, 0, 0, kNan}));
}

TEST_P(CornerCases, OnlyFmaContracts) {
  // The square is 1 + 2^-11 + 2^-24, whose last term rounds away.
  const auto a = make<float>({1 + 0x1p-12F, 2}), b = make<float>({1 + 0x1p-12F, 2});
  expect_all(is(a * a - b * b, {0, 0}), is(mad(a, a, -(b * b)), {0, 0}), is(fma(a, a, -(b * b)), {0x1p-24F, 0}));
}

TEST_P(CornerCases, DenormalsAreKept) {
  const auto a = make<float>({0x1p-149F, 0x1p-126F});
  expect_all(is(a * 2, {0x1p-148F, 0x1p-125F}), is(a / 2, {0, 0x1p-127F}), is(a > 0, {true, true}),
             is(sqrt(a * 2), {0x1p-74F, 0x1.6a09e6p-63F}), is(sum(a), {0x1.000002p-126F}));
}

TEST_P(CornerCases, SqrtRoundsCorrectlyAtEveryExponentAndBesideSpecialValues) {
  std::vector<float> values, roots;
  for (int exponent = -150; exponent <= 128; ++exponent) {
    for (const float special : {0.0F, -0.0F, kInf, kNan, -1e-40F, -3e38F, 1.0F}) {
      for (const float fraction : {1.0F, 1.3371F, 1.9999999F}) values.push_back(std::ldexp(fraction, exponent));
      values.push_back(special);
    }
  }
  std::ranges::transform(values, std::back_inserter(roots), [](float x) { return std::sqrt(x); });
  expect_all(is(sqrt(make(values)), roots));
}

}  // namespace
}  // namespace steep::test
