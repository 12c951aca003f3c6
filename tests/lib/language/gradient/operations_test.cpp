// Each structural operation in both modes, to second order, and on both engines.
#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

const Shape kGrid{7, 6}, kBlock{5, 3, 2, 2};

TEST(GradientThrough, Broadcasts) {
  const A big = scattered_numbers({7, 6, 5, 2}, 5);
  STEEP_DERIVATIVES(Shape(1), x * big + exp(x));
  STEEP_DERIVATIVES(Shape(1, 6, 1, 2), fma(x, x, big) / (x + scattered_numbers(7)));
  STEEP_DERIVATIVES(Shape(7, 1, 5), cond(big > 0.7, x, spread(x * x, big.shape())));
}

TEST(GradientThrough, Views) {
  STEEP_DERIVATIVES(kBlock, reshape(A(detail::swap_axes(x.handle(), X, Z)), {6, 10}).slice(Y, 2, 9) *
                                reverse(reshape(x, 60), X).slice(X, 3, 9));
  STEEP_DERIVATIVES(kGrid, x.slice(X, 1, 7, 2).slice(Y, 0, 6, 4) * x.slice(X, 2, 5).slice(Y, 3, 5));
  for (const Edge edge : {Edge::Wrap, Edge::Clamp, Edge::Zero})
    STEEP_DERIVATIVES(kGrid, shift(x, X, 3, edge) * shift(x, Y, -1, edge) + shift(x * x, X, -9, edge));
}

TEST(GradientThrough, JoinsAndBoxes) {
  STEEP_DERIVATIVES(kGrid, concat({x * x, x.slice(Y, 1, 3), sum(x, Y), A(sum(x))}, Y));
  STEEP_DERIVATIVES(Shape(3), concat(std::vector<A>(20, x * x), Y) * x);
  STEEP_DERIVATIVES(Shape(20, 4), with_slice(with_slice(x * x, X, 3, x.slice(X, 9, 11)), Y, 2, sum(x, Y)));
  const auto written = [](A a) {
    a(Range(1, 4), Range(2, 5)) += A(a(Range(3, 6), Range(0, 3))) * 3;
    a(2, 3) = A(a(6, 5)) * A(a(2, 3));
    return a;
  };
  STEEP_DERIVATIVES(kGrid, written(x));
}

TEST(GradientThrough, Gathers) {
  const Arrayi32 index = make({3, 3, -2, 50, 41, 0, 3, 17});
  for (const Edge edge : {Edge::Wrap, Edge::Clamp, Edge::Zero}) STEEP_DERIVATIVES(kGrid, gather(x * x, index, edge));
  STEEP_DERIVATIVES(kGrid, gather(x, cast<std::uint64_t>(index), Edge::Wrap) * x[abs(index) % 42]);
  STEEP_DERIVATIVES(kBlock, gather1_floor(x, make({-0.5, 2.7, 11.0, 2.1})));
  STEEP_DERIVATIVES(kBlock, gather2_floor(x, make({-0.5, 2.7, 11.0}), transpose(make({1.0F, 1.5F, -7.0F, 0.0F}))));
  STEEP_DERIVATIVES(Shape(30), x[index_i64(0, 5, 4) * 2 + index_i64(1, 5, 4) * 3] * x[index_i64(0, 5) * 4]);
}

TEST(GradientThrough, Scatters) {
  const Arrayi32 index = make({3, 3, 9, 40, 41, 0, 3});
  STEEP_DERIVATIVES(kGrid, scatter_add(x * x, index, x.slice(Y, 1, 2)) * scatter_add(x, index, sum(x)));
  STEEP_DERIVATIVES(kGrid, scatter(x * x, index, x.slice(Y, 1, 2)));
  STEEP_DERIVATIVES(Shape(7, 20), scatter(x * x, index, x.slice(Y, 1, 2)) * scatter(x, index, mean(x)));
}

TEST(GradientThrough, ReductionsAndScans) {
  STEEP_DERIVATIVES(kBlock, sum(x * x) + mean(x, Y) * max(x, X) + min(x) * product(x, Z) + variance(x, X) + norm(x));
  STEEP_DERIVATIVES(Shape(70, 3), cumsum(x * cumsum(x, Y), X) / 40 + stddev(x) * product(x, Y));
}

TEST(GradientThrough, Sorts) { STEEP_DERIVATIVES(Shape(9, 3), sort(x * x) * x + quantile(reshape(x, 27), 0.3)); }

TEST(GradientThrough, DenseProducts) {
  const A other = scattered_numbers({6, 7}, 7), list = scattered_numbers({4, 7, 3}, 8);
  STEEP_DERIVATIVES(kGrid, matmul(x, other) + matmul(transpose(other), transpose(x)) * matmul(x, transpose(x * x)));
  STEEP_DERIVATIVES(kGrid, matmul(transpose(x), x * x) + matmul(other, x));
  STEEP_DERIVATIVES(kGrid, matmul(x, list) / 4);
  STEEP_DERIVATIVES(
      kGrid, matmul(x, x.slice(Y, 2, 3)) + dot_product(x, x) / 9 + outer(sum(x, Y), x.slice(X, 0, 6).slice(Y, 0, 1)));
  STEEP_DERIVATIVES(Shape(80, 70), matmul(x, transpose(x * x)) / 50);
}

TEST(GradientThrough, SparseProducts) {
  std::vector<SparseMatrix<double>::Triplet> entries;
  for (std::size_t row = 0; row < 75; ++row) {
    // One row is cut into blocks, and the second slice is empty.
    const std::size_t count = row == 5 ? 150 : row / 32 == 1 ? 0 : row % 4;
    for (std::size_t k = 0; k < count; ++k)
      entries.push_back({row, (7 * row + k) % 160, 0.01 * jumbled(static_cast<int>(row), static_cast<int>(k))});
  }
  const auto matrix = SparseMatrix<double>::from_triplets(75, 160, entries);
  STEEP_DERIVATIVES(Shape(160), matmul(matrix, x * x));
  STEEP_DERIVATIVES(Shape(3, 160, 2), matmul(matrix, x * x));
}

TEST(GradientThrough, ParallelFor) {
  const auto kernel = [](const A& a) {
    A out = a;
    parallel_for({5, 4}, [&](auto i, auto j) {
      A total = 0;
      for_range(0, 3, [&](auto k) { total += a(i + k, j) * a(k, j + 2); }, total);
      out(i + 1, j + 1) = total;
    });
    parallel_for(20, [&](auto i) { out[i * i % 7] += a[i] * a[i + 3]; });
    return out;
  };
  STEEP_DERIVATIVES(kGrid, kernel(x));
}

}  // namespace
}  // namespace steep::test
