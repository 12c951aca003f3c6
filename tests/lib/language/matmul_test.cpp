// Matrix products in every form. Elements are small whole numbers, so sums are exact in any order.
#include "tests/support/checks.hpp"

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
  expect_products<std::int32_t>(65, 131, 33, 1, 1);
  expect_products<std::uint64_t>(5, 19, 18, 1, 1);
}

TEST_P(Matmul, BatchesMultiplyItemByItemAndBroadcast) {
  for (const auto& [left_items, right_items] : {std::pair(3, 3), std::pair(1, 3), std::pair(3, 1)}) {
    expect_products<float>(7, 20, 9, left_items, right_items);
    expect_products<std::int32_t>(7, 20, 9, left_items, right_items);
  }
}

TEST_P(Matmul, ALargeBatchSharesOneMatrix) {
  // The interpreter would take minutes over matrices that a GPU's library counts as large.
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

}  // namespace
}  // namespace steep::test
