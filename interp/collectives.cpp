// The plainest loop for each operation that needs whole arrays.
#include "interp/collectives.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/ir/order.hpp"
#include "core/ir/scalar.hpp"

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
void scan(const Source& source, AxisSet axis, T* out) {
  const auto [inner, length, outer] = Split(source.shape, axis);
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
void scatter(Reducer reducer, const Source& base, const Source& flat, const Source& values, T* out) {
  std::copy_n(base.as<T>(), base.shape.size(), out);
  for (std::size_t i = 0; i < flat.shape.size(); ++i) {
    const auto to = static_cast<std::size_t>(flat.as<std::int64_t>()[i]);
    if (to >= base.shape.size()) continue;
    const T value = values.as<T>()[values.shape.size() == 1 ? 0 : i];
    out[to] = reducer == Reducer::Replace ? value
              : reducer == Reducer::Sum   ? scalar::add(out[to], value)
                                          : scalar::maximum(out[to], value);
  }
}

/// One of an operand's matrices. A single one serves every product.
template <class T>
struct Matrix {
  Matrix(const Source& source, std::size_t number, bool transposed)
      : data(source.as<T>() + number * source.shape.width * source.shape.height % source.shape.size()),
        row_step(transposed ? 1 : source.shape.width),
        column_step(transposed ? source.shape.width : 1) {}
  T operator()(std::size_t row, std::size_t column) const { return data[row * row_step + column * column_step]; }

  const T* data;
  std::size_t row_step, column_step;
};

template <class T>
void multiply(std::uint8_t transposed, const Source& left, const Source& right, const Shape& result, T* out) {
  const std::size_t terms = (transposed & kTransposedA) != 0 ? left.shape.height : left.shape.width;
  std::fill_n(out, result.size(), T{0});
  for (std::size_t number = 0; number < result.depth * result.batch; ++number) {
    const Matrix<T> a(left, number, (transposed & kTransposedA) != 0),
        b(right, number, (transposed & kTransposedB) != 0);
    for (std::size_t y = 0; y < result.height; ++y, out += result.width) {
      for (std::size_t k = 0; k < terms; ++k) {
        const T factor = a(y, k);
        for (std::size_t x = 0; x < result.width; ++x) out[x] = scalar::add(out[x], scalar::multiply(factor, b(k, x)));
      }
    }
  }
}

}  // namespace

void run_collective(const Operation& op, std::span<const Source> operands, const Shape& result, void* out) {
  with_type(operands[0].type, [&]<class T>(T) {
    if (op.kind == Kind::Sort) return sort(operands[0], static_cast<T*>(out));
    if (op.kind == Kind::Argsort) return argsort<T>(operands[0], static_cast<std::int64_t*>(out));
    if constexpr (!std::same_as<T, bool>) {
      if (op.kind == Kind::Scan) return scan(operands[0], op.axes, static_cast<T*>(out));
      if (op.kind == Kind::Scatter)
        return scatter(op.reducer(), operands[0], operands[1], operands[2], static_cast<T*>(out));
      multiply(op.detail, operands[0], operands[1], result, static_cast<T*>(out));
    }
  });
}

}  // namespace steep::detail::interp
