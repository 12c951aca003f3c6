// Records convolutions: a few taps as a stencil of shifts, and more as loops over a padded array.
//
// Either way an element starts from +0, and takes one fma for each tap in the taps' flat order.
#include <fmt/format.h>

#include <array>
#include <steep/error.hpp>
#include <steep/numeric.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/fold.hpp"

namespace steep::detail {
namespace {

// A stencil's kernel grows with its taps, and a loop's does not. This admits 5 x 5 and 3 x 3 x 3.
constexpr std::size_t kMostStencilTaps = 27;

constexpr std::array kTapAxes{Axis::Z, Axis::Y, Axis::X};

/// The tap that meets an element's own position, along an axis of `count`.
std::size_t centre_of(std::size_t count) { return (count - 1) / 2; }

Value with_term(const Value& total, const Value& tap, const Value& elements) {
  if (is_real(total.type())) return exactly(fn::fma, tap, elements, total);
  return exactly(fn::add, exactly(fn::multiply, tap, elements), total);
}

/// The array as each tap sees it, in the taps' flat order.
std::vector<Value> shifts_for(const Value& array, const Shape& taps, Edge edge) {
  std::vector<Value> views{array};
  for (const Axis axis : kTapAxes) {
    std::vector<Value> next;
    for (const Value& view : views) {
      for (std::size_t k = 0; k < taps[axis]; ++k) {
        const auto by = static_cast<std::ptrdiff_t>(k) - static_cast<std::ptrdiff_t>(centre_of(taps[axis]));
        next.push_back(by == 0 ? view : shift(view, axis, by, edge));
      }
    }
    views = std::move(next);
  }
  return views;
}

Value by_stencil(Value total, const Value& array, const Value& taps, Edge edge) {
  const std::vector<Value> views = shifts_for(array, taps.shape(), edge);
  const Value row = reshape(taps, {views.size(), 1, 1, taps.shape().batch});
  for (std::size_t k = 0; k < views.size(); ++k) total = with_term(total, slice(row, Axis::X, k, k + 1, 1), views[k]);
  return total;
}

/// An array, and flat indices into it. They stay affine, so that tiles know which part they need.
struct Cursor {
  /// At each position of a box in the array's first corner.
  static Cursor over(const Value& array, const Shape& box) {
    Cursor cursor{array, record_constant(std::int64_t{0})};
    for (const Axis axis : kAxes) {
      if (box[axis] > 1) cursor = cursor.moved(axis, iota(Type::I64, axis, with_extent({}, axis, box[axis])));
    }
    return cursor;
  }
  Cursor moved(Axis axis, const Value& by) const {
    return {array, exactly(fn::add, flat, exactly(fn::multiply, by, stride_of(array.shape(), axis)))};
  }
  Value read() const { return gather(array, flat, std::nullopt); }

  Value array, flat;
};

/// One loop for each of `axes` along which there are several taps.
Value nested_loops(const Value& total, const Cursor& elements, const Cursor& taps, std::span<const Axis> axes) {
  if (axes.empty()) return with_term(total, taps.read(), elements.read());
  const Axis axis = axes.front();
  const std::size_t count = taps.array.shape()[axis];
  if (count == 1) return nested_loops(total, elements, taps, axes.subspan(1));
  return fold_passes(count, total, [&](const Value& so_far, const Value& k) {
    const Cursor behind = elements.moved(axis, exactly(fn::subtract, count - 1, k));
    return nested_loops(so_far, behind, taps.moved(axis, k), axes.subspan(1));
  });
}

Value by_loops(const Value& total, const Value& array, const Value& taps, Edge edge) {
  Value padded = array;
  for (const Axis axis : kTapAxes) {
    const std::size_t count = taps.shape()[axis];
    padded = pad(padded, axis, count - 1 - centre_of(count), centre_of(count), edge);
  }
  return nested_loops(total, Cursor::over(padded, array.shape()), Cursor::over(taps, reduced(taps.shape(), kItemAxes)),
                      kTapAxes);
}

}  // namespace

Value convolve(const Value& array, const Value& taps, Edge edge) {
  const std::size_t count = extent_of(taps.shape(), kItemAxes);
  if (count == 0) throw ShapeError(fmt::format("convolve: the shape {} has no taps", to_string(taps.shape())));
  const Value zeros = full(array.type(), broadcast("convolve", array.shape(), taps.shape(), only(Axis::Batch)), 0);
  if (zeros.shape().size() == 0) return with_faults_of(zeros, array, taps);
  return count <= kMostStencilTaps ? by_stencil(zeros, array, taps, edge) : by_loops(zeros, array, taps, edge);
}

}  // namespace steep::detail
