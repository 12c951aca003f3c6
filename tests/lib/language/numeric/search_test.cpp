// searchsorted and interp.
#include "tests/lib/language/numeric/common.hpp"

namespace steep::test {
namespace {

class Search : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Search);

TEST_P(Search, FindsTheFirstPositionThatIsNotBelowWithNanLast) {
  const Arrayf32 sorted = make({-kInf, -0.0F, 0.0F, 1.0F, 1.0F, 3.0F, kInf, kNan, kNan});
  expect_all(is(searchsorted(sorted, make({-kInf, -1.0F, 0.0F, 1.0F, 2.0F, kInf, kNan})), {0, 1, 1, 3, 5, 6, 7}),
             is(searchsorted(make({3, 2}, {1, 2, 3, 2, 4, 6}), make({0, 2, 3, 7})), {4, 2}, {0, 1, 2, 3, 0, 0, 1, 3}));
}

TEST(Searchsorted, AgreesWithLowerBoundForEveryLength) {
  const UseEngine engine(Engine::Interpreter);
  const Shape shape(52, 2);
  const std::vector<int> values = tabulate(shape, [](int x, int y, int, int) { return 2 * x + y - 52; });
  for (std::size_t length = 0; length < 70; ++length) {
    std::vector<int> sorted = tabulate(length, jumbled);
    std::ranges::sort(sorted);
    std::vector<std::int64_t> expected(values.size());
    std::ranges::transform(values, expected.begin(),
                           [&](int v) { return std::ranges::lower_bound(sorted, v) - sorted.begin(); });
    expect_all(is(searchsorted(make(sorted), make(shape, values)), shape, expected));
  }
}

TEST(Searchsorted, ComparesInTheTypeOfArithmetic) {
  const Arrayu8 sorted = make<std::uint8_t>({1, 2, 255});
  expect_all(is(searchsorted(sorted, 300), {3}), is(searchsorted(sorted, 1.5), {1}), is(searchsorted(sorted, -1), {0}));
  expect_error<ShapeError>([] { return searchsorted(ones_f32(2, 3), ones_f32(5, 2)); }, "searchsorted: the shapes");
}

class SearchCounts : public OnJit {};

TEST_F(SearchCounts, AnInterpolationIsOneKernelForAnyLength) {
  const auto halves_found_among = [](std::size_t points) {
    const Arrayf32 xs = make(tabulate(points, [](int x, int, int, int) { return static_cast<float>(x); }));
    return interp(make({0.5F, 1.5F}), xs, make((2 * xs).to_vector()));
  };
  const Arrayf32 first = halves_found_among(5), second = halves_found_among(70'001);
  expect_all(is(first, {1, 3}));
  reset_stats();
  expect_all(is(second, {1, 3}));
  EXPECT_EQ(stats().kernels_built + stats().kernels_loaded, 0U);
  EXPECT_EQ(stats().launches, 1U);
}

// These are NumPy's results.
TEST_P(Search, InterpolatesBetweenPointsAndHoldsTheEnds) {
  const Arrayf32 x = make({-kInf, 0.0F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 9.0F, kInf, kNan});
  const auto through = [&](Values<float> xs, Values<float> ys) { return interp(x, make(xs), make(ys)); };
  expect_all(is(through({1, 2, 4}, {3, 2, 6}), {3, 3, 3, 2.5, 2, 4, 6, 6, 6, kNan}));
  expect_all(is(through({1, 2, 2, 4}, {1, 2, 10, 20}), {1, 1, 1, 1.5, 10, 15, 20, 20, 20, kNan}));
  expect_all(is(through({1, 1, 4, 4}, {7, 1, 4, 8}), {7, 7, 1, 1.5, 2, 3, 8, 8, 8, kNan}));
  expect_all(is(through({1, 2, 4}, {1, kInf, 5}), {1, 1, 1, kInf, kInf, kInf, 5, 5, 5, kNan}));
  expect_all(is(through({1, 2, 4}, {kInf, kInf, kNan}), {kInf, kInf, kInf, kInf, kInf, kNan, kNan, kNan, kNan, kNan}));
}

TEST(Interp, BroadcastsRowsAndTakesOnePoint) {
  const UseEngine engine(Engine::Interpreter);
  const Arrayi32 rows = make({2, 2}, {0, 4, 0, 8});
  expect_all(is(interp(make({1, 2}), make({0, 4}), rows), {2, 2}, {1, 2, 2, 4}),
             is(interp(2, rows, make({0, 4})), {1, 2}, {2, 1}), is(interp(make({0, 9}), make({1}), make({5})), {5, 5}));
  EXPECT_EQ(interp(Arrayf64(), rows, rows).shape(), Shape(0, 2));
  expect_error<ShapeError>([] { return interp(1, ones_f32(3), ones_f32(2)); }, "xs has a width of 3 and ys of 2");
  expect_error<ShapeError>([] { return interp(1, Arrayf32(), Arrayf32()); }, "interp: xs has a width of 0");
  expect_fault(interp(faulty(2), ones_f32(1), ones_f32(1)));
  expect_fault(searchsorted(Arrayf32(), faulty(2)));
  expect_fault(searchsorted(faulty(2), 1));
}

TEST_P(Search, AnInterpolationHasTheGradientOfItsSegment) {
  // The segments of no length at the ends have no slope, and must not spoil the others'.
  const auto f = [](const A& x, const A& xs, const A& ys) { return sum(interp(x, xs, ys)); };
  const auto found = gradient(f, make({0.0, 1.0, 2.5, 9.0}), make({1.0, 1.0, 3.0, 3.0}), make({5.0, 2.0, 6.0, 1.0}));
  expect_all(is(found.by[0] + 0, {0, 2, 2, 0}), is(found.by[1] + 0, {0, -2.5, -1.5, 0}),
             is(found.by[2] + 0, {1, 1.25, 0.75, 1}));
}

TEST(Interp, HasDerivativesByEachOperand) {
  const auto f = [](const A& a) { return interp(2 * a - 0.5, sort(a.slice(X, 0, 6)), sin(3 * a.slice(X, 3, 9))); };
  expect_first_order(f, scattered_numbers({9, 2}));
  expect_second_order(f, scattered_numbers({9, 2}));
}

TEST_P(Search, RunsInALoopOfTheUsers) {
  const Arrayf32 xs = make({0.0F, 8.0F, 16.0F}), ys = make({0.0F, 4.0F, 12.0F});
  Arrayf32 counted = make({16.0F, 4.0F}), tested = counted;
  for_range(0, 3, [&](auto) { counted = interp(counted, xs, ys); }, counted);
  while_loop([&] { return tested > 2; }, [&] { tested = interp(tested, xs, ys); }, tested);
  expect_all(is(counted, {4, 0.5}), is(tested, {2, 2}));
}

TEST(Interp, RunsInTiles) {
  const Arrayf32 x = jumbled_array<float>({301, 403}), xs = make({-40.0F, -3.0F, 7.0F, 33.0F});
  expect_tiles_agree([&] { return interp(x, xs, xs * xs); });
}

}  // namespace
}  // namespace steep::test
