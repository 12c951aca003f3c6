// Reductions and scans, against plain loops and against their documented order.
#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Reductions : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Reductions);

using Line = std::vector<int>;

/// The elements of jumbled_array(shape) that each result is reduced from.
std::vector<Line> lines_of(const Shape& shape, std::optional<Axis> axis, const Shape& result) {
  return tabulate(result, [&](int x, int y, int z, int item) {
    if (!axis)
      return tabulate({shape.width, shape.height, shape.depth},
                      [&](int i, int j, int k, int) { return jumbled(i, j, k, item); });
    return tabulate(shape[*axis], [&](int i, int, int, int) {
      std::array at{x, y, z, item};
      at[static_cast<std::size_t>(*axis)] = i;
      return jumbled(at[0], at[1], at[2], at[3]);
    });
  });
}

int total(const Line& line) { return std::accumulate(line.begin(), line.end(), 0); }
long double average(const Line& line) { return total(line) / static_cast<long double>(line.size()); }
long double squares_about(const Line& line, long double centre) {
  long double squares = 0;
  for (const int x : line) squares += (x - centre) * (x - centre);
  return squares;
}
long double sample_variance(const Line& line) { return squares_about(line, average(line)) / (line.size() - 1); }

void expect_reductions(const Shape& shape, std::optional<Axis> axis) {
  SCOPED_TRACE(testing::Message() << shape << " along axis " << (axis ? static_cast<int>(*axis) : -1));
  Shape result = axis ? shape : Shape(1, 1, 1, shape.batch);
  if (axis) result[*axis] = 1;
  const std::vector<Line> lines = lines_of(shape, axis, result);
  const auto each = [&](auto reduce) {
    std::vector<decltype(reduce(lines[0]))> values(lines.size());
    std::transform(lines.begin(), lines.end(), values.begin(), reduce);
    return values;
  };
  const auto odd_product = [](const Line& line) {
    return std::accumulate(line.begin(), line.end(), 1U,
                           [](unsigned p, int x) { return p * static_cast<unsigned>(x | 1); });
  };
  const Arrayi32 a = jumbled_array<int>(shape);
  const Arrayf32 real = a;
#define STEEP_ALONG(name, input) (axis ? name(input, *axis) : name(input))
  expect_all(
      is(STEEP_ALONG(sum, a), result, each(total)),
      is(STEEP_ALONG(product, Arrayu32(a | 1)), result, each(odd_product)),
      is(STEEP_ALONG(min, a), result, each([](const Line& v) { return std::ranges::min(v); })),
      is(STEEP_ALONG(max, a), result, each([](const Line& v) { return std::ranges::max(v); })),
      is(STEEP_ALONG(argmin, real), result,
         each([](const Line& v) { return std::ranges::min_element(v) - v.begin(); })),
      is(STEEP_ALONG(argmax, a), result, each([](const Line& v) { return std::ranges::max_element(v) - v.begin(); })),
      is(STEEP_ALONG(any_of, a == 7), result, each([](const Line& v) { return std::ranges::count(v, 7) > 0; })),
      is(STEEP_ALONG(all_of, a), result, each([](const Line& v) { return std::ranges::count(v, 0) == 0; })),
      is_near(STEEP_ALONG(mean, a), each(average), 0.501), is_near(STEEP_ALONG(variance, a), each(sample_variance), 32),
      is_near(STEEP_ALONG(stddev, real), each([](const Line& v) { return std::sqrt(sample_variance(v)); }), 32),
      is_near(STEEP_ALONG(norm, a), each([](const Line& v) { return std::sqrt(squares_about(v, 0)); }), 0.501));
#undef STEEP_ALONG
}

TEST_P(Reductions, LeaveOneNumberForEachBatchItem) {
  for (const Shape& shape : {Shape(2, 2, 2, 2), Shape(67, 5, 3, 4), Shape(129, 33, 9, 3)}) expect_reductions(shape, {});
}

TEST_P(Reductions, WorkAlongEachAxisAtAnyLength) {
  for (const Axis axis : {Axis::X, Axis::Y, Axis::Z, Axis::Batch}) {
    for (const std::size_t length : {2U, 63U, 65U, 1025U, 17000U}) {
      Shape shape(length > 2000 ? 3 : 19, 3, 2, 2);
      shape[axis] = length;
      expect_reductions(shape, axis);
    }
  }
}

TEST_P(Reductions, OfOneElementGiveThatElement) {
  const auto a = make({-3.0F, 4.0F});
  expect_all(is(sum(a, Axis::Y), {-3, 4}), is(mean(a, Axis::Z), {-3, 4}), is(norm(a, Axis::Y), {3, 4}),
             is(argmax(a, Axis::Y), {0, 0}), is(variance(a, Axis::Y), {kNan, kNan}), is(dot_product(a, a + 1), {26}));
}

TEST_P(Reductions, VarianceIsStableFarFromZero) {
  RNGf32 rng(1);
  const Arrayf32 x = rng_normal_make(rng, 1'000'000) + 1e4;
  EXPECT_NEAR(variance(x).read_scalar(), 1, 0.01);
}

TEST_P(Reductions, LongSumsNeitherStallNorDrift) {
  const std::size_t count = 1 << 25;
  expect_all(is(sum(ones_f32(count)), {0x1p25F}), is_near(sum(Arrayf32::full(count, 0.1F)), {0.1F * 0x1p25L}, 8));
}

/// Values whose sums round differently in any other order.
std::vector<float> rough(int size) {
  return tabulate(size, [](int x, int, int, int) { return static_cast<float>(jumbled(x)) / 7; });
}

/// The order that docs/numerics.md gives.
float ordered_sum(const std::vector<float>& values) {
  std::vector<float> level((values.size() + 1023) / 1024 * 64);
  for (std::size_t k = 0; k < values.size(); ++k) level[k / 1024 * 64 + k % 64] += values[k];
  while (level.size() > 1) {
    std::vector<float> next((level.size() + 1) / 2);
    for (std::size_t k = 0; k < level.size(); ++k) next[k / 2] += level[k];
    level = next;
  }
  return level[0];
}

std::vector<float> ordered_scan(std::vector<float> values) {
  std::vector<float> totals;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (k % 32 != 0) values[k] += values[k - 1];
    if (k % 32 == 31) totals.push_back(values[k]);
  }
  if (values.size() > 32) totals = ordered_scan(totals);
  for (std::size_t k = 32; k < values.size(); ++k) values[k] += totals[k / 32 - 1];
  return values;
}

TEST_P(Reductions, SumsAndScansFollowTheDocumentedOrder) {
  for (const int size : {2, 31, 33, 64, 65, 1023, 1025, 3 * 1024, 7 * 1024 + 1, 16385, 300'001}) {
    const std::vector<float> values = rough(size);
    const float expected = ordered_sum(values);
    const Arrayf32 a = make(values);
    expect_all(is(sum(a), {expected}), is(sum(spread(a, {size, 2}), Axis::X), {1, 2}, {expected, expected}),
               is(sum(spread(transpose(a), {2, size}), Axis::Y), {expected, expected}),
               is(cumsum(a), ordered_scan(values)));
  }
}

TEST_P(Reductions, CumsumRunsAlongEachAxis) {
  const Shape shape(70, 35, 3, 2);
  const Arrayi32 a = jumbled_array<int>(shape);
  const auto along = [&](Axis axis) {
    return is(cumsum(a, axis), shape, tabulate(shape, [&](auto... position) {
                std::array at{position...};
                int running = 0;
                for (int& i = at[static_cast<std::size_t>(axis)]; i >= 0; --i)
                  running += jumbled(at[0], at[1], at[2], at[3]);
                return running;
              }));
  };
  expect_all(along(Axis::X), along(Axis::Y), along(Axis::Z), along(Axis::Batch),
             is(cumsum(make({true, false, true})), {1, 1, 2}));
}

TEST_P(Reductions, ASumOfAFewElementsPairsNeighboursToo) {
  // In series, the rows would give 1 and 0.
  const Arrayf32 a = make({4, 2}, {1e8F, 1.0F, -1e8F, 1.0F, 1.0F, 1.0F, 1e8F, -1e8F});
  expect_all(is(transpose(sum(a, Axis::X)), {0.0F, 2.0F}), is(sum(transpose(a), Axis::Y), {0.0F, 2.0F}),
             is(transpose(sum(a.slice(Axis::X, 1, 4), Axis::X)), {1 - 1e8F + 1, 0.0F}));
}

}  // namespace
}  // namespace steep::test
