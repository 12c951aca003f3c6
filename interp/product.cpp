// Adds up the terms for a part of a row at a time, so that the innermost loop walks along a row of the right matrix.
#include "interp/product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <span>
#include <vector>

#include "core/ir/order.hpp"
#include "core/ir/scalar.hpp"
#include "core/support/with_fma.hpp"

namespace steep::detail::interp {
namespace {

/// Rows of the left matrix, or columns of the right one.
template <class T>
struct Lines {
  /// From line `first` on, in the matrix that serves the result at `at`.
  Lines(const Source& source, Axis of_terms, Coordinates at, std::int64_t first) {
    const Axis across = of_terms == Axis::X ? Axis::Y : Axis::X;
    at[ordinal(of_terms)] = 0;
    at[ordinal(across)] = first;
    data = source.as<T>() + flat_position(source.shape, at);
    term_step = stride_of(source.shape, of_terms);
    line_step = source.shape[across] == 1 ? 0 : stride_of(source.shape, across);
  }
  T operator()(std::size_t line, std::size_t k) const { return data[line * line_step + k * term_step]; }

  const T* data;
  std::size_t term_step, line_step;
};

template <class T>
T with_term(T a, T b, T total) {
  if constexpr (std::floating_point<T>) {
    return std::fma(a, b, total);
  } else {
    return scalar::add(scalar::multiply(a, b), total);
  }
}

template <class T>
void add_terms(const Lines<T> row, const Lines<T> columns, std::size_t first, std::size_t end, std::span<T> totals) {
  if (columns.line_step == 1) {
    for (std::size_t k = first; k < end; ++k) {
      const T factor = row(0, k), *const line = &columns.data[k * columns.term_step];
      for (std::size_t x = 0; x < totals.size(); ++x) totals[x] = with_term(factor, line[x], totals[x]);
    }
    return;
  }
  // The columns lie apart. A few at a time stay in the cache, and keep the processor busy.
  constexpr std::size_t kColumnsAtOnce = 8;
  for (std::size_t left = 0; left < totals.size(); left += kColumnsAtOnce) {
    const std::size_t right = std::min(left + kColumnsAtOnce, totals.size());
    for (std::size_t k = first; k < end; ++k) {
      for (std::size_t x = left; x < right; ++x) totals[x] = with_term(row(0, k), columns(x, k), totals[x]);
    }
  }
}

template <class T>
void multiply_row(const Lines<T>& row, const Lines<T>& columns, std::size_t terms, std::span<T> totals) {
  std::vector<std::vector<T>> subtrees;
  for (std::size_t block = 0;; ++block) {
    const std::size_t first = block * order::kProductBlock, end = std::min(first + order::kProductBlock, terms);
    std::ranges::fill(totals, T{0});
    with_fma([&] { add_terms(row, columns, first, end, totals); });
    const int kept = end == terms ? 0 : std::popcount(block + 1) - 1;
    for (; std::ssize(subtrees) > kept; subtrees.pop_back())
      std::ranges::transform(subtrees.back(), totals, totals.begin(), scalar::add<T>);
    if (end == terms) return;
    subtrees.emplace_back(totals.begin(), totals.end());
  }
}

}  // namespace

void multiply_matrices(prim::MatrixProduct product, const Source& a, const Source& b, const Shape& shape, Range range,
                       void* out) {
  with_type(a.type, [&]<class T>(T) {
    if constexpr (!kIsNarrow<T>) {
      each_run(shape, range, [&](const Coordinates& at, std::size_t done, std::size_t count) {
        multiply_row<T>({a, product.axis_of_terms(0), at, at[ordinal(Axis::Y)]},
                        {b, product.axis_of_terms(1), at, at[ordinal(Axis::X)]}, product.terms(a.shape),
                        {static_cast<T*>(out) + done, count});
      });
    }
  });
}

}  // namespace steep::detail::interp
