// Gathers, scatters, `a[i]`, and what happens to an index outside the array.
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Indexing : public OnEachEngine {
 protected:
  Arrayi32 row = make({10, 11, 12, 13, 14});
  Arrayi32 grid = make({3, 2}, {1, 2, 3, 4, 5, 6});
};
STEEP_ON_BOTH_ENGINES(Indexing);

TEST_P(Indexing, GathersHaveTheShapeOfTheirIndices) {
  expect_all(is(gather(row, make({2, 2}, {4, 0, 0, 2})), {2, 2}, {14, 10, 10, 12}), is(grid[make({5U, 1U})], {6, 2}),
             is(grid(make({2, 0}), make({1, 2}, {1, 0})), {2, 2}, {6, 4, 3, 1}), is(row[make({1.9, 0.0})], {11, 10}),
             is(row[cast<int>(make({true, false}))], {11, 10}), is(row[true], {11}), is(row[Arrayi32()], {}));
}

// A CPU gathers 16 neighbours by one load and a permutation. Each row of indices just fits that, or just does not.
TEST_P(Indexing, NeighboursAreGatheredInAnyOrder) {
  std::vector<int> at;
  for (const int span : {0, 1, 15, 16, 32, -1}) {
    for (const int stray : {0, span / 2, span, span + 1, -1}) {
      for (int lane = 0; lane < 16; ++lane) at.push_back(5 + (lane == 9 ? stray : lane * span / 15));
    }
  }
  const Arrayi32 indices = make(at), words = index_i32(0, 40);
  const Arrayf32 reals = index_f32(0, 40);
  eval(words, reals);
  expect_all(is(words[indices], at), is(reals[indices], std::vector<float>(at.begin(), at.end())));
  // With so long an array in the trace, positions have 64 bits.
  expect_all(is(words[indices + index_i32(0, std::size_t{1} << 33).slice(Axis::X, 0, 1)], at));
}

TEST_P(Indexing, FloorGathersWrap) {
  expect_all(is(gather1_floor(row, make({-0.5F, 4.9F, 5.0F, -6.0F, 1000003.0F, kNan})), {14, 14, 10, 14, 13, 10}),
             is(gather1_floor(row, make({INT32_MIN, INT32_MAX, -1})), {12, 12, 14}),
             is(gather1_floor(grid, make({2, -3})), {2, 2}, {3, 1, 6, 4}),
             is(gather1_floor(grid, make({1, 2}, {0, 4})), {1, 2}, {1, 5}),
             is(gather2_floor(grid, make({0.5, 3.5, -1.0}), make({1, 2, -1})), {4, 1, 6}));
}

TEST_P(Indexing, AnEdgeSaysWhatLiesOutside) {
  const auto at = make<std::int64_t>({-1, 5, 2, (1L << 32) + 1, INT64_MIN});
  // 2^32 and 2^64 are both 1 modulo 5.
  const auto huge = make<std::uint64_t>({UINT64_MAX, 1UL << 63, 3});
  const auto real = make({-0.5F, kInf, -kInf, 4.5F});
  expect_all(
      is(gather(row, at, Edge::Wrap), {14, 10, 12, 12, 12}), is(gather(row, at, Edge::Clamp), {10, 14, 12, 14, 10}),
      is(gather(row, at, Edge::Zero), {0, 0, 12, 0, 0}), is(gather(row, huge, Edge::Wrap), {10, 13, 13}),
      is(gather(row, huge, Edge::Clamp), {14, 14, 13}), is(gather(row, huge, Edge::Zero), {0, 0, 13}),
      is(gather(row, make({UINT32_MAX, 1U}), Edge::Clamp), {14, 11}),
      is(gather(row, real, Edge::Clamp), {10, 14, 10, 14}), is(gather(row, real, Edge::Zero), {0, 0, 0, 14}),
      is(gather(row, make({kNan, 1.0F}), Edge::Zero), {0, 11}), is(gather(Arrayi32(), real, Edge::Zero), {0, 0, 0, 0}));
}

TEST_P(Indexing, TheLastWriteOfAScatterWins) {
  const auto at = make({3, 0, 3, 3});
  expect_all(is(scatter(row, at, make({1, 2, 3, 4})), {2, 11, 12, 4, 14}), is(scatter(row, at, 7), {7, 11, 12, 7, 14}),
             is(scatter_add(row, at, make({1, 2, 3, 4})), {12, 11, 12, 21, 14}),
             is(scatter(grid, Arrayi32(4), make({8, 9})), {3, 2}, {1, 2, 3, 4, 9, 6}),
             is(scatter(row > 12, at, make({true, true, true, false})), {true, false, false, false, true}),
             is(scatter(row, Arrayi32(), 1), {10, 11, 12, 13, 14}), is(row, {10, 11, 12, 13, 14}));
}

template <class T>
void expect_contended_scatters() {
  const int count = 50'000;
  std::vector<T> last(101), totals(101);
  for (int k = 0; k < count; ++k) {
    const auto to = static_cast<std::size_t>(jumbled(k)) + 50;
    totals[to] += last[to] = static_cast<T>(k % 97);
  }
  const Arrayi32 at = jumbled_array<int>(count) + 50;
  const Array<T> values = index_i32(0, count) % 97, base = Array<T>::zeros(101);
  expect_all(is(scatter(base, at, values), last), is(scatter_add(base, at, values), totals));
}

TEST_P(Indexing, ManyWritesToOneElementAllCount) {
  expect_contended_scatters<std::int32_t>();
  expect_contended_scatters<std::uint64_t>();
  expect_contended_scatters<float>();
  expect_contended_scatters<double>();
}

TEST_P(Indexing, ATemporaryElementWritesAndANamedOneDoesNot) {
  const Arrayi32 before = row, at = make({0, 4, 4});
  auto named = row[at];
  named += 100;
  row[at] += 2;
  row[Arrayi32(1)] = row[Arrayi32(2)];
  row[Arrayi32(3)] -= 1;
  grid(make({0, 2}), Arrayi32(1)) = 0;
  expect_all(is(row, {12, 12, 12, 12, 18}), is(named, {110, 114, 114}), is(before, {10, 11, 12, 13, 14}),
             is(grid, {3, 2}, {1, 2, 3, 0, 5, 0}));
}

TEST_P(Indexing, AnElementScalesInPlaceAndTakesHostIndices) {
  row[make({0, 4})] *= 2;
  row[1] /= 2;
  grid(2, 1) = grid(0, 0) + row[2];
  expect_all(is(row, {20, 5, 12, 13, 28}), is(grid, {3, 2}, {1, 2, 3, 4, 5, 13}));
}

TEST_P(Indexing, AnElementTakesEveryAssignmentOfIntegers) {
  row[0] %= 4;
  row[1] &= 6;
  row[2] |= 3;
  row[3] ^= 5;
  row[4] <<= 2;
  row[4] >>= 1;
  expect_all(is(row, {2, 2, 15, 8, 28}));
}

TEST_P(Indexing, ABadIndexBelongsToTheResultAndAllThatFollows) {
  const Arrayi32 bad = gather(row, make({1, 5})), good = gather(row, make({1, 4})), total = sum(bad * 0);
  eval(bad, good, total);
  for (int read = 0; read < 2; ++read) {
    expect_error<IndexError>([&] { bad.to_vector(); }, "gather: the index 5 is outside an array of 5 elements");
    expect_error<IndexError>([&] { total.read_scalar(); }, "the index 5");
  }
  EXPECT_EQ(good.to_vector(), (std::vector{11, 14}));
  EXPECT_THROW(bad.slice(Axis::X, 0, 1).read_scalar(), IndexError);
  EXPECT_THROW(cond(Mask(true), good, bad).to_vector(), IndexError);
}

TEST_P(Indexing, ABadIndexSurvivesOperationsThatNeedNoElements) {
  const Arrayi32 bad = gather(row, make({1, 5})), none = bad.slice(Axis::X, 0, 0);
  const auto expect_bad = [](const auto& a, int line = __builtin_LINE()) {
    EXPECT_THROW(a.to_vector(), IndexError) << "line " << line;
  };
  expect_bad(none);
  expect_bad(sum(none));
  expect_bad(argsort(bad, Axis::Y));
  expect_bad(quantile(none, 0.5));
  expect_bad(histogram(none, 2, 0, 1));
  expect_bad(concat({row, none}, Axis::X));
  expect_bad(concat({none, none}, Axis::X));
  expect_bad(with_slice(row, Axis::X, 0, none));
  expect_bad(scatter(row, none, 1));
  expect_bad(scatter_add(row, Arrayi32(0), none));
  expect_bad(gather(none, row, Edge::Zero));
  expect_bad(matmul(spread(none, {0, 2}), zeros_i32(2, 0)));
}

TEST_P(Indexing, EveryKindOfBadIndexIsCaught) {
  const Arrayi32 negative = row[make({0, -1})], wide = row[make<std::int64_t>({0, 1L << 32})];
  const Arrayi32 huge = row[make<std::uint64_t>({0, UINT64_MAX})];
  const Arrayi32 not_a_number = row[make({0.0F, kNan})], fraction = row[make({0.0, -0.5})];
  const Arrayi32 across = grid(make({3, 0}), Arrayi32(0)), down = grid(Arrayi32(0), make({0, 2}));
  const Arrayi32 written = scatter(row, make({0, 7}), 1), added = scatter_add(row, make({-2, 0}), 1);
  eval(negative, wide, huge, not_a_number, fraction, across, down, written, added);
  expect_error<IndexError>([&] { negative.to_vector(); }, "the index -1 is");
  expect_error<IndexError>([&] { wide.to_vector(); }, "the index 2147483647 or more");
  expect_error<IndexError>([&] { huge.to_vector(); }, "the index 2147483647 or more");
  expect_error<IndexError>([&] { not_a_number.to_vector(); }, "is outside");
  expect_error<IndexError>([&] { fraction.to_vector(); }, "the index -1 is");
  expect_error<IndexError>([&] { across.to_vector(); }, "the index 3 is outside a width of 3");
  expect_error<IndexError>([&] { down.to_vector(); }, "the index 2 is outside a height of 2");
  expect_error<IndexError>([&] { written.to_vector(); }, "scatter: the index 7");
  expect_error<IndexError>([&] { added.to_vector(); }, "scatter: the index -2");
}

}  // namespace
}  // namespace steep::test
