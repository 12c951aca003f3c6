// Slices, shifts, transposes and joins, against hand-worked values and index formulas.
#include <algorithm>
#include <array>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Views : public OnEachEngine {
 protected:
  const Arrayi32 row = make({1, 2, 3, 4, 5});
  const Arrayi32 grid = make({3, 2}, {1, 2, 3, 4, 5, 6});
};
STEEP_ON_BOTH_ENGINES(Views);

TEST_P(Views, SlicesTakeEveryStepBelowTheEnd) {
  expect_all(is(row.slice(Axis::X, 1, 4), {2, 3, 4}), is(row.slice(Axis::X, 0, 5, 2), {1, 3, 5}),
             is(row.slice(Axis::X, 1, 5, 3), {2, 5}), is(row.slice(Axis::X, 2, 5, PTRDIFF_MAX), {3}),
             is(row.slice(Axis::X, 5, 5), {}), is(grid.slice(Axis::Y, 1, 2), {4, 5, 6}),
             is(grid.slice(Axis::X, 2, 3), {1, 2}, {3, 6}));
}

TEST_P(Views, ShiftsMoveElementsUpAndFillTheEdge) {
  expect_all(is(shift(row, Axis::X, 2), {4, 5, 1, 2, 3}), is(shift(row, Axis::X, -11), {2, 3, 4, 5, 1}),
             is(shift(row, Axis::X, 2, Edge::Clamp), {1, 1, 1, 2, 3}),
             is(shift(row, Axis::X, -2, Edge::Zero), {3, 4, 5, 0, 0}),
             is(shift(row, Axis::X, PTRDIFF_MIN, Edge::Clamp), {5, 5, 5, 5, 5}),
             is(shift(row, Axis::X, PTRDIFF_MAX, Edge::Zero), {0, 0, 0, 0, 0}),
             is(shift(row, Axis::Y, 1, Edge::Zero), {0, 0, 0, 0, 0}),
             is(shift(grid, Axis::Y, 1, Edge::Zero), {3, 2}, {0, 0, 0, 1, 2, 3}),
             is(shift(row * kInf, Axis::X, 4, Edge::Zero), {0, 0, 0, 0, kInf}));
}

TEST_P(Views, TransposeReshapeSpreadAndReverseKeepTheElements) {
  expect_all(is(transpose(grid), {2, 3}, {1, 4, 2, 5, 3, 6}), is(transpose(row), {1, 5}, {1, 2, 3, 4, 5}),
             is(reshape(grid, {2, 3}), {2, 3}, {1, 2, 3, 4, 5, 6}), is(reshape(transpose(grid), 6), {1, 4, 2, 5, 3, 6}),
             is(spread(make({1, 2}), {2, 2}), {2, 2}, {1, 2, 1, 2}), is(reverse(grid), {3, 2}, {3, 2, 1, 6, 5, 4}),
             is(reverse(grid, Axis::Y), {3, 2}, {4, 5, 6, 1, 2, 3}));
}

TEST_P(Views, ConcatAndWithSliceJoinAndBroadcast) {
  expect_all(is(concat({row, Arrayi32(), Arrayi32(9), row * 2}, Axis::X), {1, 2, 3, 4, 5, 9, 2, 4, 6, 8, 10}),
             is(concat({grid, Arrayi32(0)}, Axis::X), {4, 2}, {1, 2, 3, 0, 4, 5, 6, 0}),
             is(concat({make({7, 8, 9}), grid}, Axis::Y), {3, 3}, {7, 8, 9, 1, 2, 3, 4, 5, 6}),
             is(concat({make({1, 2}), make({3, 4})}, Axis::Batch), {2, 1, 1, 2}, {1, 2, 3, 4}),
             is(with_slice(row, Axis::X, 3, make({8, 9})), {1, 2, 3, 8, 9}),
             is(with_slice(grid, Axis::X, 1, 0), {3, 2}, {1, 0, 3, 4, 0, 6}), is(row, {1, 2, 3, 4, 5}));
}

TEST_P(Views, ConcatTakesHundredsOfParts) {
  std::vector<Arrayi32> parts;
  std::vector<int> expected;
  for (int k = 0; k < 150; ++k) {
    parts.push_back(make({k, -k}));
    expected.insert(expected.end(), {k, -k});
  }
  expect_all(is(concat(parts, Axis::X), expected));
}

TEST_P(Views, EachWorksAlongEachAxis) {
  const Shape shape(21, 5, 4, 3);
  const Arrayi32 a = jumbled_array<int>(shape);
  for (const Axis axis : {Axis::X, Axis::Y, Axis::Z, Axis::Batch}) {
    const int n = static_cast<int>(shape[axis]);
    // The elements at `from(i)` along the axis, or 0 where that is outside.
    const auto reads = [&](const Arrayi32& view, int count, auto from, Place place = detail::Site()) {
      Shape result = shape;
      result[axis] = static_cast<std::size_t>(count);
      const auto element = [&](auto... position) {
        std::array at{position...};
        int& i = at[static_cast<std::size_t>(axis)];
        i = from(i);
        return i < 0 || i >= n ? 0 : jumbled(at[0], at[1], at[2], at[3]);
      };
      return is(view, result, tabulate(result, element), place);
    };
    expect_all(reads(reverse(a, axis), n, [&](int i) { return n - 1 - i; }),
               reads(shift(a, axis, 2), n, [&](int i) { return (i + n - 2) % n; }),
               reads(shift(a, axis, -1, Edge::Clamp), n, [&](int i) { return std::min(i + 1, n - 1); }),
               reads(shift(a, axis, 1, Edge::Zero), n, [](int i) { return i - 1; }),
               reads(a.slice(axis, 1, shape[axis], 2), n / 2, [](int i) { return 1 + 2 * i; }),
               reads(concat({a, reverse(a, axis)}, axis), 2 * n, [&](int i) { return i < n ? i : 2 * n - 1 - i; }));
  }
}

TEST_P(Views, ComposeWithEachOtherAndWithArithmetic) {
  const Arrayi32 a = jumbled_array<int>({40, 33, 2});
  const Arrayi32 view = shift(transpose(reverse(a * 2).slice(Axis::Y, 3, 33, 3)) + index_i32(0, 10), Axis::Y, 1);
  const Shape shape(10, 40, 2);
  expect_all(is(view, shape, tabulate(shape, [](int x, int y, int z, int) {
                  return 2 * jumbled(39 - (y + 39) % 40, 3 + 3 * x, z) + x;
                })));
}

TEST_P(Views, AnArrayCanBeAssignedAViewOfItself) {
  Arrayi32 a = jumbled_array<int>(5000) + 0;
  for (int pass = 0; pass < 3; ++pass) {
    eval(a);
    a = reverse(a);
  }
  expect_all(is(a, tabulate(5000, [](int x, int, int, int) { return jumbled(4999 - x); })));
}

}  // namespace
}  // namespace steep::test
