// Histograms, above all of values that lie on the bins' edges.
#include <algorithm>
#include <cfloat>
#include <string>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Histograms : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Histograms);

using Counts = std::vector<std::int64_t>;

/// The numbers first / 100 and onwards, as a compiler reads them from their decimals.
template <class T>
Array<T> hundredths(int first, int count) {
  std::vector<T> values;
  for (int k = first; k < first + count; ++k) values.push_back(static_cast<T>(std::stod(fmt::format("{}e-2", k))));
  return make(values);
}

TEST_P(Histograms, IncludeBothEndsAndSkipTheRest) {
  const auto a = make({0.0F, 0.99F, 1.0F, 3.5F, 4.0F, 4.01F, -0.01F, kNan, kInf});
  Counts counts(101);
  for (int k = 0; k < 100'000; ++k) ++counts[static_cast<std::size_t>(jumbled(k)) + 50];
  expect_all(is(histogram(a, 4, 0, 4), {2, 1, 0, 2}), is(histogram(Arrayf32(), 2, 0, 1), {0, 0}),
             is(histogram(make({2, 1, 1, 2}, {0, 0, 1, 9}), 2, 0, 2), {2, 1, 1, 2}, {2, 0, 0, 1}),
             is(histogram(jumbled_array<int>(100'000), 101, -50, 51), counts));
}

TEST_P(Histograms, SumTheWeightsOfEachBin) {
  const auto a = make({0.5F, 1.5F, 0.25F, 7.0F, kNan});
  const auto items = make({2, 1, 1, 2}, {0, 0, 1, 0});
  expect_all(is(histogram(a, 2, 0, 2, make({0.5, 2.0, -4.0, 8.0, 16.0})), {-3.5, 2}),
             is(histogram(a, 2, 0, 2, make({1.0F, 2.0F, 4.0F, kNan, kInf})), {5, 2}),
             is(histogram(a, 2, 0, 2, Arrayi32(3)), {6, 3}), is(histogram(a, 2, 0, 2, a > 0.3F), {1, 1}),
             is(histogram(items, 2, 0, 2, make({1.0F, 2.0F})), {2, 1, 1, 2}, {3, 0, 2, 1}),
             is(histogram(Arrayf32(), 2, 0, 1, Arrayf32()), {0, 0}));
  expect_error<ShapeError>([&] { return histogram(a, 2, 0, 2, ones_f32(5, 2)); }, "weights of the shape 5 x 2");
}

TEST_P(Histograms, PutADecimalInTheBinThatItStarts) {
  expect_all(is(histogram(make({0.7F, 0.9F, 1.1F}), 2, 0.7, 1.1), {1, 2}),
             is(histogram(hundredths<float>(0, 100), 100, 0, 1), Counts(100, 1)),
             is(histogram(hundredths<double>(0, 100), 100, 0, 1), Counts(100, 1)),
             is(histogram(hundredths<float>(-300, 800), 800, -3, 5), Counts(800, 1)),
             is(histogram(hundredths<double>(-300, 800), 800, -3, 5), Counts(800, 1)),
             is(histogram(hundredths<float>(70, 40), 40, 0.7, 1.1), Counts(40, 1)));
}

template <class T>
void expect_one_on_each_edge(int first, int step, int bins) {
  const Array<T> all = hundredths<T>(first, step * bins + 1);
  const std::vector<double> bounds = hundredths<double>(first, step * bins + 1).to_vector();
  const auto count = static_cast<std::size_t>(bins);
  const Array<T> starts = all.slice(Axis::X, 0, all.size() - 1, static_cast<std::size_t>(step));
  EXPECT_EQ(histogram(starts, count, bounds.front(), bounds.back()).to_vector(), Counts(count, 1))
      << bins << " bins from " << bounds.front() << " to " << bounds.back();
}

TEST(HistogramEdges, AreTheDecimalsBetweenAnyDecimalBounds) {
  const UseEngine interpreter(Engine::Interpreter);
  for (const int first : {-110, -35, -10, -5, 0, 7, 30, 12'345}) {
    for (const int step : {1, 5, 7, 10}) {
      for (const int bins : {3, 4, 5, 10, 20, 49}) {
        expect_one_on_each_edge<float>(first, step, bins);
        expect_one_on_each_edge<double>(first, step, bins);
      }
    }
  }
}

TEST(HistogramEdges, IncludeZeroInTheMiddleOfASymmetricRange) {
  const UseEngine interpreter(Engine::Interpreter);
  for (const double bound : {0.05, 0.1, 0.7, 1.0 / 3, 3.141592653589793, 1e-30, 1e30}) {
    for (const std::size_t half : {1U, 3U, 5U, 10U, 35U}) {
      const Arrayf64 around = make({-bound / 1e6, 0.0, 0.0});
      Counts expected(2 * half);
      expected[half - 1] = 1;
      expected[half] = 2;
      EXPECT_EQ(histogram(around, 2 * half, -bound, bound).to_vector(), expected) << bound;
      EXPECT_EQ(histogram(cast<float>(around), 2 * half, -bound, bound).to_vector(), expected) << bound;
    }
  }
}

TEST_P(Histograms, PutTheNumberBeforeAnEdgeInTheBinBelow) {
  const Arrayf32 before = nextafter(hundredths<float>(1, 100), 0);
  expect_all(is(histogram(before, 100, 0, 1), Counts(100, 1)));
}

TEST_P(Histograms, TakeRangesThatAreTooWideOrTooFineForTheType) {
  const Arrayf32 extremes = make({-kInf, -FLT_MAX, -1.0F, 0.0F, FLT_MAX, kInf});
  // Floats of this size are two apart, so every other edge lies between two.
  const Arrayf32 coarse = make({0x1p24F, 0x1p24F + 2, 0x1p24F + 4, 0x1p24F + 6});
  expect_all(is(histogram(extremes, 4, -1e300, 1e300), {0, 2, 2, 0}),
             is(histogram(extremes, 2, -FLT_MAX, FLT_MAX), {2, 2}), is(histogram(extremes, 2, 1e100, 2e100), {0, 0}),
             is(histogram(coarse, 5, 0x1p24, 0x1p24 + 5), {1, 0, 1, 0, 1}),
             is(histogram(make({1.0F}), 3, 1, 1 + 1e-9), {1, 0, 0}),
             is(histogram(make({1e308, 1.6e308}), 2, 1e308, 1.7e308), {1, 1}));
}

TEST(HistogramKernels, OfFloatsNeedNoDoubles) {
  const UseEngine jit(Engine::Jit);
  EXPECT_THAT(explain(histogram(index_f32(0, 99), 7, 0.7, 1.1)), testing::Not(testing::HasSubstr("f64")));
}

}  // namespace
}  // namespace steep::test
