// The interpreter's entry for each primitive that needs whole arrays: the plainest loop that there is.
#include "interp/whole_arrays.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/ir/order.hpp"
#include "core/ir/primitives.hpp"
#include "core/ir/scalar.hpp"
#include "interp/fourier.hpp"
#include "interp/product.hpp"

namespace steep::detail::interp {
namespace {

template <class T>
void scan_in_place(T* line, std::size_t length, std::size_t stride) {
  using order::kScanBlock;
  for (std::size_t i = 1; i < length; ++i) {
    if (i % kScanBlock != 0) line[i * stride] = scalar::add(line[(i - 1) * stride], line[i * stride]);
  }
  if (length <= kScanBlock) return;
  // The last block's total is before no element.
  std::vector<T> totals((length - 1) / kScanBlock);
  for (std::size_t block = 0; block < totals.size(); ++block)
    totals[block] = line[((block + 1) * kScanBlock - 1) * stride];
  scan_in_place(totals.data(), totals.size(), 1);
  for (std::size_t i = kScanBlock; i < length; ++i) {
    line[i * stride] = scalar::add(totals[i / kScanBlock - 1], line[i * stride]);
  }
}

template <class T>
void entry(prim::Scan scan, std::span<const Source> operands, const Shape&, void* result) {
  const Source& source = operands[0];
  const auto [inner, length, outer] = Split(source.shape, only(scan.axis));
  T* const out = static_cast<T*>(result);
  std::copy_n(source.as<T>(), source.shape.size(), out);
  for (std::size_t block = 0; block < outer; ++block) {
    for (std::size_t i = 0; i < inner; ++i) scan_in_place(out + block * length * inner + i, length, inner);
  }
}

template <class T>
bool sorts_before(T a, T b) {
  if constexpr (std::floating_point<T>) {
    if (std::isnan(b)) return !std::isnan(a);
  }
  return a < b;
}

template <class T>
void sort(const Source& source, T* out) {
  T* const end = std::copy_n(source.as<T>(), source.shape.size(), out);
  for (T* row = out; row != end; row += source.shape.width) {
    std::stable_sort(row, row + source.shape.width, [](T a, T b) { return sorts_before(a, b); });
  }
}

template <class T>
void argsort(const Source& source, std::int64_t* out) {
  const std::size_t width = source.shape.width;
  for (std::size_t first = 0; first < source.shape.size(); first += width) {
    const T* const row = source.as<T>() + first;
    std::iota(out + first, out + first + width, 0);
    std::stable_sort(out + first, out + first + width,
                     [&](std::int64_t a, std::int64_t b) { return sorts_before(row[a], row[b]); });
  }
}

template <class T>
void entry(prim::Sort attributes, std::span<const Source> operands, const Shape&, void* result) {
  if (attributes.gives_positions) return argsort<T>(operands[0], static_cast<std::int64_t*>(result));
  sort(operands[0], static_cast<T*>(result));
}

template <class T>
void entry(prim::Select, std::span<const Source> operands, const Shape& shape, void* result) {
  const Source& source = operands[0];
  const auto is_less = [](T a, T b) { return a == b ? scalar::beats_as_min(a, b) : sorts_before(a, b); };
  T* out = static_cast<T*>(result);
  std::vector<T> row(source.shape.width);
  for (std::size_t first = 0; first < source.shape.size(); first += row.size()) {
    std::copy_n(source.as<T>() + first, row.size(), row.begin());
    for (const Source& rank : operands.subspan(1, shape.width)) {
      const auto wanted = row.begin() + *rank.as<std::int64_t>();
      std::nth_element(row.begin(), wanted, row.end(), is_less);
      *out++ = *wanted;
    }
  }
}

template <class T>
void entry(prim::MatMul product, std::span<const Source> operands, const Shape& result, void* out) {
  multiply_matrices(product, operands[0], operands[1], result, {0, result.size()}, out);
}

template <class T>
void entry(prim::Fourier fourier, std::span<const Source> operands, const Shape& result, void* out) {
  transform_lines(fourier.transform(), operands, result, out);
}

}  // namespace

void compute_whole(const Operation& op, std::span<const Source> operands, const Shape& result, void* out) {
  visit(op, [&]<class P>(const P& primitive) {
    with_type(operands[0].type, [&]<class T>(T) {
      if constexpr (kFillsArray<P> && !std::same_as<P, prim::Scatter> && !std::same_as<T, bool>) {
        entry<T>(primitive, operands, result, out);
      } else {
        throw_unexpected(op);
      }
    });
  });
}

}  // namespace steep::detail::interp
