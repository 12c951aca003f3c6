// filter, nonzero and unique.
#include <steep/numeric.hpp>

#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

class Filters : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Filters);

template <class T>
void expect_filtered(const Shape& shape, int least) {
  const std::vector<int> numbers = tabulate(shape, [](auto... at) { return jumbled(at...); });
  std::vector<T> all, kept;
  std::vector<std::int64_t> positions;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    all.push_back(static_cast<T>(k % 127));
    if (numbers[k] < least) continue;
    kept.push_back(all.back());
    positions.push_back(static_cast<std::int64_t>(k));
  }
  const Mask keep = make(shape, numbers) >= least;
  expect_all(is(filter(make(shape, all), keep), kept), is(nonzero(keep), positions));
}

TEST_P(Filters, KeepElementsInFlatOrder) {
  for (const Shape shape : {Shape(1), Shape(37), Shape(2048), Shape(70, 35, 3, 2)}) {
    for (const int least : {-50, 0, 50, 51}) expect_filtered<float>(shape, least);
  }
  expect_filtered<std::int8_t>(4099, 0);
  expect_filtered<std::uint16_t>(4099, 0);
  expect_filtered<double>(4099, 0);
}

TEST(LongRows, AFilterTakesSeveralTilesInEachStretch) {
  const UseEngine engine(Engine::Jit);
  const Arrayi32 all = index_i32(0, 4'500'003), kept = filter(all, all % 3 == 1);
  ASSERT_EQ(kept.size(), 1'500'001U);
  EXPECT_TRUE(all_of(kept == 3 * index_i32(0, kept.size()) + 1).read_scalar());
}

TEST_P(Filters, TheMaskBroadcasts) {
  const Arrayi32 a = make({3, 2}, std::vector{1, 2, 3, 4, 5, 6});
  expect_all(is(filter(a, make({true, false, true})), {1, 3, 4, 6}), is(filter(a, Mask::full(1, false)), {}),
             is(filter(a, transpose(make({false, true}))), {4, 5, 6}),
             is(filter(Mask::full(3, true), make({true, false, true})), {true, true}));
  expect_error<ShapeError>([&] { return filter(a, make({true, false})); }, "filter: the mask has the shape");
}

TEST_P(Filters, NanIsNotZeroButMinusZeroIs) {
  expect_all(is(nonzero(make({0.0F, kNan, -0.0F, 0.25F})), {1, 3}), is(nonzero(zeros_f32(0)), {}));
}

TEST_P(Filters, UniqueSortsAndCountsNansAndZerosOnce) {
  expect_all(is(unique(make({kNan, 2.0F, -0.0F, kInf, kNan, 0.0F, 2.0F, -1.0F})), {-1, -0.0F, 2, kInf, kNan}),
             is(unique(make({2, 2}, std::vector<std::uint8_t>{200, 7, 200, 7})), {7, 200}),
             is(unique(make({true, true})), {true}), is(unique(make({3})), {3}), is(unique(zeros_f32(0)), {}));
}

TEST_P(Filters, ABadIndexInAnOperandIsReported) {
  const Arrayf32 a = make({1.0F, 2.0F}), bad = gather(a, make({0, 2}));
  EXPECT_THROW(filter(bad, a > 0).to_vector(), IndexError);
  EXPECT_THROW(filter(bad, a > 5).to_vector(), IndexError);
  EXPECT_THROW(filter(a, bad > 0).to_vector(), IndexError);
}

TEST(FiltersOverTheLimit, StillGiveTheirElements) {
  const MemoryLimit limit(1 << 20);
  expect_filtered<float>(700'001, 0);
}

TEST(FiltersInLoops, AreRefused) {
  Arrayf32 a = make({1.0F, 2.0F});
  const auto in_loop = [&](auto operation) { for_range(0, 2, [&](auto) { a += sum(Arrayf32(operation())); }, a); };
  expect_error<ArgumentError>([&] { in_loop([&] { return filter(a, a > 1); }); }, "filter: the length of its result");
  expect_error<ArgumentError>([&] { in_loop([&] { return nonzero(a); }); }, "nonzero: the length of its result");
  expect_error<ArgumentError>([&] { in_loop([&] { return unique(a); }); }, "in the body of for_range");
}

TEST(FilterDerivatives, MatchDifferencesToSecondOrder) {
  STEEP_DERIVATIVES(Shape(70, 3), filter(x * x, x > 0.6) * sum(unique(exp(x))) / 400);
}

TEST_P(Filters, TheFirstOfEqualElementsGivesUniqueItsDerivative) {
  const auto distinct = [](const A& a) { return unique(a); };
  const auto scaled_up = [](const A& by) { return filter(by * make({1.0, -2.0, 3.0}), by * make({1, -2, 3}) > 0); };
  expect_all(is(vjp(distinct, make({10.0, 20.0}), make({5.0, 3.0, 5.0})).by[0], {20, 10, 0}),
             is(derivatives(scaled_up, make({2.0})).by[0], {1, 3}));
}

TEST_F(OnJit, AFilterIsOneLaunchToCountAndOneToCompactWhateverItsLength) {
  const auto launches_for = [](const Shape& size, int least) {
    const Arrayf32 a = jumbled_array<float>(size);
    const Mask keep = a >= least;
    eval(keep);
    const std::uint64_t before = stats().launches;
    eval(filter(a, keep));
    return stats().launches - before;
  };
  EXPECT_EQ(launches_for(5000, 0), 2U);
  reset_stats();
  EXPECT_EQ(launches_for({701, 101}, 40), 2U);
  EXPECT_EQ(launches_for(300, -50), 2U);
  EXPECT_EQ(stats().kernels_built, 0U);
}

}  // namespace
}  // namespace steep::test
