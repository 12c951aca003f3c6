// Matrix products in every form, first of small whole numbers and then of fractions, which show the order of a sum.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

class Matmul : public OnEachEngine {
 protected:
  const Arrayf32 a = make<float>({3, 2}, {1, 2, 3, 4, 5, 6});
  const Arrayf32 b = make<float>({2, 3}, {1, 0, 0, 1, 2, -1});
};
STEEP_ON_BOTH_ENGINES(Matmul);

TEST_P(Matmul, VectorsGiveVectors) {
  const auto x = make<float>({1, 0, 2}), y = make<float>({1, -1});
  expect_all(is(matmul(a, x), {7, 16}), is(matmul(transpose(a), y), {-3, -3, -3}), is(matmul(y, a), {-3, -3, -3}),
             is(matmul(a, transpose(x)), {1, 2}, {7, 16}), is(matmul(x, x), {5}),
             is(outer(y, x + 1), {3, 2}, {2, 1, 3, -2, -1, -3}), is(matmul(a, make({1, 1, 1})), {6, 15}),
             is(matmul(a, make<float>({3, 1, 1, 2}, {1, 0, 0, 0, 0, 1})), {2, 1, 1, 2}, {1, 4, 3, 6}));
}

TEST_P(Matmul, AlphaAndBetaScaleAndABetaOfZeroIgnoresC) {
  const auto c = make<float>({2, 2}, {1, 2, 3, 4});
  expect_all(is(matmul(a, b), {2, 2}, {7, -1, 16, -1}), is(matmul(a, b, c), {2, 2}, {8, 1, 19, 3}),
             is(matmul(a, b, c, 2, -0.5), {2, 2}, {13.5, -3, 30.5, -4}),
             is(matmul(a, b, c * kNan, 2, 0), {2, 2}, {14, -2, 32, -2}), is(matmul(a, b, 10), {2, 2}, {17, 9, 26, 9}),
             is(matmul(a, ones_f32(3), make<float>({1, 2}), 2, 3), {15, 36}));
}

TEST_P(Matmul, IntegersWrapAndTakeANegativeAlpha) {
  const auto big = make({2, 2}, {1U << 31, 1U, 2U, 3U});
  const Arrayu32 identity = index_u32(0, 2, 2) == index_u32(1, 2, 2);
  expect_all(is(matmul(big, big), {2, 2}, {2, (1U << 31) + 3, 6, 11}),
             is(matmul(cast<int>(a), cast<int>(b), Arrayi32(1), -2, 3), {2, 2}, {-11, 5, -29, 5}),
             is(matmul(big > 1, identity > 0), {2, 2}, {1, 0, 1, 1}));
}

/// `left_items` and `right_items` are 1 or equal.
template <class T>
void expect_products(int rows, int terms, int columns, int left_items, int right_items) {
  SCOPED_TRACE(fmt::format("{} rows, {} terms, {} columns", rows, terms, columns));
  const Shape result(columns, rows, 1, std::max(left_items, right_items));
  // With `swap`, element (x, y) of an operand is jumbled(y, x).
  const auto expected = [&](bool swap_left, bool swap_right) {
    return tabulate(result, [&](int x, int y, int, int item) {
      const int i = item % left_items, j = item % right_items;
      int total = 0;
      for (int k = 0; k < terms; ++k) {
        total += (swap_left ? jumbled(y, k, 0, i) : jumbled(k, y, 0, i)) *
                 (swap_right ? jumbled(k, x, 0, j) : jumbled(x, k, 0, j));
      }
      return static_cast<T>(total);
    });
  };
  const auto left = jumbled_array<T>({terms, rows, 1, left_items});
  const auto right = jumbled_array<T>({columns, terms, 1, right_items});
  const auto left_swapped = transpose(jumbled_array<T>({rows, terms, 1, left_items}));
  const auto right_swapped = transpose(jumbled_array<T>({terms, columns, 1, right_items}));
  expect_all(is(matmul(left, right), result, expected(false, false)),
             is(matmul(left_swapped, right), result, expected(true, false)),
             is(matmul(left, right_swapped), result, expected(false, true)),
             is(matmul(left_swapped, right_swapped), result, expected(true, true)));
}

TEST_P(Matmul, MatricesOfOddSizesMultiplyTransposedOrNot) {
  expect_products<float>(2, 9, 3, 1, 1);
  expect_products<float>(65, 131, 33, 1, 1);
  expect_products<double>(17, 70, 64, 1, 1);
  expect_products<double>(67, 70, 64, 1, 1);
  expect_products<std::int32_t>(65, 131, 33, 1, 1);
  expect_products<std::uint64_t>(5, 19, 18, 1, 1);
}

TEST_P(Matmul, BatchesMultiplyItemByItemAndBroadcast) {
  for (const auto& [left_items, right_items] : {std::pair(3, 3), std::pair(1, 3), std::pair(3, 1)}) {
    expect_products<float>(7, 20, 9, left_items, right_items);
    expect_products<float>(33, 131, 65, left_items, right_items);
    expect_products<std::int32_t>(7, 20, 9, left_items, right_items);
  }
}

TEST_P(Matmul, ALargeBatchSharesOneMatrix) {
  // The interpreter would take minutes over such large matrices.
  const std::size_t n = GetParam() == Engine::Jit ? 2048 : 64;
  const Arrayf32 shared = ones_f32(n, n), batch = spread(make({1, 1, 1, 2}, {1.0F, 2.0F}), {n, n, 1, 2});
  const Arrayf32 left = matmul(batch, shared), right = matmul(shared, batch);
  const std::vector<float> expected{static_cast<float>(n), static_cast<float>(2 * n)};
  const Shape items(1, 1, 1, 2);
  expect_all(is(min(left), items, expected), is(max(left), items, expected), is(min(right), items, expected),
             is(max(right), items, expected));
}

TEST_P(Matmul, AColumnTimesARowIsAMatrix) {
  const Arrayf32 column = make({1, 2}, {2.0F, 3.0F}), row = make({1.0F, 10.0F, 100.0F});
  const auto sparse = SparseMatrix<float>::from_triplets(2, 1, {{0, 0, 2}, {1, 0, 3}});
  const std::vector<float> product{2, 20, 200, 3, 30, 300};
  expect_all(is(matmul(column, row), {3, 2}, product), is(matmul(sparse, row), {3, 2}, product),
             is(matmul(Arrayf32(2), row), {2, 20, 200}),
             is(matmul(column, row, row, 1, -2), {3, 2}, {0, 0, 0, 1, 10, 100}),
             is(matmul(make({1, 2, 1, 2}, {1, 2, 3, 4}), make({1, 10})), {2, 2, 1, 2}, {1, 10, 2, 20, 3, 30, 4, 40}),
             // One element is still a vector, and so is the result.
             is(matmul(column, Arrayf32(5)), {10, 15}));
  EXPECT_EQ(matmul(ones_f32(1, 20), ones_f32(1000)).shape(), Shape(1000, 20));
}

TEST_P(Matmul, AVectorCanBeAssignedItsOwnProduct) {
  const auto fibonacci = make({2, 2}, {0, 1, 1, 1});
  Arrayi32 x = make({0, 1});
  for (int step = 0; step < 10; ++step) x = matmul(fibonacci, x);
  expect_all(is(x, {55, 89}));
}

/// Two operands whose products and sums all round, and what docs/numerics.md says that they give.
template <class T>
struct Fractions {
  int rows, terms, columns, left_items = 1, right_items = 1;

  static T in_left(int k, int y, int, int item) { return static_cast<T>(jumbled(k, y, 0, item)) / 7; }
  static T in_right(int x, int k, int, int item) { return static_cast<T>(jumbled(x, k, 1, item)) / 3; }

  /// With `is_view`, it is the transpose of an array.
  template <class Element>
  static Array<T> matrices(int width, int height, int items, Element element, bool is_view) {
    const Shape shape(width, height, 1, items), swapped(height, width, 1, items);
    if (!is_view) return make(shape, tabulate(shape, element));
    return transpose(make(swapped, tabulate(swapped, [&](int y, int x, int, int i) { return element(x, y, 0, i); })));
  }
  Array<T> left(bool is_view = false) const { return matrices(terms, rows, left_items, in_left, is_view); }
  Array<T> right(bool is_view = false) const { return matrices(columns, terms, right_items, in_right, is_view); }

  T element(int x, int y, int item) const {
    std::vector<T> level;
    for (int k = 0; k < terms; ++k) {
      if (k % 4096 == 0) level.push_back(0);
      level.back() = std::fma(in_left(k, y, 0, item % left_items), in_right(x, k, 0, item % right_items), level.back());
    }
    while (level.size() > 1) {
      std::vector<T> above;
      for (std::size_t k = 0; k < level.size(); k += 2)
        above.push_back(k + 1 < level.size() ? level[k] + level[k + 1] : level[k]);
      level = above;
    }
    return level[0];
  }
  Check<T> equals(const Array<T>& product, Place place = detail::Site()) const {
    const Shape shape(columns, rows, 1, std::max(left_items, right_items));
    return is(product, shape, tabulate(shape, [&](int x, int y, int, int item) { return element(x, y, item); }), place);
  }
  void expect_order() const {
    SCOPED_TRACE(fmt::format("{} rows, {} terms, {} columns", rows, terms, columns));
    expect_all(equals(matmul(left(), right())), equals(matmul(left(true), right())),
               equals(matmul(left(), right(true))), equals(matmul(left(true), right(true))));
  }
};

void expect_short_chains() {
  Fractions<float>{2, 2, 2}.expect_order();
  Fractions<float>{20, 20, 1003}.expect_order();
  Fractions<float>{301, 64, 64}.expect_order();
  Fractions<double>{5, 4096, 3}.expect_order();
  Fractions<float>{3, 5, 4, 50, 50}.expect_order();
  Fractions<float>{3, 5, 4, 1, 50}.expect_order();
  Fractions<float>{3, 5, 4, 50, 1}.expect_order();
}

void expect_joined_blocks() {
  for (const int terms : {4097, 2 * 4096, 3 * 4096 + 1, 6 * 4096 + 9}) Fractions<float>{2, terms, 5}.expect_order();
  Fractions<float>{2, 4100, 19}.expect_order();
  Fractions<double>{2, 5 * 4096, 2, 2, 1}.expect_order();
}

/// Wide, tall and square tiles, each with part of one at the edges, and with and without whole vectors.
void expect_tiles() {
  Fractions<float>{132, 68, 260}.expect_order();
  Fractions<float>{131, 37, 67}.expect_order();
  Fractions<double>{9, 21, 2001}.expect_order();
  Fractions<double>{300, 133, 7, 1, 2}.expect_order();
}

TEST_P(Matmul, TilesKeepTheChain) { expect_tiles(); }
TEST_P(Matmul, EachElementIsOneChainOfFma) { expect_short_chains(); }
TEST_P(Matmul, TheBlocksOfALongSumJoinInPairs) { expect_joined_blocks(); }

const Scenario kGpuShape("products in a GPU's shape", [] {
  const UseEngine jit(Engine::Jit);
  expect_short_chains();
  expect_joined_blocks();
  expect_tiles();
});

TEST(MatmulOnJit, HasTheSameOrderInAGpusKernels) { run(kGpuShape, {{"STEEP_KERNEL_SHAPE", "gpu"}}); }

// Users' stored results depend on these bits. They were worked out from the stated order, in rational arithmetic.
TEST_P(Matmul, HasItsGoldenBits) {
  const auto first_row = []<class T>(T) {
    const Arrayi32 term = index_i32(0, 5 * 4096 + 7, 2);
    const Array<T> left = 1 / cast<T>(term % 97 + 3);
    const Array<T> right = cast<T>((7 * transpose(term) + index_i32(0, 2)) % 23 - 11) / 3;
    return matmul(left, right).slice(Axis::Y, 0, 1);
  };
  expect_all(is(first_row(0.0F), {-0x1.00d1fap+1F, -0x1.5d09dap+0F}),
             is(first_row(0.0), {-0x1.00d21b59125afp+1, -0x1.5d0a307408283p+0}));
}

const Scenario kWideIndices("products with 64-bit indices", [] {
  const UseEngine jit(Engine::Jit);
  const Arrayf32 zero = shift(index_f32(0, std::size_t{1} << 32), Axis::X, 1).slice(Axis::X, 0, 1) * 0;
  for (const Fractions<float> fractions : {Fractions<float>{68, 72, 76}, {9, 4100, 7}}) {
    const Arrayf32 product = matmul(fractions.left(true), fractions.right()) - zero;
    EXPECT_THAT(explain(product), testing::HasSubstr("#define INDEX long"));
    expect_all(fractions.equals(product));
  }
});

TEST(MatmulOnJit, HasTheSameOrderWith64BitIndices) {
  for (const char* shape : {"cpu", "gpu"}) run(kWideIndices, {{"STEEP_KERNEL_SHAPE", shape}});
}

TEST_P(Matmul, ASumStartsFromPositiveZero) {
  expect_all(is(matmul(-zeros_f32(2, 2), ones_f32(2, 2)), {2, 2}, {0, 0, 0, 0}));
}

TEST_P(Matmul, ASumThatUnderflowsKeepsItsSignInTiles) {
  // No step of a kernel divides these numbers of terms, so it has to make up some.
  for (const std::size_t terms : {67U, 4096U + 3}) {
    const Arrayf32 tiny = ones_f32(terms, 65) * 1e-30F;
    expect_all(is(min(signbit(matmul(-tiny, transpose(tiny)))), {true}));
  }
}

TEST_P(Matmul, AnInfinityReachesOnlyItsOwnRowAndColumn) {
  Arrayf64 left = ones_f64(67, 65), right = ones_f64(70, 67);
  left(0, 64) = kInf;
  right(69, 66) = kInf;
  const Arrayf64 product = matmul(left, right);
  expect_all(is(sum(product == 67), {64 * 69}), is(sum(product == kInf), {64 + 70}));
}

TEST_P(Matmul, ALargeProductHasTheOrderInALoop) {
  const Fractions<float> large{65, 70, 67};
  const Arrayf32 right = large.right();
  Arrayf32 left = large.left(), product = zeros_f32(67, 65), tested = product;
  Arrayi32 passes = 0;
  while_loop([&] { return passes < 1; }, [&] { tested = matmul(left, right), passes += 1; }, tested, passes);
  for_range(0, 3, [&](auto) { product = matmul(left, right), left = -left; }, left, product);
  expect_all(large.equals(product), large.equals(tested));
}

TEST_P(Matmul, ALargeDeepProductHasTheOrderToo) { Fractions<float>{9, 18 * 4096 + 1, 8}.expect_order(); }

TEST_P(Matmul, DerivativesAreProductsInTheSameOrder) {
  const Fractions<float> fractions{7, 33, 19};
  const Arrayf32 left = fractions.left(), right = fractions.right(), one = make({1.0F});
  const auto by_left = derivatives([&](const Arrayf32& p) { return matmul(p * left, right); }, one);
  const auto by_right = derivatives([&](const Arrayf32& p) { return matmul(left, p * right); }, one);
  expect_all(fractions.equals(by_left.by[0]), fractions.equals(by_right.by[0]));
}

TEST_P(Matmul, ALargeProductCanFollowAReductionToOneNumber) {
  const Fractions<float> large{70, 70, 70};
  const Arrayf32 one = max(index_f32(0, 2000) / 1999);
  expect_all(large.equals(matmul(large.left() * one, large.right())));
}

TEST_P(Matmul, AProductCanBeViewedReducedAndMultiplied) {
  const Arrayi32 square = jumbled_array<int>({19, 19}), stored = matmul(square, square);
  eval(stored);
  const auto uses = [](const auto& product) {
    return std::array{transpose(product()) + shift(product(), Axis::X, 1), sum(product(), Axis::Y) + sum(product()),
                      matmul(product(), product()), product().slice(Axis::Y, 3, 4) * product()(2, 5)};
  };
  const auto fused = uses([&] { return matmul(square, square); }), expected = uses([&] { return stored + 0; });
  for (std::size_t k = 0; k < fused.size(); ++k) EXPECT_EQ(fused[k].to_vector(), expected[k].to_vector()) << k;
}

const Scenario kTiles("products in tiles", [] {
  Options options;
  options.memory_limit = 256 << 10;
  init(options);
  const UseEngine jit(Engine::Jit);
  Fractions<float>{20, 20, 5003}.expect_order();
  Fractions<float>{3, 4100, 19}.expect_order();
  Fractions<float>{300, 70, 270}.expect_order();
  EXPECT_LE(stats().peak_device_bytes, options.memory_limit);
});

TEST(MatmulOnJit, HasTheSameOrderInTiles) { run(kTiles); }

const Scenario kLittleScratch("a deep product with little scratch memory", [] {
  Options options;
  options.memory_limit = 1 << 20;
  init(options);
  const UseEngine jit(Engine::Jit);
  // Neither operand takes any memory. Row y of the result is 4,100 y.
  const Arrayf32 product = matmul(index_f32(1, 4100, 300), ones_f32(200, 4100));
  eval(product);
  EXPECT_GT(stats().launches, 2U);
  EXPECT_LE(stats().peak_device_bytes, options.memory_limit);
  expect_all(is(min(product == 4100 * index_f32(1, 200, 300)), {true}));
});

TEST(MatmulOnJit, JoinsItsBlocksInSeveralLaunchesWhereMemoryIsShort) {
  for (const char* shape : {"cpu", "gpu"}) run(kLittleScratch, {{"STEEP_KERNEL_SHAPE", shape}});
}

class FusedMatmul : public OnJit {
 protected:
  static Arrayf32 on_device(const Shape& shape) {
    const Arrayf32 array = jumbled_array<float>(shape) + 1;
    eval(array);
    return array;
  }
  /// The launches that it takes, and its memory in multiples of its own size.
  static std::pair<std::uint64_t, std::uint64_t> cost_of(const Arrayf32& result) {
    reset_stats();
    const std::uint64_t before = stats().peak_device_bytes;
    eval(result);
    return {stats().launches, (stats().peak_device_bytes - before) / (result.shape().size() * sizeof(float))};
  }
};

TEST_F(FusedMatmul, TakesInTheWorkBeforeAndAfterIt) {
  const Arrayf32 small = on_device({64, 64}), wide = on_device({20000, 64});
  const Arrayf32 layer = max(matmul(small / 3, erf(wide)) + wide, 0);
  EXPECT_THAT(cost_of(layer), testing::Pair(1, 1));
  EXPECT_THAT(explain(matmul(small, wide)), testing::HasSubstr("the same on every engine"));
}

TEST_F(FusedMatmul, StoresACostlyOperandThatSeveralTilesNeed) {
  const Arrayf32 square = on_device({300, 300});
  EXPECT_EQ(cost_of(matmul(2 * square, square.slice(Axis::X, 1, 299))).first, 1U);
  EXPECT_EQ(cost_of(matmul(erf(square), square)).first, 2U);
}

TEST_F(FusedMatmul, TakesTilesForAFewRowsUnlessALoopCanStayInItsWorkItems) {
  const Arrayf32 small = on_device({20, 20}), wide = on_device({20000, 20});
  EXPECT_THAT(explain(matmul(small, wide)), testing::HasSubstr("a matrix product over"));
  Arrayf32 state = wide;
  for_range(0, 9, [&](auto) { state = matmul(small, state) / 64; }, state);
  EXPECT_EQ(cost_of(state).first, 1U);
}

TEST_F(FusedMatmul, BuildsNothingForASimilarSize) {
  eval(matmul(on_device({301, 280}), on_device({290, 301})));
  const Arrayf32 left = on_device({333, 270}), right = on_device({275, 333});
  reset_stats();
  eval(matmul(left, right));
  EXPECT_EQ(stats().kernels_built + stats().kernels_loaded, 0U);
}

}  // namespace
}  // namespace steep::test
