// The rules of the reducers, and of what is composed of them, to second order.
#include <map>

#include "accuracy.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

void precise_product(mpfr_ptr y, std::span<const mpfr_srcptr> x) {
  mpfr_set_ui(y, 1, MPFR_RNDN);
  for (const mpfr_srcptr factor : x) mpfr_mul(y, y, factor, MPFR_RNDN);
}

void precise_norm(mpfr_ptr y, std::span<const mpfr_srcptr> x) {
  mpfr_set_ui(y, 0, MPFR_RNDN);
  for (const mpfr_srcptr leg : x) mpfr_hypot(y, y, leg, MPFR_RNDN);
}

/// From the squared differences of all pairs.
void precise_variance(mpfr_ptr y, std::span<const mpfr_srcptr> x) {
  mpfr_t gap;
  mpfr_init2(gap, mpfr_get_prec(y));
  mpfr_set_ui(y, 0, MPFR_RNDN);
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const mpfr_srcptr earlier : x.first(i)) {
      mpfr_sub(gap, x[i], earlier, MPFR_RNDN);
      mpfr_fma(y, gap, gap, y, MPFR_RNDN);
    }
  }
  mpfr_div_ui(y, y, x.size() * (x.size() - 1), MPFR_RNDN);
  mpfr_clear(gap);
}

void precise_stddev(mpfr_ptr y, std::span<const mpfr_srcptr> x) {
  precise_variance(y, x);
  mpfr_sqrt(y, y, MPFR_RNDN);
}

/// An error counts against the largest derivative of its order.
template <class T>
void expect_accurate(const std::string& name, const Problems<T>& f, const Precise& precise,
                     const std::vector<Point>& points) {
  Subject<T> subject{name, f, precise, points, points.at(0).size()};
  std::map<std::pair<Point, std::size_t>, long double> known;
  subject.terms = [&](const Point& x, const By& by) {
    const auto [entry, is_new] = known.try_emplace({x, by.size()}, 0);
    for (std::size_t k = 0; is_new && k < x.size() * (by.size() == 1 ? 1 : x.size()); ++k) {
      const By other = by.size() == 1 ? By{k} : By{k % x.size(), k / x.size()};
      entry->second = std::max(entry->second, std::fabs(difference(precise, x, other, -1100)));
    }
    return name == "product" && (by.size() == 1 || by[0] != by[1]) ? 0 : entry->second;
  };
  Accuracy<T>(subject).check();
}

template <class T>
void expect_accurate_reducers() {
  // The square of `huge` overflows, and that of `large` does not.
  const double huge = std::pow(std::numeric_limits<T>::max(), 0.6), large = std::pow(huge, 0.4);
  const double offset = 0.001 / std::numeric_limits<T>::epsilon();
  expect_accurate<T>("product", [](const Array<T>& x) { return product(x, Axis::X); }, precise_product,
                     {{1.3, -0.7, 2.9, 1.1},
                      {1.3, 0, 2.9, -7},
                      {0, 3, 0, -7},
                      {0, 0, 5, 0},
                      {0, 0, 0, 0},
                      {1.3, 1e-12, 2.9, -7},
                      {1e-9, 1e-12, 2.9, -7},
                      {1e-12, 0, 2.9, -7},
                      {large, 3, large, 1 / large}});
  const std::vector<Point> samples{{1.3, -0.7, 2.9}, {0, 0, 1}, {large, 3 * large, -large}, {1 / large, 3 / large, 0}};
  // A standard deviation would inherit the error that the offset causes in the variance itself.
  std::vector<Point> with_offset = samples;
  with_offset.push_back({offset + 0.3, offset + 1.1, offset - 0.6});
  expect_accurate<T>("variance", [](const Array<T>& x) { return variance(x, Axis::X); }, precise_variance, with_offset);
  expect_accurate<T>("stddev", [](const Array<T>& x) { return stddev(x, Axis::X); }, precise_stddev, samples);
  expect_accurate<T>("norm", [](const Array<T>& x) { return norm(x, Axis::X); }, precise_norm, samples);
}

TEST(ReducerRules, AreAccurateToSecondOrder) {
  expect_accurate_reducers<float>();
  expect_accurate_reducers<double>();
}

class Reducers : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Reducers);

/// All first derivatives of each row's result, in either mode.
void expect_slopes(const Problems<float>& f, const std::vector<Point>& points,
                   const std::vector<long double>& expected) {
  const Arrayf32 x = rows_of<float>(points);
  std::vector<Arrayf32> forward;
  for (std::size_t k = 0; k < x.shape().width; ++k) forward.push_back(partial(Way::Forward, f, k)(x));
  expect_all(is_near(concat(forward, Axis::X), expected, 4),
             is_near(vjp(f, ones_f32(1, points.size()), x).by[0], expected, 4));
}

TEST_P(Reducers, AProductHasItsSlopesWhereItLeavesTheRange) {
  constexpr long double kBig = 0x1p100L, kSmall = 0x1p-100L, kOver = std::numeric_limits<long double>::infinity();
  expect_slopes([](const Arrayf32& x) { return product(x, Axis::X); },
                {{0x1p100, 0x1p100, 3},
                 {0x1p-100, 0x1p-100, 3},
                 {0x1p100, 0, 0x1p100},
                 {kInfinity, 2, -3},
                 {0x1p-140, 0x1p100, 3}},
                {3 * kBig, 3 * kBig, kOver, 3 * kSmall, 3 * kSmall, 0, 0, kOver, 0, -6, -kOver, kOver, 3 * kBig,
                 0x3p-140L, 0x1p-40L});
}

TEST(ReducerRules, ANormHasItsSlopesAtEveryScale) {
  const UseEngine engine(Engine::Interpreter);
  expect_slopes([](const Arrayf32& x) { return norm(x, Axis::X); },
                {{0x3p125, -0x4p125}, {0x3p70, 0x4p70}, {0x3p-70, 0x4p-70}, {0x3p-149, 0x4p-149}, {0, 0}},
                {0.6L, -0.8L, 0.6L, 0.8L, 0.6L, 0.8L, 0.6L, 0.8L, 0, 0});
}

TEST(ReducerRules, TiesShareTheSlopeAndEqualElementsHaveNoSpread) {
  const UseEngine engine(Engine::Interpreter);
  const std::vector<Point> points{{2, 1, 2}, {kInfinity, -kInfinity, 0}};
  expect_slopes([](const Arrayf32& x) { return max(x, Axis::X); }, points, {0.5L, 0, 0.5L, 1, 0, 0});
  expect_slopes([](const Arrayf32& x) { return min(x, Axis::X); }, points, {0, 1, 0, 0, 1, 0});
  expect_slopes([](const Arrayf32& x) { return stddev(x, Axis::X); }, {Point(7, 0.1), Point(7, 0)},
                std::vector<long double>(14));
  const Problems<float> square = [](const Arrayf32& x) { return max(x * x, Axis::X); };
  for (const Way inner : kWays) {
    for (const Way outer : kWays)
      EXPECT_THAT(partial(outer, partial(inner, square, 0), 0)(rows_of<float>({{3, 1}, {1, 3}, {2, 2}})).to_vector(),
                  testing::ElementsAre(2, 0, 1));
  }
}

TEST(ReducerRules, AProductOverSeveralAxesFindsItsLeastFactor) {
  const UseEngine engine(Engine::Interpreter);
  // Their mantissas alone would overflow.
  std::vector<float> factors;
  for (int k = 0; k < 400; ++k) factors.insert(factors.end(), {1.25F, 1.25F, 0.64F});
  factors[704] = 1e-20F;
  long double others = 1, inverses = 0;
  for (const float factor : factors) {
    others *= factor < 0.5 ? 1 : factor;
    inverses += factor < 0.5 ? 0 : 1.0L / factor;
  }
  const Problems<float> f = [&](const Arrayf32& x) { return product(x + make({30, 8, 5}, factors)); };
  for (const Way inner : kWays) {
    for (const Way outer : kWays)
      expect_all(is_near(partial(outer, partial(inner, f, 0), 0)(0), {2 * others * inverses}, 1200));
  }
}

TEST(ReducerRules, AProductOfThreeZerosHasAThirdDerivative) {
  const UseEngine engine(Engine::Interpreter);
  for (const Way way : kWays) {
    Problems<double> f = [](const Arrayf64& x) {
      return product(x * make({2.0, 3.0, 1.0, 5.0}) + make({0.0, 0.0, 7.0, 0.0}));
    };
    for (const double expected : {0, 0, 6 * 210, 24 * 30}) {
      f = partial(way, f, 0);
      EXPECT_NEAR(f(0).read_scalar(), expected, 1e-12) << name_of(way);
    }
  }
}

TEST(ReducerRules, DoNoHarmOnTheSideThatIsNotChosen) {
  const UseEngine engine(Engine::Interpreter);
  const Arrayf32 x = rows_of<float>(
      {{std::nan(""), 1, 2}, {kInfinity, 0, 2}, {kInfinity, -kInfinity, 0}, {3e38, 3e38, 1e-44}, {0, 0, 0}});
  const Problems<float> f = [](const Arrayf32& at) {
    const Arrayf32 all = product(at, Axis::X) + stddev(at, Axis::X) + norm(at, Axis::X) + max(at, Axis::X);
    return cond(make({1.0F}) < 0, all, 0.0F);
  };
  const Problems<float> slope = partial(Way::Reverse, f, 1);
  EXPECT_THAT(slope(x).to_vector(), testing::Each(0));
  for (const Way way : kWays) EXPECT_THAT(partial(way, slope, 0)(x).to_vector(), testing::Each(0));
}

}  // namespace
}  // namespace steep::test
