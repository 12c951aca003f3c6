// Sorts and quantiles.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "core/ir/type.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Sorting : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Sorting);

TEST_P(Sorting, NanSortsLastAndZerosKeepTheirOrder) {
  const auto a = make({kNan, 0.0F, kInf, -0.0F, -kNan, -kInf, -1.0F, 0.0F});
  expect_all(is(sort(a), {-kInf, -1, 0, -0.0F, 0, kInf, kNan, kNan}), is(argsort(a), {5, 6, 1, 3, 7, 2, 0, 4}),
             is(sort(make({true, false, true})), {false, true, true}));
}

template <class T>
void expect_sorted_rows(const Array<T>& a) {
  SCOPED_TRACE(a.shape());
  const std::vector<T> elements = a.to_vector();
  const auto before = [](T x, T y) { return x < y || (!std::isnan(x) && std::isnan(y)); };
  std::vector<T> sorted;
  std::vector<std::int64_t> positions;
  for (const T* row = elements.data(); sorted.size() < elements.size(); row += a.shape().width) {
    std::vector<std::int64_t> order(a.shape().width);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto x, auto y) { return before(row[x], row[y]); });
    for (const std::int64_t x : order) sorted.push_back(row[x]);
    positions.insert(positions.end(), order.begin(), order.end());
  }
  expect_all(is(sort(a), a.shape(), sorted), is(argsort(a), a.shape(), positions));
}

TEST_P(Sorting, RowsOfAnyLengthSortStably) {
  for (const int width : {1, 2, 17, 64, 65, 256, 1025, 5000, 70'001}) {
    expect_sorted_rows(jumbled_array<float>({width, 1}));
    expect_sorted_rows(jumbled_array<float>({width, 3}));
  }
  expect_sorted_rows(jumbled_array<float>({7, 10'001}));
}

/// Small numbers, the type's limits and random bits, in turn.
template <class T>
void expect_all_bits_sorted() {
  using Limits = std::numeric_limits<T>;
  const std::array special{T{},
                           Limits::max(),
                           Limits::lowest(),
                           Limits::min(),
                           static_cast<T>(-0.0),
                           Limits::denorm_min(),
                           Limits::infinity(),
                           Limits::quiet_NaN(),
                           static_cast<T>(-Limits::infinity()),
                           static_cast<T>(-Limits::quiet_NaN())};
  std::mt19937_64 bits(1);
  const auto element = [&](int x, int y, int, int) {
    if (x % 3 == 0) return static_cast<T>(jumbled(x, y));
    return x % 3 == 1 ? special[bits() % special.size()] : detail::from_bits<T>(bits());
  };
  for (const Shape shape : {Shape(60, 2), Shape(3000, 2), Shape(40'000)})
    expect_sorted_rows(make(shape, tabulate(shape, element)));
}

TEST_P(Sorting, EachTypeSortsByItsOwnOrder) {
  expect_all_bits_sorted<std::int32_t>();
  expect_all_bits_sorted<std::uint32_t>();
  expect_all_bits_sorted<std::int64_t>();
  expect_all_bits_sorted<std::uint64_t>();
  expect_all_bits_sorted<float>();
  expect_all_bits_sorted<double>();
}

TEST_P(Sorting, WorksAlongEachAxis) {
  const Shape shape(2, 2, 2);
  const Arrayi32 a = make(shape, {8, 1, 3, 5, 2, 7, 6, 4});
  expect_all(is(sort(a, Axis::Y), shape, {3, 1, 8, 5, 2, 4, 6, 7}),
             is(sort(a, Axis::Z), shape, {2, 1, 3, 4, 8, 7, 6, 5}),
             is(argsort(a, Axis::Z), shape, {1, 0, 0, 1, 0, 1, 1, 0}),
             is(sort(reshape(a, {2, 1, 1, 4}), Axis::Batch), {2, 1, 1, 4}, {2, 1, 3, 4, 6, 5, 8, 7}));
}

TEST_P(Sorting, QuantilesInterpolateLinearly) {
  const auto a = make({40, 10, 30, 20, 80});
  expect_all(is(quantile(a, 0), {10}), is(quantile(a, 0.5), {30}), is(quantile(a, 1), {80}),
             is(quantile(a, 0.0625), {12.5}), is(quantile(a, 0.875), {60}), is(quantile(a, 0.9375), {70}),
             is(quantile(make({2, 2, 1, 2}, {4, 1, 3, 2, 0, 0, 8, 8}), 0.5), {1, 1, 1, 2}, {2.5, 4}));
}

TEST_P(Sorting, QuantilesKeepInfinitiesAndNan) {
  const auto a = make({1.0F, kInf, 2.0F});
  expect_all(is(quantile(a, 0.5), {2}), is(quantile(a, 0.6), {kInf}), is(quantile(a, 1), {kInf}),
             is(quantile(-a, 0.1), {-kInf}), is(quantile(make({1.0F, kNan, 2.0F}), 0), {kNan}),
             is(quantile(make({-0x1p127F, 0x1p127F}), 0.25), {-0x1p126F}));
}

}  // namespace
}  // namespace steep::test
