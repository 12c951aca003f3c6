// The type rules, and programs that use Steep's names beside the standard library's.
#include <algorithm>
#include <bit>
#include <numeric>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

using std::declval;
using std::is_constructible_v;
using std::is_convertible_v;
using std::is_same_v;

template <class A, class B>
using Sum = decltype(declval<A>() + declval<B>());

// Two arrays follow C++.
template <class A, class... B>
constexpr bool kAddsLikeCpp = (is_same_v<Sum<Array<A>, Array<B>>, Array<Sum<A, B>>> && ...);
template <class... T>
constexpr bool kAllAddLikeCpp = (kAddsLikeCpp<T, T...> && ...);
static_assert(kAllAddLikeCpp<bool, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>);

// A host number takes the array's type, unless that would drop a fraction.
static_assert(is_same_v<Sum<double, Arrayf32>, Arrayf32> && is_same_v<Sum<Arrayf64, float>, Arrayf64>);
static_assert(is_same_v<Sum<Arrayi32, std::size_t>, Arrayi32> && is_same_v<Sum<Arrayu32, long long>, Arrayu32>);
static_assert(is_same_v<Sum<Arrayi64, float>, Arrayf32> && is_same_v<Sum<double, Mask>, Arrayf64>);
static_assert(is_same_v<Sum<Mask, short>, Arrayi32> && is_same_v<Sum<Arrayf32, long double>, Arrayf32>);
static_assert(is_same_v<Sum<Element<float>, int>, Arrayf32>);

#define STEEP_GIVES(expression, Result) static_assert(is_same_v<decltype(expression), Result>)
STEEP_GIVES(cond(Mask(), 1, 2), Arrayi32);
STEEP_GIVES(cond(Mask(), 1, 2.0F), Arrayf32);
STEEP_GIVES(cond(Mask(), 1, std::size_t{2}), Arrayu64);
STEEP_GIVES(cond(Arrayf64(), Arrayf32(), 2.0), Arrayf32);
STEEP_GIVES(cond(Mask(), Mask(), false), Mask);
STEEP_GIVES(sqrt(Arrayi32()), Arrayf64);
STEEP_GIVES(exp(Mask()), Arrayf64);
STEEP_GIVES(pow(Arrayf32(), 2), Arrayf32);
STEEP_GIVES(abs(Arrayi32()), Arrayi32);
STEEP_GIVES(ilogb(Arrayf64()), Arrayi32);
STEEP_GIVES(ldexp(Arrayf32(), Arrayi32()), Arrayf32);
STEEP_GIVES(Arrayf32() < 1, Mask);
STEEP_GIVES(!Arrayf32(), Mask);
STEEP_GIVES(~Mask(), Mask);
STEEP_GIVES(Mask() ^ Mask(), Mask);
STEEP_GIVES(-Mask(), Arrayi32);
STEEP_GIVES(sum(Mask()), Arrayi64);
STEEP_GIVES(sum(Arrayu32()), Arrayu32);
STEEP_GIVES(cumsum(Mask()), Arrayi64);
STEEP_GIVES(mean(Arrayi32()), Arrayf64);
STEEP_GIVES(variance(Arrayf32()), Arrayf32);
STEEP_GIVES(max(Mask()), Mask);
STEEP_GIVES(argmax(Arrayf32()), Arrayi64);
STEEP_GIVES(matmul(Arrayf32(), Arrayf64()), Arrayf64);

// Conversions are implicit, except to a Mask and from floating point to an integer.
static_assert(is_convertible_v<Arrayf64, Arrayf32> && is_convertible_v<Mask, Arrayf32>);
static_assert(is_convertible_v<Arrayi64, Arrayu32> && is_convertible_v<double, Arrayf32>);
static_assert(!is_convertible_v<Arrayf32, Arrayi32> && is_constructible_v<Arrayi32, Arrayf32>);
static_assert(!is_convertible_v<Arrayi32, Mask> && is_constructible_v<Mask, Arrayi32>);
static_assert(!is_convertible_v<Mask, bool>);  // tests/include/steep checks that `if (mask)` does not compile

static_assert(is_convertible_v<int, Shape> && !is_constructible_v<Shape, double>);
static_assert(!is_constructible_v<Shape, int, float>);
static_assert(std::is_assignable_v<Arrayf32&, Arrayf32> && !std::is_assignable_v<Arrayf32, Arrayf32>);

template <class A>
concept HasBits = requires(A a) {
  a & a;
  a << 1;
  popcount(a);
};
static_assert(HasBits<Arrayu64> && !HasBits<Arrayf32>);

class Types : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Types);

TEST_P(Types, OperandsConvertBeforeTheOperation) {
  const auto i = make({-1, 3});
  const auto f = make({0.1F, 16777216.0F});
  expect_all(is(i + make({0U, 1U}), {UINT32_MAX, 4}), is(i < Arrayu32(5), {false, true}),
             is(i * make<std::int64_t>({1L << 40}), {-(1L << 40), 3L << 40}), is(i / 2, {0, 1}),
             is(i / 2.0, {-0.5, 1.5}), is(f == 0.1, {true, false}), is(f + 1.0, {1.1F, 16777216}),
             is(f + Arrayf64(1), {1 + double{0.1F}, 16777217}), is(sqrt(i + 1), {0, 2}));
}

TEST_P(Types, MasksCountInArithmeticAndStayLogicalInBits) {
  const Mask a = make({false, false, true, true}), b = make({false, true, false, true});
  expect_all(is(a + b, {0, 1, 1, 2}), is(-a, {0, 0, -1, -1}), is(0.5 * a, {0, 0, 0.5, 0.5}),
             is(a & b, {false, false, false, true}), is(a | b, {false, true, true, true}),
             is(a ^ b, {false, true, true, false}), is(~a, {true, true, false, false}),
             is(!a, {true, true, false, false}), is(a < b, {false, true, false, false}),
             is(a && make({2.0, 0.0, 0.5, 0.0}), {false, false, true, false}), is(a << 3, {0, 0, 8, 8}),
             is(sum(a), {2}), is(cond(a, b, true), {true, true, false, true}));
}

TEST_P(Types, CompoundAssignmentKeepsTheTypeAndLeavesCopiesAlone) {
  Arrayi32 a = make({5, -5});
  const Arrayi32 before = a;
  a *= 1.5;
  a += before;
  a -= 1;
  a <<= 2;
  a |= 1;
  a %= 40;
  expect_all(is(a, {5, -11}), is(before, {5, -5}));
}

TEST(HostIntegers, MustFitAnIntegerArray) {
  expect_error<ArgumentError>([] { return ones_u32(2) + -1; }, "the number -1 does not fit u32");
  expect_error<ArgumentError>([] { return ones_i32(2) < (1L << 31); }, "the number 2147483648 does not fit i32");
  expect_error<ArgumentError>([] { return cond(ones_i32(2), ones_i64(2), UINT64_MAX); }, "does not fit i64");
  EXPECT_EQ((Arrayi32(0) + std::size_t{INT32_MAX}).read_scalar(), INT32_MAX);
}

TEST(StandardContainers, MoveAndCompareArraysAsPlainValues) {
  std::vector<Arrayf32> arrays(3, Arrayf32(1));
  arrays.insert(arrays.begin(), make({1.0F, 2.0F}));
  std::swap(arrays[0], arrays[3]);
  expect_all(is(std::accumulate(arrays.begin(), arrays.end(), Arrayf32(0)), {4, 5}), is(arrays[3], {1, 2}));
}

}  // namespace
}  // namespace steep::test

// Outside namespace steep, as a user's program is.
TEST(UsingNamespaceStd, PicksSteepsFunctionsForArraysAndLeavesNumbersAlone) {
  using namespace std;
  using namespace steep;
  using namespace steep::test;
  Arrayf64 a = make({1.0, 4.0}), b = make({2.0, 3.0});
  const Arrayi32 i = make({1, 0});
  expect_all(is(min(a, b), {1, 3}), is(max(a + 0, b), {2, 4}), is(clamp(a, b, b), {2, 3}), is(max(a, 2), {2, 4}),
             is(min(a[i], b[i]), {3, 1}), is(max(a[i], b), {4, 3}), is(clamp(a, 2, 3), {2, 3}), is(min(a), {1}),
             is(abs(-a), {1, 4}), is(sqrt(a), {1, 2}), is_near(pow(a, 2), {1, 16}, 16), is(fma(a, b, a), {3, 16}),
             is(norm(a - 1), {3}), is(sort(reverse(a)), {1, 4}), is(any_of(isnan(a)), {false}),
             is(rotate(i, 1), {2, 0}), is(popcount(i), {1, 0}), is(floor(a / 3), {0, 1}));
  EXPECT_EQ(min(2, 3) + max(1.0, sqrt(16.0)) + clamp(9, 0, 1), 7);
}
