// Uses each public name, so that none can change its spelling, signature or meaning unnoticed.
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <limits>
#include <numbers>
#include <sstream>
#include <steep/steep.hpp>
#include <type_traits>

#include "scratch.hpp"

// Outside Steep's namespace, as a user's program is.
namespace {

using namespace steep;
using std::is_same_v;
using std::size_t;
using testing::ElementsAre;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

template <class T, class... Others>
constexpr bool kAll = (is_same_v<T, Others> && ...);

template <class... E>
constexpr bool kErrors = ((std::derived_from<E, Error> && std::constructible_from<E, std::string>) && ...);
static_assert(std::derived_from<Error, std::runtime_error>);
static_assert(kErrors<ShapeError, ArgumentError, IndexError, FileError, BuildError, OutOfMemory, DeviceError>);

static_assert(is_same_v<Arrayf32, Array<float>> && is_same_v<Arrayf64, Array<double>> && is_same_v<Mask, Array<bool>>);
static_assert(is_same_v<Arrayi32, Array<i32>> && is_same_v<Arrayu32, Array<u32>>);
static_assert(is_same_v<Arrayi64, Array<i64>> && is_same_v<Arrayu64, Array<u64>>);
static_assert(is_same_v<RNGf32, RNG<float>> && is_same_v<RNGf64, RNG<double>>);
static_assert(is_same_v<RNGi32, RNG<i32>> && is_same_v<RNGu32, RNG<u32>> && RNG_DEFAULT == RNG_PHILOX);
static_assert(is_same_v<Localf32, Local<float>> && is_same_v<Localf64, Local<double>>);
static_assert(is_same_v<Locali32, Local<i32>> && is_same_v<Localu32, Local<u32>>);
static_assert(is_same_v<Arrayf32::value_type, float> && std::derived_from<Element<float>, Arrayf32>);
static_assert(is_same_v<Operator<float>, std::function<Arrayf32(const Arrayf32&)>>);

static_assert(AnyArray<Mask> && AnyArray<Element<float>> && !AnyArray<float> && !AnyArray<std::vector<float>>);
static_assert(Operands<Arrayf32, int> && !Operands<int, float> && !Operands<Arrayf32, const char*>);
static_assert(kAll<Arrayf32, Promoted<Arrayf32, double>, Promoted<Element<float>, Arrayi64>, Summed<float>>);
static_assert(kAll<Arrayf64, Promoted<Arrayf32, Arrayf64>, Promoted<Mask, double>, Averaged<i32>>);
static_assert(is_same_v<Summed<bool>, Arrayi64> && is_same_v<Averaged<float>, Arrayf32>);

static_assert(std::convertible_to<int, Extent> && !std::constructible_from<Extent, double>);
static_assert(std::convertible_to<int, Shape> && !std::constructible_from<Shape, double>);
static_assert(std::convertible_to<Arrayf64, Arrayf32> && std::convertible_to<Mask, Arrayi32>);
static_assert(!std::convertible_to<Arrayf32, Arrayi32> && !std::convertible_to<Arrayi32, Mask>);
static_assert(!std::is_assignable_v<Arrayf32, Arrayf32> && std::is_assignable_v<Element<float>, Arrayf32>);
static_assert(!std::convertible_to<u64, RNGf32> && !std::convertible_to<u64, Sobol>);
static_assert(std::is_constructible_v<CL, std::string_view> && std::is_move_constructible_v<CL>);
static_assert(!std::is_copy_constructible_v<CL> && !std::is_nothrow_destructible_v<CL>);

static_assert(kAll<size_t, decltype(Shape::width), decltype(Shape::height), decltype(Shape::depth),
                   decltype(Shape::batch), decltype(Options::memory_limit), decltype(DeviceInfo::memory)>);
static_assert(kAll<std::string, decltype(Options::device), decltype(DeviceInfo::name)>);
static_assert(kAll<bool, decltype(DeviceInfo::gpu), decltype(DeviceInfo::fp64)>);
static_assert(is_same_v<decltype(Options::cache_dir), std::filesystem::path>);
static_assert(is_same_v<decltype(devices()), std::vector<DeviceInfo>>);
static_assert(kAll<u64, decltype(Stats::interpreted_traces), decltype(Stats::jit_traces), decltype(Stats::launches),
                   decltype(Stats::kernels_built), decltype(Stats::kernels_loaded), decltype(Stats::uploads),
                   decltype(Stats::downloads), decltype(Stats::bytes_uploaded), decltype(Stats::bytes_downloaded),
                   decltype(Stats::peak_device_bytes)>);

template <class T>
std::vector<double> doubles(const Array<T>& array) {
  const std::vector<T> elements = array.to_vector();
  return {elements.begin(), elements.end()};
}

void expect_elements(const char* text, const std::vector<double>& actual, const std::vector<double>& expected) {
  EXPECT_THAT(actual, testing::Pointwise(testing::NanSensitiveDoubleNear(1e-6), expected)) << text;
}

/// Expects an expression to be an Array<T>, with these elements.
#define EXPECT_ARRAY(T, expression, ...)                                  \
  static_assert(is_same_v<std::decay_t<decltype(expression)>, Array<T>>); \
  expect_elements(#expression, doubles(expression), {__VA_ARGS__})

constexpr double kPi = std::numbers::pi, kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr i32 kMax = std::numeric_limits<i32>::max();

class Names : public testing::Test {
  UseEngine engine_{Engine::Interpreter};

 protected:
  const Arrayf32 row_ = make({3.0f, 1.0f, 2.0f});
  const Arrayf32 grid_ = make({3, 2}, {1.0f, 2.0f, 6.0f, 4.0f, 0.0f, 5.0f});
  const Arrayi32 at_ = make({2, 0});
};

TEST_F(Names, AShapeHasFourExtentsThatDefaultToOne) {
  const Shape shape(2, 3, 4, 5);
  EXPECT_THAT((std::vector{shape.width, shape.height, shape.depth, shape.batch, shape.size()}),
              ElementsAre(2, 3, 4, 5, 120));
  EXPECT_EQ(Shape(), Shape(1, 1, 1, 1));
  EXPECT_EQ(Shape(7), Shape(7, 1));
  EXPECT_THROW(Extent{-1}, ShapeError);
  EXPECT_EQ(grid_.shape(), Shape(3, 2));
  EXPECT_EQ(Arrayf32().size(), 0);
}

TEST_F(Names, HostDataGoesInWithAnyMemoryHint) {
  std::vector<float> data = {1, 2, 3, 4};
  const std::vector<float*> items = {data.data() + 2, data.data()};
  for (const ArrayMemoryOverride hint : {ARR_ANY, ARR_IMAGE, ARR_MEMBUF1, ARR_MEMBUF2, ARR_MEMBUF4, ARR_MEMBUF}) {
    EXPECT_ARRAY(float, Arrayf32::make1(2, data.data(), hint) + make1(2, data.data(), hint), 2, 4);
    EXPECT_ARRAY(float, Arrayf32::make2(1, 2, data.data(), hint) + make2(1, 2, data.data(), hint), 2, 4);
    EXPECT_ARRAY(float, Arrayf32::make1(2, items, hint) + make1(2, items, hint), 6, 8, 2, 4);
    EXPECT_ARRAY(float, Arrayf32::make2(1, 2, items, hint) + make2(1, 2, items, hint), 6, 8, 2, 4);
  }
  EXPECT_EQ(make1(2, items).shape(), Shape(2, 1, 1, 2));
  EXPECT_EQ(make2(1, 2, data.data()).shape(), Shape(1, 2));
  EXPECT_EQ(make({2, 2}, data).shape(), Shape(2, 2));
  EXPECT_ARRAY(float, make(std::move(data)), 1, 2, 3, 4);
}

TEST_F(Names, MakersGiveConstantsAndPositions) {
  EXPECT_ARRAY(u64, Arrayu64(7), 7);
  EXPECT_ARRAY(i64, Arrayi64::zeros(2), 0, 0);
  EXPECT_ARRAY(i64, Arrayi64::ones(1, 2), 1, 1);
  EXPECT_ARRAY(i64, Arrayi64::full(2, 9), 9, 9);
  EXPECT_ARRAY(i64, Arrayi64::index(1, 2, 2), 0, 0, 1, 1);
  EXPECT_ARRAY(i64, Arrayi64::index(Axis::Z, {1, 1, 2, 2}), 0, 1, 0, 1);
  EXPECT_ARRAY(i64, Arrayi64::index(Axis::Batch, {1, 1, 2, 2}), 0, 0, 1, 1);
#define EXPECT_MAKERS(T, suffix)                                         \
  EXPECT_ARRAY(T, zeros_##suffix(2) + zeros_##suffix(1, 2), 0, 0, 0, 0); \
  EXPECT_ARRAY(T, ones_##suffix(2) + ones_##suffix(1, 2), 2, 2, 2, 2);   \
  EXPECT_ARRAY(T, index_##suffix(0, 2) + index_##suffix(1, 1, 2), 0, 1, 1, 2)
  EXPECT_MAKERS(float, f32);
  EXPECT_MAKERS(double, f64);
  EXPECT_MAKERS(i32, i32);
  EXPECT_MAKERS(u32, u32);
}

TEST_F(Names, ReadsCopyElementsToTheHost) {
  EXPECT_EQ(Arrayf32(2).read_scalar(), 2);
  const Arrayf32 batch = reshape(grid_, {3, 1, 1, 2});
  EXPECT_THAT(sum(batch).read_scalar(2), ElementsAre(9, 9));
  std::vector<float> out(3);
  row_.read(std::span(out));
  EXPECT_THAT(out, ElementsAre(3, 1, 2));
  grid_.read2(out.data(), 2 * sizeof(float));
  EXPECT_THAT(out, ElementsAre(1, 2, 2));
  row_.read1(out.data(), sizeof(float));
  EXPECT_THAT(out, ElementsAre(3, 2, 2));
  batch.read1({&out[1], &out[2]}, sizeof(float));
  EXPECT_THAT(out, ElementsAre(3, 1, 4));
  batch.read2({&out[2], &out[1]}, sizeof(float));
  EXPECT_THAT(out, ElementsAre(3, 4, 1));
  std::ostringstream text;
  text << row_;
  EXPECT_THAT(text.str(), testing::ContainsRegex("3.*1.*2"));
}

TEST_F(Names, IndexingReadsAndATemporaryElementWrites) {
  EXPECT_ARRAY(float, row_[at_], 2, 3);
  EXPECT_ARRAY(float, grid_(at_, Arrayi32(1)), 5, 4);
  Arrayf32 a = row_;
  static_assert(kAll<Element<float>, decltype(a[at_]), decltype(a(at_))>);
  a[at_] = 7;
  a(at_) += 1;
  auto named = a[at_];
  named = 0;
  named += 1;
  EXPECT_ARRAY(float, a, 8, 1, 8);
}

TEST_F(Names, OperatorsMeanWhatTheyDoOnNumbers) {
  const Arrayi32 n = 14;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators.
#define EXPECT_OPERATOR(op, assignment)         \
  EXPECT_ARRAY(i32, n op 3, 14 op 3);           \
  EXPECT_ARRAY(i32, 99 op n, 99 op 14);         \
  {                                             \
    Arrayi32 m = n;                             \
    EXPECT_ARRAY(i32, m assignment 3, 14 op 3); \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  // clang-format off
  EXPECT_OPERATOR(+, +=) EXPECT_OPERATOR(-, -=) EXPECT_OPERATOR(*, *=) EXPECT_OPERATOR(%, %=) EXPECT_OPERATOR(&, &=)
  EXPECT_OPERATOR(|, |=) EXPECT_OPERATOR(^, ^=) EXPECT_OPERATOR(<<, <<=) EXPECT_OPERATOR(>>, >>=)
      // clang-format on
      Arrayi32 quotient = n / 2;
  EXPECT_ARRAY(i32, quotient /= 2, 3);
  EXPECT_ARRAY(i32, -n, -14);
  EXPECT_ARRAY(i32, ~n, -15);
  EXPECT_ARRAY(bool, !at_, 0, 1);
  EXPECT_ARRAY(bool, at_ && 1, 1, 0);
  EXPECT_ARRAY(bool, at_ || 1, 1, 1);
}

TEST_F(Names, ComparisonsGiveMasks) {
  const Arrayf64 x = make({1.0, 2.0, 3.0, kNan});
#define EXPECT_COMPARISON(op, name, ...)   \
  EXPECT_ARRAY(bool, x op 2, __VA_ARGS__); \
  EXPECT_ARRAY(bool, name(x, 2), __VA_ARGS__)
  EXPECT_COMPARISON(==, isequal, 0, 1, 0, 0);
  EXPECT_COMPARISON(!=, isnotequal, 1, 0, 1, 1);
  EXPECT_COMPARISON(<, isless, 1, 0, 0, 0);
  EXPECT_COMPARISON(<=, islessequal, 1, 1, 0, 0);
  EXPECT_COMPARISON(>, isgreater, 0, 0, 1, 0);
  EXPECT_COMPARISON(>=, isgreaterequal, 0, 1, 1, 0);
  EXPECT_ARRAY(bool, islessgreater(x, 2), 1, 0, 1, 0);
  EXPECT_ARRAY(bool, isordered(x, 2), 1, 1, 1, 0);
  EXPECT_ARRAY(bool, isunordered(x, 2), 0, 0, 0, 1);
  const Arrayf64 odd = make({-1.0, 0.0, kInfinity, kNan});
  EXPECT_ARRAY(bool, isnan(odd), 0, 0, 0, 1);
  EXPECT_ARRAY(bool, isinf(odd), 0, 0, 1, 0);
  EXPECT_ARRAY(bool, isfinite(odd), 1, 1, 0, 0);
  EXPECT_ARRAY(bool, isnormal(odd), 1, 0, 0, 0);
  EXPECT_ARRAY(bool, signbit(odd), 1, 0, 0, 0);
}

TEST_F(Names, FunctionsOfTheCLibraryAgreeWithIt) {
  const Arrayf32 x = make({0.3f, 0.7f});
  const Arrayf64 y = make({-2.5, 1.6});
#define EXPECT_UNARY(name) EXPECT_ARRAY(float, name(x), std::name(0.3), std::name(0.7));
#define EXPECT_ROUNDING(name) EXPECT_ARRAY(double, name(y), std::name(-2.5), std::name(1.6));
#define EXPECT_BINARY(name) EXPECT_ARRAY(double, name(y, -1), std::name(-2.5, -1), std::name(1.6, -1));
  // clang-format off
  EXPECT_UNARY(acos) EXPECT_UNARY(asin) EXPECT_UNARY(asinh) EXPECT_UNARY(atan) EXPECT_UNARY(atanh) EXPECT_UNARY(cbrt)
  EXPECT_UNARY(cos) EXPECT_UNARY(cosh) EXPECT_UNARY(erf) EXPECT_UNARY(erfc) EXPECT_UNARY(exp) EXPECT_UNARY(exp2)
  EXPECT_UNARY(expm1) EXPECT_UNARY(lgamma) EXPECT_UNARY(log) EXPECT_UNARY(log2) EXPECT_UNARY(log10) EXPECT_UNARY(log1p)
  EXPECT_UNARY(logb) EXPECT_UNARY(sin) EXPECT_UNARY(sinh) EXPECT_UNARY(sqrt) EXPECT_UNARY(tan) EXPECT_UNARY(tanh)
  EXPECT_UNARY(tgamma)
  EXPECT_ROUNDING(abs) EXPECT_ROUNDING(ceil) EXPECT_ROUNDING(fabs) EXPECT_ROUNDING(floor) EXPECT_ROUNDING(rint)
  EXPECT_ROUNDING(round) EXPECT_ROUNDING(trunc)
  EXPECT_BINARY(atan2) EXPECT_BINARY(copysign) EXPECT_BINARY(fdim) EXPECT_BINARY(fmax) EXPECT_BINARY(fmin)
  EXPECT_BINARY(fmod) EXPECT_BINARY(hypot) EXPECT_BINARY(ldexp) EXPECT_BINARY(pow) EXPECT_BINARY(remainder)
      // clang-format on
      EXPECT_ARRAY(double, acosh(Arrayf64(2)), std::acosh(2));
  EXPECT_ARRAY(i32, ilogb(x), -2, -1);
  EXPECT_EQ(nextafter(Arrayf32(1), 2).read_scalar(), std::nextafter(1.0f, 2.0f));
}

TEST_F(Names, OtherRealFunctionsHaveOpenClsMeaning) {
  const Arrayf64 half = 0.5, x = make({-3.0, 1.0});
  EXPECT_ARRAY(double, acospi(half), 1.0 / 3);
  EXPECT_ARRAY(double, asinpi(half), 1.0 / 6);
  EXPECT_ARRAY(double, atanpi(half), std::atan(0.5) / kPi);
  EXPECT_ARRAY(double, atan2pi(half, -0.5), 0.75);
  EXPECT_ARRAY(double, cospi(half), 0);
  EXPECT_ARRAY(double, sinpi(half), 1);
  EXPECT_ARRAY(double, tanpi(half / 2), 1);
  EXPECT_ARRAY(double, degrees(half), 90 / kPi);
  EXPECT_ARRAY(double, radians(half), kPi / 360);
  EXPECT_ARRAY(double, exp10(x), 0.001, 10);
  EXPECT_ARRAY(double, rsqrt(half), std::numbers::sqrt2);
  EXPECT_ARRAY(double, normal_cdf(half), 0.6914625);
  EXPECT_ARRAY(double, normal_icdf(half / 20), -1.959964);
  EXPECT_ARRAY(double, sign(x), -1, 1);
  EXPECT_ARRAY(float, nan(Arrayu32(0)), kNan);
  EXPECT_ARRAY(double, maxmag(x, 2), -3, 2);
  EXPECT_ARRAY(double, minmag(x, 2), 2, 1);
  EXPECT_ARRAY(double, pown(x, 3), -27, 1);
  EXPECT_ARRAY(double, powr(x, 2), kNan, 1);
  EXPECT_ARRAY(double, rootn(half / 4, 3), 0.5);
  EXPECT_ARRAY(double, step(0, x), 0, 1);
  EXPECT_ARRAY(double, fma(x, 2, half), -5.5, 2.5);
  EXPECT_ARRAY(double, mad(x, 2, half), -5.5, 2.5);
  EXPECT_ARRAY(double, mix(x, 5, 0.25), -1, 2);
  EXPECT_ARRAY(double, smoothstep(0, 2, half), 0.15625);
}

TEST_F(Names, IntegerFunctionsHaveOpenClsMeaning) {
  const Arrayi32 n = 6, top = kMax;
  EXPECT_ARRAY(i32, clz(n), 29);
  EXPECT_ARRAY(i32, popcount(n), 2);
  EXPECT_ARRAY(i32, rotate(n, 31), 3);
  EXPECT_ARRAY(i32, abs_diff(n, 10), 4);
  EXPECT_ARRAY(i32, add_sat(top, 1), kMax);
  EXPECT_ARRAY(i32, sub_sat(-top, 5), -kMax - 1);
  EXPECT_ARRAY(i32, hadd(n, 1), 3);
  EXPECT_ARRAY(i32, rhadd(n, 1), 4);
  EXPECT_ARRAY(i32, mul24(n, 7), 42);
  EXPECT_ARRAY(i32, mul_hi(top, 8), 3);
  EXPECT_ARRAY(i32, mad24(n, 7, 1), 43);
  EXPECT_ARRAY(i32, mad_hi(top, 8, 1), 4);
  EXPECT_ARRAY(i32, mad_sat(top, 2, 1), kMax);
}

TEST_F(Names, ChoicesWorkBesideTheStandardLibrarys) {
  using namespace std;
  Arrayf32 two = Arrayf32::full(3, 2);
  EXPECT_ARRAY(float, min(row_, two), 2, 1, 2);
  EXPECT_ARRAY(float, max(row_, two), 3, 2, 2);
  EXPECT_ARRAY(float, clamp(row_, two - 0.5, two), 2, 1.5, 2);
  EXPECT_ARRAY(float, min(two[at_], two[at_]) + max(two[at_], two[at_]), 4, 4);
  EXPECT_ARRAY(float, clamp(two[at_], two[at_], two[at_]), 2, 2);
  EXPECT_ARRAY(float, min(row_, 2) + max(2, row_) + clamp(row_, 0, 1), 6, 4, 5);
  EXPECT_ARRAY(float, cond(row_ > 1, row_, 0), 3, 0, 2);
  EXPECT_ARRAY(i32, cast<i32>(row_ / 2), 1, 0, 1);
}

TEST_F(Names, ReductionsTakeAllElementsOrOneAxis) {
#define EXPECT_REDUCTION(T, name, whole, ...) \
  EXPECT_ARRAY(T, name(grid_), whole);        \
  EXPECT_ARRAY(T, name(grid_, Axis::X), __VA_ARGS__)
  EXPECT_REDUCTION(float, sum, 18, 9, 9);
  EXPECT_REDUCTION(float, product, 0, 12, 0);
  EXPECT_REDUCTION(float, mean, 3, 3, 3);
  EXPECT_REDUCTION(float, variance, 5.6, 7, 7);
  EXPECT_REDUCTION(float, stddev, std::sqrt(5.6), std::sqrt(7), std::sqrt(7));
  EXPECT_REDUCTION(float, norm, std::sqrt(82), std::sqrt(41), std::sqrt(41));
  EXPECT_REDUCTION(float, min, 0, 1, 0);
  EXPECT_REDUCTION(float, max, 6, 6, 5);
  EXPECT_REDUCTION(i64, argmin, 4, 0, 1);
  EXPECT_REDUCTION(i64, argmax, 2, 2, 2);
  EXPECT_REDUCTION(bool, any_of, 1, 1, 1);
  EXPECT_REDUCTION(bool, all_of, 0, 1, 0);
  EXPECT_ARRAY(i64, sum(grid_ > 1, Axis::Y), 1, 1, 2);
  EXPECT_ARRAY(double, mean(at_), 1);
  EXPECT_ARRAY(float, dot_product(row_, row_), 14);
}

TEST_F(Names, RearrangingMovesElements) {
  EXPECT_ARRAY(float, row_.slice(Axis::X, 1, 3), 1, 2);
  EXPECT_ARRAY(float, row_.slice(Axis::X, 0, 3, 2), 3, 2);
  EXPECT_ARRAY(float, transpose(grid_), 1, 4, 2, 0, 6, 5);
  EXPECT_ARRAY(float, spread(row_, {3, 2}), 3, 1, 2, 3, 1, 2);
  EXPECT_ARRAY(float, reverse(row_), 2, 1, 3);
  EXPECT_ARRAY(float, reverse(grid_, Axis::Y), 4, 0, 5, 1, 2, 6);
  EXPECT_ARRAY(float, shift(row_, Axis::X, 1), 2, 3, 1);
  EXPECT_ARRAY(float, shift(row_, Axis::X, 1, Edge::Clamp), 3, 3, 1);
  EXPECT_ARRAY(float, shift(row_, Axis::X, -1, Edge::Zero), 1, 2, 0);
  EXPECT_ARRAY(i32, concat({at_, -at_}, Axis::X), 2, 0, -2, 0);
  EXPECT_ARRAY(i32, concat(std::vector{at_, -at_}, Axis::Y), 2, 0, -2, 0);
  EXPECT_ARRAY(float, with_slice(row_, Axis::X, 1, 9), 3, 9, 2);
  EXPECT_ARRAY(float, gather1_floor(row_, row_ + 0.5), 3, 1, 2);
  EXPECT_ARRAY(float, gather2_floor(grid_, at_, at_ + 1.5), 5, 4);
  EXPECT_ARRAY(float, gather(row_, at_), 2, 3);
  EXPECT_ARRAY(float, gather(row_, at_ + 1, Edge::Wrap), 3, 1);
  EXPECT_ARRAY(float, scatter(row_, at_, 9), 9, 1, 9);
  EXPECT_ARRAY(float, scatter_add(row_, at_, 9), 12, 1, 11);
  EXPECT_ARRAY(float, cumsum(row_), 3, 4, 6);
  EXPECT_ARRAY(i64, cumsum(grid_ > 1, Axis::Y), 0, 1, 1, 1, 1, 2);
  EXPECT_ARRAY(float, sort(row_), 1, 2, 3);
  EXPECT_ARRAY(float, sort(grid_, Axis::Y), 1, 0, 5, 4, 2, 6);
  EXPECT_ARRAY(i64, argsort(row_), 1, 2, 0);
  EXPECT_ARRAY(i64, argsort(grid_, Axis::Y), 0, 1, 1, 1, 0, 0);
  EXPECT_ARRAY(double, quantile(at_, 0.25), 0.5);
  EXPECT_ARRAY(i64, histogram(row_, 2, 0, 5), 2, 1);
}

TEST_F(Names, MatricesMultiply) {
  EXPECT_ARRAY(float, matmul(grid_, row_), 17, 22);
  EXPECT_ARRAY(float, matmul(grid_, transpose(grid_)), 41, 34, 34, 41);
  EXPECT_ARRAY(float, matmul(grid_, row_, at_), 19, 22);
  EXPECT_ARRAY(float, matmul(grid_, row_, at_, 2, 10), 54, 44);
  EXPECT_ARRAY(float, outer(at_, row_), 6, 2, 4, 0, 0, 0);
  using Sparse = SparseMatrix<float>;
  const Sparse matrix = Sparse::from_triplets(2, 3, {Sparse::Triplet{.row = 1, .column = 2, .value = 5}});
  EXPECT_THAT((std::vector{matrix.rows(), matrix.columns(), matrix.nonzeros()}), ElementsAre(2, 3, 1));
  EXPECT_ARRAY(float, matmul(matrix, row_), 0, 10);
  const Sparse csr = Sparse::from_csr(2, std::vector{0, 1, 2}, std::vector{1, 1}, std::vector{7.0f, 8.0f});
  EXPECT_ARRAY(float, csr.diagonal(), 0, 8);
}

TEST_F(Names, ConjugateGradientTakesThreeKindsOfMatrix) {
  const Arrayf64 b = make({2.0, 8.0}), diagonal = make({2.0, 4.0});
  const auto sparse = SparseMatrix<double>::from_triplets(2, 2, {{0, 0, 2}, {1, 1, 4}});
  const auto [x, converged, iterations, residual] = conjugate_gradient(sparse, b);
  EXPECT_ARRAY(double, x, 1, 2);
  EXPECT_TRUE(converged && iterations == 1 && residual < 1e-8);
  EXPECT_ARRAY(double, conjugate_gradient(make({2, 2}, {2.0, 0.0, 0.0, 4.0}), b).x, 1, 2);
  size_t last = 0;
  const SolveOptions<double> options{.tolerance = 1e-9,
                                     .max_iterations = 5,
                                     .jacobi = false,
                                     .preconditioner = [](const Arrayf64& r) { return r; },
                                     .first_guess = b,
                                     .on_iteration = [&](size_t iteration, double) { last = iteration; }};
  const Solution<double> solution = conjugate_gradient([&](const Arrayf64& p) { return diagonal * p; }, b, options);
  EXPECT_TRUE(solution.converged && solution.iterations == 2 && solution.residual < 1e-9);
  EXPECT_EQ(last, 2);
}

TEST_F(Names, FilesHoldArraysAndMatrices) {
  const ScratchFile array("a.npy"), matrix("a.mtx");
  save_npy(array.path, row_);
  EXPECT_ARRAY(float, load_npy<float>(array.path), 3, 1, 2);
  std::ofstream(matrix.path) << "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 7\n";
  EXPECT_ARRAY(double, read_matrix_market<double>(matrix.path).diagonal(), 7);
}

TEST_F(Names, TheFormsOfADrawAgree) {
  RNGf32 a(RNG_DEFAULT, 5), b(5);
  EXPECT_ARRAY(bool, all_of(rng_uniform_make(a, {3, 2}, 1, 2) == rng_uniform_make(b, 3, 2, 1, 2)), 1);
  EXPECT_ARRAY(bool, all_of(rng_normal_make(a, {3, 2}) == rng_normal_make(b, 3, 2)), 1);
  EXPECT_EQ(a.position(), 2);
  b.seek(9);
  EXPECT_EQ(b.position(), 9);
  RNGi32 c, d(RNG_PHILOX, 0), other(RNG_THREEFRY);
  EXPECT_ARRAY(bool, all_of(rng_uniform_make(c, {3, 2}) == rng_uniform_make(d, 3, 2)), 1);
  EXPECT_ARRAY(i32, rng_integer_make(other, 2, 4, 5), 4, 4);
  EXPECT_ARRAY(float, floor(rng_uniform_make(a, 2)), 0, 0);
  EXPECT_ARRAY(float, Sobol().uniform<float>(0, 2), 0, 0.5);
  EXPECT_ARRAY(double, ceil(Sobol(1).uniform<double>(0, 2)), 1, 1);
}

TEST_F(Names, AnInlineKernelTakesEachKindOfArgument) {
  const std::string_view source = R"(
    __kernel void unused(__global real* a) { *a = 0; }
    __kernel void add(__global real* a, __global real* b, __local real* spare, real k) {
      const size_t i = get_global_id(0);
      spare[0] = b[i] * k + OFFSET;
      a[i] += spare[0];
    })";
  Arrayf32 a = row_;
  CL first(source, KernelName("add"), Define("OFFSET", 1), TypeAs<float>("real"));
  first << a << ReadOnly(row_);
  CL call(std::move(first));
  call << Localf32(1) << 10 << GlobalWork(2, 1, 1) << LocalWork(1, 1, 1);
  call.run();
  static_assert(is_same_v<decltype(CL(source) << a), CL&&> && is_same_v<decltype(call << a), CL&>);
  EXPECT_ARRAY(float, a, 34, 12, 2);
}

TEST_F(Names, LoopsAndDerivativesTakeLambdas) {
  Arrayf32 a = zeros_f32(3), b = zeros_f32(2, 2);
  parallel_for(3, [&](auto i) {
    static_assert(is_same_v<decltype(i), Arrayi64>);
    a[i] = row_[i] * 2;
  });
  parallel_for({2, 2}, [&](auto x, auto y) { b(x, y) = x + 10 * y; });
  EXPECT_ARRAY(float, b, 0, 1, 10, 11);
  for_range(1, 4, [&](auto k) { a += k; }, a);
  EXPECT_ARRAY(float, a, 12, 8, 10);
  while_loop([&] { return a > 4; }, [&] { a /= 2; }, a);
  EXPECT_ARRAY(float, a, 3, 4, 2.5);
  const Derivatives<float> result = derivatives([](auto x, auto y) { return x * y; }, Arrayf32(2), Arrayf32(5));
  EXPECT_ARRAY(float, concat({result.value, result.by.at(0), result.by.at(1)}, Axis::X), 10, 5, 2);
}

TEST(RuntimeNames, OptionsChooseTheEngineAndArraysOutliveAShutdown) {
  Options options;
  options.engine = Engine::Interpreter;
  options.math = Math::Exact;
  init(options);
  const Arrayf32 a = index_f32(0, 2) + 1;
  reset_stats();
  EXPECT_THAT(explain(a, a > 1), testing::ContainsRegex("[Ii]nterpreter"));
  EXPECT_EQ(stats().interpreted_traces, 0);
  {
    const UseEngine engine(Engine::Auto);
    const UseMath math(Math::Fast);
    eval(a, a > 1);
  }
  finish();
  EXPECT_EQ(stats().interpreted_traces, 1);
  shutdown();
  init();
  EXPECT_ARRAY(float, a, 1, 2);
}

}  // namespace
