// Reductions over a list of axes, quantiles along an axis, and histograms with their weights second.
#include <numeric>

#include "tests/lib/language/numeric/common.hpp"

namespace steep::test {
namespace {

class SeveralAxes : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(SeveralAxes);

using Group = std::vector<int>;

/// The elements of jumbled_array behind each result, in flat order.
struct Groups {
  Groups(const Shape& whole, std::initializer_list<Axis> axes) : shape(whole) {
    for (const Axis axis : axes) shape[axis] = 1;
    all.resize(shape.size());
    for (const auto& [x, y, z, item] : tabulate(whole, [](auto... at) { return std::array{at...}; })) {
      const auto along = [&](Axis axis, int at) { return static_cast<std::size_t>(at) % shape[axis]; };
      const std::size_t matrix = along(Z, z) + shape.depth * along(Axis::Batch, item);
      all[along(X, x) + shape.width * (along(Y, y) + shape.height * matrix)].push_back(jumbled(x, y, z, item));
    }
  }
  template <class T, class Reduce>
  Check<T> give(const Array<T>& found, Reduce reduce) const {
    Values<T> expected(all.size());
    std::ranges::transform(all, expected.begin(), [&](const Group& group) { return static_cast<T>(reduce(group)); });
    return is(found, shape, expected);
  }

  Shape shape;
  std::vector<Group> all;
};

int total_of(const Group& group) { return std::accumulate(group.begin(), group.end(), 0); }
std::ptrdiff_t first_greatest(const Group& group) { return std::ranges::max_element(group) - group.begin(); }

void expect_sums_and_positions(const Shape& shape, std::initializer_list<Axis> axes) {
  const Groups groups(shape, axes);
  const Arrayi32 a = jumbled_array<std::int32_t>(shape);
  expect_all(groups.give(sum(a, axes), total_of), groups.give(argmax(a, axes), first_greatest));
}

TEST(ListedAxes, MayBeAnySubsetInAnyOrder) {
  const UseEngine engine(Engine::Interpreter);
  constexpr Axis B = Axis::Batch;
  for (const Shape shape : {Shape(5, 3, 4, 2), {5, 1, 4, 2}, {1, 3, 1, 2}, {2, 3, 1, 4}, {1, 3, 1, 1}}) {
    const auto check = [&](auto... axes) { expect_sums_and_positions(shape, {axes...}); };
    check();
    for (const Axis axis : {X, Y, Z, B}) check(axis);
    for (const auto& [first, second] : {std::pair(X, Y), {Z, X}, {X, B}, {Y, Z}, {B, Y}, {Z, B}}) check(first, second);
    for (const auto& [a, b, c] : {std::array{X, Y, Z}, {B, X, Y}, {X, Z, B}, {Y, B, Z}}) check(a, b, c);
    check(B, Z, Y, X);
  }
}

TEST_P(SeveralAxes, NeedNotBeNeighbours) {
  expect_sums_and_positions({37, 3, 41, 2}, {X, Z});
  expect_sums_and_positions({19, 30, 2, 50}, {Y, Axis::Batch});
}

TEST(ListedAxes, ServeEveryReduction) {
  const UseEngine engine(Engine::Interpreter);
  // The first row has 1, 1, 1, 5, and the second 4, 4, 0, 2.
  const A a = make<double>({2, 2, 2}, {1, 1, 4, 4, 1, 5, 0, 2});
  const auto rows = [](const auto& found, auto... expected) { return is(found, {1, 2}, {expected...}); };
  expect_all(rows(product(a, {X, Z}), 5.0, 0.0), rows(mean(a, {X, Z}), 2.0, 2.5), rows(min(a, {X, Z}), 1.0, 0.0),
             rows(max(a, {X, Z}), 5.0, 4.0), rows(argmin(a, {X, Z}), 0, 2), rows(any_of(a > 4, {X, Z}), true, false),
             rows(all_of(a, {X, Z}), true, false), rows(norm(a, {X, Z}), std::sqrt(28.0), 6.0),
             is_near(variance(a, {X, Z}), {4, 11.0L / 3}, 4), is_near(stddev(a, {X, Z}), {2, std::sqrt(11.0L / 3)}, 4));
  expect_all(rows(sum(A::full({2, 2, 0}, 1), {X, Z}), 0.0, 0.0));
  expect_error<ShapeError>([] { return max(A::full({2, 2, 0}, 1), {X, Z}); }, "leaves nothing to choose from");
  expect_error<ArgumentError>([&] { return mean(a, {Z, X, Z}); }, "mean: the axes list the depth twice");
}

TEST(ListedAxes, LeaveEmptyBracesTheirMeaningOfX) {
  const Arrayi32 a = make({2, 2}, {1, 2, 3, 4});
  expect_all(is(sum(a, {}), {1, 2}, {3, 7}), is(max(a, {Y}), {3, 4}));
}

TEST(ListedAxes, HaveDerivatives) {
  const auto f = [](const A& a) {
    return variance(a, {X, Z}) * max(a, {Y, Axis::Batch}) + product(a, {Z, Axis::Batch}) * sum(a, {X, Axis::Batch}) / 9;
  };
  expect_first_order(f, scattered_numbers({3, 2, 2, 2}));
  expect_second_order(f, scattered_numbers({3, 2, 2, 2}));
}

TEST(ListedAxes, RunInTiles) {
  const Arrayf32 a = jumbled_array<float>({101, 7, 203});
  expect_tiles_agree([&] { return sum(a / 7, {X, Z}); });
}

/// Sixty-fourths, so that the interpolation between whole numbers is exact.
Check<float> has_quantiles(const Shape& shape, Axis axis, const std::vector<int>& sixty_fourths) {
  std::vector<double> levels(sixty_fourths.size());
  std::ranges::transform(sixty_fourths, levels.begin(), [](int level) { return level / 64.0; });
  Shape result = shape;
  result[axis] = levels.size();
  const auto expected = tabulate(result, [&](auto... position) {
    std::array at{position...};
    int& along = at[static_cast<std::size_t>(axis)];
    const double rank = levels[static_cast<std::size_t>(along)] * static_cast<double>(shape[axis] - 1);
    Group line;
    for (along = 0; std::cmp_less(along, shape[axis]); ++along) line.push_back(std::apply(jumbled, at));
    std::ranges::sort(line);
    const auto element = [&](double k) { return line[static_cast<std::size_t>(k)]; };
    return static_cast<float>(std::lerp(element(rank), element(std::ceil(rank)), rank - std::floor(rank)));
  });
  return is(quantile(jumbled_array<float>(shape), levels, axis), result, expected);
}

TEST_P(SeveralAxes, QuantilesLieAlongTheirAxis) {
  expect_all(has_quantiles({300, 3}, X, {64, 0, 7, 32}), has_quantiles({5, 12, 2}, Y, {21}));
}

TEST(Quantiles, TakeAnyNumberOfLevelsAlongAnyAxis) {
  const UseEngine engine(Engine::Interpreter);
  std::vector<int> all(65);
  std::iota(all.begin(), all.end(), 0);
  for (const Axis axis : {X, Y, Z, Axis::Batch}) {
    const Shape shape(6, 2, 1, 7);
    expect_all(has_quantiles(shape, axis, all), has_quantiles(shape, axis, {5, 60}), has_quantiles(shape, axis, {}));
  }
}

TEST(Quantiles, AreNanOnlyForLinesThatAreEmptyOrHoldOne) {
  const Arrayf32 a = make({2, 2}, {1.0F, kNan, 3.0F, 2.0F});
  expect_all(is(quantile(a, 0.25, Y), {1.5, kNan}), is(quantile(zeros_f32(2, 0), 0.5, Y), {kNan, kNan}),
             is(quantile(a, {0, 1}, X), {2, 2}, {kNan, kNan, 2, 3}));
  expect_error<ArgumentError>([&] { return quantile(a, {0.5, 1.5}, X); }, "quantile: q is 1.5");
  expect_fault(quantile(faulty(3), std::vector<double>(), X));
}

TEST(Quantiles, HaveDerivativesAndRunInTiles) {
  expect_first_order([](const A& a) { return quantile(a, {0.1, 0.55}, Y); }, scattered_numbers({3, 7}));
  expect_first_order([](const A& a) { return quantile(a, std::vector(40, 0.3), Y); }, scattered_numbers({3, 7}));
  const Arrayf32 a = jumbled_array<float>({9001, 11});
  expect_tiles_agree([&] { return quantile(a, {0.1, 0.55}, Y); });
}

TEST(Histogram, TakesItsWeightsSecond) {
  expect_all(is(histogram(make({0.5, 1.5, 1.0, 7.0}), make({1.0F, 2.0F, 4.0F, 8.0F}), 2, 0, 2), {1, 6}));
}

}  // namespace
}  // namespace steep::test
