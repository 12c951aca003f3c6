// parallel_for: what its reads see, where its writes land, and what it costs.
#include <random>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class ParallelFor : public OnEachEngine {
 protected:
  Arrayi32 a = make({1, 2, 3, 4, 5}), grid = make({3, 2}, {1, 2, 3, 4, 5, 6});
};
STEEP_ON_BOTH_ENGINES(ParallelFor);

TEST_P(ParallelFor, ReadsSeeTheOldValuesAndTheIterationsOwnWrites) {
  const Arrayi32 copy = a;
  Arrayi32 left = Arrayi32::zeros(5), own = left, named = left;
  parallel_for(5, [&](auto i) {
    a[i] = 10 * a[i];
    a[i] += 1;
    left[i] = a[max(i - 1, 0)];
    own[i] = a[i];
    auto v = a[i];
    v += 1;
    named[i] = v;
  });
  expect_all(is(a, {11, 21, 31, 41, 51}), is(left, {11, 1, 2, 3, 4}), is(own, {11, 21, 31, 41, 51}),
             is(named, {12, 22, 32, 42, 52}), is(copy, {1, 2, 3, 4, 5}));
}

TEST_P(ParallelFor, WritesBoxesStridesAndTransposes) {
  Arrayi32 inner = Arrayi32::zeros(4, 3), turned = Arrayi32::zeros(2, 3), flat = Arrayi32::zeros(13),
           cube = Arrayi32::full({2, 2, 2}, 0);
  Mask odd = Mask::zeros(12);
  parallel_for({3, 2}, [&](auto x, auto y) {
    inner(x + 1, y + 1) = grid(x, y);
    turned(y, 2 - x) = grid(x, y);
    flat[2 * (3 * y + x) + 1] += grid[3 * y + x];
    odd[6 * y + 2 * x] = grid(x, y) % 2 == 1;
  });
  parallel_for({2, 2, 2}, [&](auto x, auto y, auto z) { cube(z, x, y) = x + 10 * y + 100 * z; });
  expect_all(is(inner, {4, 3}, {0, 0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6}), is(turned, {2, 3}, {3, 6, 2, 5, 1, 4}),
             is(flat, {0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0}), is(cube, {2, 2, 2}, {0, 100, 1, 101, 10, 110, 11, 111}),
             is(cast<int>(odd), {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}));
}

TEST_P(ParallelFor, WritesThatMeetEndAsInASerialLoop) {
  Arrayi32 last = Arrayi32::zeros(2), overlapping = Arrayi32::zeros(6), counts = last, both = overlapping;
  parallel_for(5, [&](auto i) {
    last[i % 2] = a[i];
    overlapping[i] = 1;
    overlapping[i + 1] = 2;
    counts[a[i] % 2] += a[i];
    both[i] += 1;
    both[i + 1] += 10;
  });
  expect_all(is(last, {5, 4}), is(overlapping, {1, 1, 1, 1, 1, 2}), is(counts, {6, 9}),
             is(both, {1, 11, 11, 11, 11, 10}));
}

// Reads come from one array and writes go to another, so a plain loop on the host gives the right answer.
TEST_P(ParallelFor, RandomAffineAccessesMatchAHostLoop) {
  std::mt19937 dice(5);
  const auto roll = [&](int low, int high) {
    return low + static_cast<int>(dice() % static_cast<unsigned>(high - low + 1));
  };
  for (int round = 0; round < (GetParam() == Engine::Jit ? 6 : 3000); ++round) {
    const int width = roll(1, 6), height = roll(1, 5), size = 24 * roll(5, 6);
    struct Access {
      int base, along_x, along_y;
    };
    const auto access = [&] {
      const int along_x = roll(-1, 1) * (roll(0, 1) == 0 ? 1 : roll(1, 8)), along_y = roll(-1, 1) * roll(1, 8);
      return Access{roll(0, 40) - std::min(0, along_x * (width - 1)) - std::min(0, along_y * (height - 1)), along_x,
                    along_y};
    };
    const std::array accesses{access(), access(), access()};
    const bool adds = roll(0, 1) == 0, twice = roll(0, 1) == 0;
    const auto body = [&](const auto& in, auto& out, const auto& x, const auto& y, auto to_index) {
      const auto at = [&](std::size_t k) {
        return to_index(accesses[k].base + accesses[k].along_x * x + accesses[k].along_y * y);
      };
      for (std::size_t k = 1; k <= (twice ? 2 : 1); ++k) {
        const auto value = in[at(0)] + static_cast<int>(k);
        adds ? void(out[at(k)] += value) : void(out[at(k)] = value);
      }
    };
    const std::vector<int> source = tabulate(size, jumbled);
    std::vector<int> expected = source;
    for (int k = 0; k < width * height; ++k)
      body(source, expected, k % width, k / width, [](int n) { return Extent(n).value; });
    const Arrayi32 in = make(source);
    Arrayi32 out = in;
    parallel_for({width, height}, [&](auto x, auto y) { body(in, out, x, y, [](auto n) { return n; }); });
    ASSERT_EQ(out.to_vector(), expected) << "in round " << round;
  }
}

TEST_P(ParallelFor, AProvableOverrunThrowsAtItsLineAndChangesNothing) {
  Arrayi32 other = a;
  const auto overrun = [&](auto i) {
    other[i] = 0;
    a[i] = a[i + 1];
  };
  expect_error<IndexError>([&] { parallel_for(5, overrun); }, "the index 5 is outside an array of 5");
  expect_error<IndexError>([&] { parallel_for({3, 2}, [&](auto x, auto y) { grid(x - 1, y) = 0; }); },
                           "the index -1 is outside a width of 3");
  expect_all(is(other, {1, 2, 3, 4, 5}), is(a, {1, 2, 3, 4, 5}));
}

TEST_P(ParallelFor, OtherIndicesAreCheckedWhenItRuns) {
  Arrayi32 read = a, written = a, good = a;
  parallel_for(5, [&](auto i) {
    read[i] = a[a[i]];
    written[a[i]] = 0;
    good[i] = a[a[i] - 1];
  });
  expect_error<IndexError>([&] { read.to_vector(); }, "the index 5");
  expect_error<IndexError>([&] { written.to_vector(); }, "the index 5");
  expect_all(is(good, {1, 2, 3, 4, 5}));
}

TEST_P(ParallelFor, RefusesWhatItCannotMean) {
  expect_error<ShapeError>([&] { parallel_for({3, 2}, [](auto) {}); },
                           "takes 1 of the indices that the shape 3 x 2 has");
  expect_error<ShapeError>([&] { parallel_for(1, [&](auto i) { a[i] = grid; }); }, "a write has the shape 3 x 2");
  expect_error<ArgumentError>([&] { parallel_for(2, [](auto) { parallel_for(2, [](auto) {}); }); }, "inside another");
  expect_error<ArgumentError>([&] { parallel_for(5, [&](auto) { a.to_vector(); }); },
                              "parallel_for: its body is only recorded");
  parallel_for(0, [&](auto i) { a[i + 99] = 0; });
  expect_all(is(a, {1, 2, 3, 4, 5}));
}

TEST_P(ParallelFor, ALocalArrayMayBeWrittenAndDieInTheBody) {
  parallel_for(5, [&](auto i) {
    Arrayi32 scratch = Arrayi32::zeros(5);
    scratch[i] = a[i] * a[i];
    a[i] = scratch[i];
  });
  expect_all(is(a, {1, 4, 9, 16, 25}));
}

class ParallelForCounts : public OnJit {};

TEST_F(ParallelForCounts, ItFusesWithItsNeighbours) {
  const Arrayf32 before = 2 * index_f32(0, 100, 100);
  Arrayf32 c = zeros_f32(100, 100);
  parallel_for({98, 98}, [&](auto x, auto y) { c(x + 1, y + 1) = before(x + 2, y + 1) - before(x, y + 1); });
  EXPECT_EQ(sum(c + 1).read_scalar(), 4 * 98 * 98 + 10'000);
  EXPECT_EQ(stats().launches, 1U);
  EXPECT_LT(stats().peak_device_bytes, 1000U);
}

TEST_F(ParallelForCounts, ProvedAccessesAreNeitherCheckedNorOrdered) {
  const Arrayf32 a = jumbled_array<float>(1000);
  Arrayf32 c = jumbled_array<float>(1000);
  parallel_for(300, [&](auto i) { c[3 * i] = a[2 * i + 1] + a[(i + 1) % 1000]; });
  const std::string text = explain(c);
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("= max ")));
  EXPECT_THAT(text, testing::HasSubstr("the same on every engine"));
  eval(c);
  EXPECT_EQ(stats().launches, 1U);
}

template <class T, class F>
Array<T> mapped(Array<T> a, F f, int offset = 1) {
  parallel_for(a.size() - 1, [&](auto i) { a[i] = f(a[i + offset]); });
  return a;
}

TEST_F(ParallelForCounts, EachSetOfTypesBuildsOnce) {
  for (const int bound : {2, 3, 7}) {
    const auto scale = [bound](auto x) { return bound * x; };
    EXPECT_EQ(mapped(make(std::vector<float>(10U + Extent(bound).value, 1.5F)), scale).to_vector()[0], 1.5 * bound);
    EXPECT_EQ(mapped(make(std::vector<int>(20U + Extent(bound).value, 4)), scale, 0).to_vector()[0], 4 * bound);
  }
  EXPECT_EQ(stats().kernels_built, 2U);
}

}  // namespace
}  // namespace steep::test
