// Reads and writes of boxes, against loops over host vectors.
#include <cstdint>
#include <steep/range.hpp>
#include <string>
#include <vector>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Ranges : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Ranges);

/// A range over 7 positions, and those that NumPy picks for it.
struct RangeCase {
  Range range;
  std::vector<int> positions;
};

std::vector<RangeCase> range_cases() {
  return {{Range{}, {0, 1, 2, 3, 4, 5, 6}},
          {Range{1, -1}, {1, 2, 3, 4, 5}},
          {Range{-2}, {5, 6}},
          {Range{0, -1, 2}, {0, 2, 4}},
          {Range{5, 1, -1}, {5, 4, 3, 2}},
          {Range{-1, -8, -1}, {6, 5, 4, 3, 2, 1, 0}},
          {Range{6, 0, -3}, {6, 3}},
          {Range{2, 7, INT64_MAX}, {2}},
          {Range{2, 0, INT64_MIN}, {2}},
          {Range{7}, {}},
          {Range{4, 2}, {}},
          {Range{2, 4, -1}, {}}};
}

void expect_box_like_a_host_loop(const RangeCase& across, const RangeCase& down) {
  const Shape whole{7, 7, 2}, box{across.positions.size(), down.positions.size(), 2};
  const auto flat = [&](int x, int y, int z) {
    const int at =
        across.positions[static_cast<std::size_t>(x)] + 7 * down.positions[static_cast<std::size_t>(y)] + 49 * z;
    return static_cast<std::size_t>(at);
  };
  const std::vector<int> before = tabulate(whole, [](auto... at) { return jumbled(at...); });
  std::vector<int> replaced = before, added = before;
  const std::vector<int> picked = tabulate(box, [&](int x, int y, int z, int) {
    replaced[flat(x, y, z)] = 100 + x + 10 * y;
    added[flat(x, y, z)] += x;
    return before[flat(x, y, z)];
  });

  const Arrayi32 a = make(whole, before);
  const Arrayi32 x = Arrayi32::index(Axis::X, box.width), y = Arrayi32::index(Axis::Y, {1, box.height});
  Arrayi32 b = a, c = a;
  b(across.range, down.range) = 100 + x + 10 * y;
  c(across.range, down.range) += x;
  expect_all(is(a(across.range, down.range), box, picked), is(b, whole, replaced), is(c, whole, added));
}

TEST_P(Ranges, BoxesAreReadAndWrittenAsInNumPy) {
  const std::vector<RangeCase> cases = range_cases();
  // Each pair costs the JIT a build.
  const std::size_t partners = GetParam() == Engine::Jit ? 1 : cases.size();
  for (std::size_t k = 0; k < cases.size(); ++k) {
    for (std::size_t other = 1; other <= partners; ++other) {
      SCOPED_TRACE(fmt::format("the cases {} and {}", k, (k + other) % cases.size()));
      expect_box_like_a_host_loop(cases[k], cases[(k + other) % cases.size()]);
    }
  }
}

TEST_P(Ranges, AnIntegerPicksOnePositionAndKeepsItsAxis) {
  const Arrayi32 a = make({3, 2}, {1, 2, 3, 4, 5, 6}), one = make({1});
  Arrayi32 row = a, column = a, strided = a, item = Arrayi32::full({1, 1, 1, 3}, 0);
  row(Range{}, one) = make({7, 8, 9});
  column(std::size_t{2}, Range{}) -= 10;
  strided(Range{0, a.shape().width, 2}, cast<std::uint64_t>(one)) = 0;
  item(0, 0, Range{}, one) = 5;
  expect_all(is(a(Range{1}, 1), {5, 6}), is(a(one, Range{}), {1, 2}, {2, 5}), is(row, {3, 2}, {1, 2, 3, 7, 8, 9}),
             is(column, {3, 2}, {1, 2, -7, 4, 5, -4}), is(strided, {3, 2}, {1, 2, 3, 0, 5, 0}),
             is(item, {1, 1, 1, 3}, {0, 5, 0}));
}

TEST_P(Ranges, EveryCompoundOperatorActsAsOnAWholeArray) {
  Arrayi32 a = Arrayi32::full(12, 13);
  const auto at = [](int k) { return Range{k, k + 1}; };
  a(at(0)) += 5;
  a(at(1)) -= 5;
  a(at(2)) *= 5;
  a(at(3)) /= 5;
  a(at(4)) %= 5;
  a(at(5)) &= 6;
  a(at(6)) |= 6;
  a(at(7)) ^= 6;
  a(at(8)) <<= 2;
  a(at(9)) >>= 2;
  a(at(10)) -= 0.5;
  Mask mask = make({1, 0, 0, 1}) != 0;
  mask(Range{0, 2}) += true;
  mask(Range{2}) ^= true;
  Arrayu32 natural = make({5U, 5U});
  natural(Range{1}) -= 2;
  expect_all(is(a, {18, 8, 65, 2, 3, 4, 15, 11, 52, 3, 12, 13}), is(mask, {true, true, true, false}),
             is(natural, {5, 3}));
}

TEST_P(Ranges, OverlappingBoxesReadTheOldValues) {
  Arrayf32 a = make({1.0F, 2.0F, 3.0F, 4.0F}), b = a;
  const Arrayf32 copy = a;
  a(Range{1}) = a(Range{0, -1});
  b(Range{-1, 0, -1}) += b(Range{0, 3});
  expect_all(is(a, {1, 1, 2, 3}), is(b, {1, 5, 5, 5}), is(copy, {1, 2, 3, 4}));
}

TEST_P(Ranges, ANamedViewIsAPlainValue) {
  Arrayi32 a = make({1, 2, 3});
  auto view = a(Range{1});
  view += 10;
  view *= 2;
  auto other = a(Range{0, 1});
  other = view;
  expect_all(is(a, {1, 2, 3}), is<int>(view, {24, 26}), is<int>(other, {24, 26}));
  EXPECT_EQ(fmt::format("{}", a(Range{1})), "[2, 3]");
}

TEST_P(Ranges, BadArgumentsThrowAtOnceAndChangeNothing) {
  Arrayi32 a = make({3, 2}, {1, 2, 3, 4, 5, 6}), empty;
  expect_error<ArgumentError>([&] { return a(Range{0, 2, 0}); }, "the step of Range{0, 2, 0} must not be 0");
  expect_error<IndexError>([&] { a(Range{0, 4}) = 0; }, "Range{0, 4} is outside a width of 3");
  expect_error<IndexError>([&] { return a(Range{}, Range{-3}); }, "Range{-3} is outside a height of 2");
  expect_error<IndexError>([&] { return a(Range{3, 0, -1}); }, "Range{3, 0, -1} is outside a width of 3");
  expect_error<IndexError>([&] { return a(Range{INT64_MIN, 0}); }, "outside a width of 3");
  expect_error<IndexError>([&] { a(Range{}, 2) = 0; }, "the index 2 is outside a height of 2");
  expect_error<IndexError>([&] { return a(-1, Range{}); }, "only a Range counts from the end");
  expect_error<IndexError>([&] { return empty(make({0}), Range{}); }, "outside a width of 0");
  expect_error<ShapeError>([&] { return a(Range{}, make({0, 1})); }, "must be one element, but is 2");
  expect_error<ShapeError>([&] { return a(Range{}, 0, 0, 0, 0); }, "5 indices");
  expect_error<ShapeError>([&] { a(Range{1}, 0) = make({1, 2, 3}); }, "shape 3 do not broadcast to a box of 2");
  expect_error<ShapeError>([&] { a(Range{0, 1}, 0) *= make({1, 2}); }, "do not broadcast");
  expect_error<IndexError>([&] { for_range(0, 3, [&](auto k) { a(Range{}, k) = 0; }, a); }, "outside a height of 2");
  const auto mixed_writes = [&](auto i) {
    a[i] = 0;
    a(Range{1}) = 1;
  };
  expect_error<ArgumentError>([&] { parallel_for(2, mixed_writes); }, "after writing to its elements");
  expect_all(is(a, {3, 2}, {1, 2, 3, 4, 5, 6}));
}

TEST_P(Ranges, ABadPositionInAnArrayThrowsAtTheRead) {
  const Arrayi32 a = make({3, 2}, {1, 2, 3, 4, 5, 6}), bad = make({2});
  for (const Range range : {Range{1}, Range{0, 3, 2}, Range{0, 0}}) {
    Arrayi32 written = a;
    written(range, bad) = 0;
    const Arrayi32 read = a(range, bad);
    expect_error<IndexError>([&] { return written.to_vector(); }, "the index 2 is outside a height of 2");
    expect_error<IndexError>([&] { return read.to_vector(); }, "the index 2 is outside a height of 2");
  }
  Arrayi32 whole = a;
  whole(Range{}, Range{}, bad) = 0;
  expect_error<IndexError>([&] { return whole.to_vector(); }, "outside a depth of 1");
  expect_error<IndexError>([&] { return a(Range{}, Range{}, bad).to_vector(); }, "outside a depth of 1");
}

TEST_P(Ranges, ALoopsCounterPicksTheRowsThatItReadsAndWrites) {
  const Shape shape{5, 6};
  const Arrayi32 terms = jumbled_array<int>(shape);
  Arrayi32 total = Arrayi32::full(5, 0), alone = total, sums = Arrayi32::full(shape, 0), odd = sums;
  const auto pass = [&](auto k) {
    total += terms(Range{}, k);
    sums(Range{}, k) = total;
    odd(Range{1, 5, 2}, 5 - k) += k;
  };
  for_range(0, 6, pass, total, sums, odd);
  for_range(0, 6, [&](auto k) { alone(Range{1}) += terms(Range{0, -1}, k); }, alone);
  const auto sum_to = [](int x, int last, int = 0, int = 0) {
    int sum = 0;
    for (int y = 0; y <= last; ++y) sum += jumbled(x, y);
    return sum;
  };
  expect_all(is(sums, shape, tabulate(shape, sum_to)),
             is(odd, shape, tabulate(shape, [](int x, int y, int, int) { return x % 2 * (5 - y); })),
             is(alone, {0, sum_to(0, 5), sum_to(1, 5), sum_to(2, 5), sum_to(3, 5)}));
}

TEST_P(Ranges, AWhileLoopWritesAtAPositionInItsState) {
  const auto powers_below = [](int limit) {
    Arrayi32 x = make({1, 3}), row = 0, rows = Arrayi32::full({2, 4}, 0);
    const auto pass = [&] {
      rows(Range{}, row) = x;
      x *= 2;
      row += 1;
    };
    while_loop([&] { return min(x) < limit; }, pass, x, row, rows);
    return rows;
  };
  expect_all(is(powers_below(16), {2, 4}, {1, 3, 2, 6, 4, 12, 8, 24}));
  expect_error<IndexError>([&] { return powers_below(17).to_vector(); }, "the index 4 is outside a height of 4");
}

TEST_P(Ranges, DerivativesFollowReadsAndWrites) {
  const auto f = [](const Arrayf64& p) {
    Arrayf64 a = p * make({1.0, 2.0, 3.0, 4.0});
    a(Range{0, 2}) = a(Range{-1, 1, -1}) * p;                                 // 4 p^2, 3 p^2, 3 p, 4 p
    a(Range{0, 4, 2}) += p;                                                   // 4 p^2 + p, 3 p^2, 4 p, 4 p
    for_range(0, 2, [&](auto k) { a(k + 2, Range{}) -= a(k, Range{}); }, a);  // ..., 3 p - 4 p^2, 4 p - 3 p^2
    a(Range{1, 2}) = 7;
    return a;
  };
  const auto result = derivatives(f, Arrayf64(2));
  expect_all(is(result.value, {18, 7, -10, -4}), is(result.by[0], {17, 0, -13, -8}));
}

TEST(RangeTraces, AWriteToABoxIsOneUpdate) {
  const UseEngine engine(Engine::Interpreter);
  Arrayf32 a = jumbled_array<float>({8, 8});
  a(Range{1, -1}, Range{2, 4}) += 1;
  const std::string trace = explain(a);
  EXPECT_THAT(trace, testing::HasSubstr("update"));
  EXPECT_EQ(trace.find("update"), trace.rfind("update")) << trace;
  EXPECT_THAT(trace, testing::Not(testing::ContainsRegex("slice|scatter")));
}

}  // namespace
}  // namespace steep::test
