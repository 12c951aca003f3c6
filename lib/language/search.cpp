// Records binary searches in sorted rows, and the linear interpolation that follows one.
#include <fmt/format.h>

#include <bit>
#include <steep/error.hpp>
#include <steep/numeric.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/fold.hpp"

namespace steep::detail {
namespace {

/// Reads within each row, at a position that is inside it.
Value in_rows(const Value& rows, const Value& position, const Shape& shape) {
  return record({prim::Gather{Bounds::Clamp}, rows.type()}, shape, {&rows, &position});
}

/// For each element of a shape, how many elements at the start of its row pass a test. Each pass of the loop settles
/// one bit of that count, so all elements take the same passes, and a new length builds nothing.
template <class Test>
Value count_leading(const Value& rows, const Shape& shape, Test passes_test) {
  const std::size_t length = rows.shape().width;
  const Type type = index_type_for(2 * length);
  const auto bits = static_cast<std::size_t>(std::bit_width(length));
  return fold_passes(bits, full(type, shape, 0), [&](const Value& count, const Value& pass) {
    const Value bit = exactly(fn::shift_right, std::bit_floor(length), convert(pass, type));
    const Value more = exactly(fn::min, exactly(fn::add, count, bit), length);
    return exactly(fn::cond, passes_test(in_rows(rows, exactly(fn::subtract, more, 1), shape)), more, count);
  });
}

/// NumPy's formula, with its second try for infinite values.
Value on_segment(const Value& x, const Value& x0, const Value& y0, const Value& x1, const Value& y1) {
  const auto call = [&](const Function& function, const Value& a, const Value& b) {
    return apply(function, x.type(), {a, b});
  };
  const Value rise = call(fn::subtract, y1, y0), run = call(fn::subtract, x1, x0);
  const Value slope = call(fn::divide, rise, run);
  const Value from_left = call(fn::add, call(fn::multiply, slope, call(fn::subtract, x, x0)), y0);
  const Value from_right = call(fn::add, call(fn::multiply, slope, call(fn::subtract, x, x1)), y1);
  const Value is_level = exactly(fn::bit_and, exactly(fn::isnan, from_right), exactly(fn::isequal, y0, y1));
  const Value second_try =
      exactly(fn::cond, exactly(fn::bit_or, is_level, exactly(fn::isequal, x, x0)), y0, from_right);
  return exactly(fn::cond, exactly(fn::isnan, from_left), second_try, from_left);
}

}  // namespace

Value searchsorted(const Value& sorted, const Value& values) {
  const Shape shape = broadcast("searchsorted", values.shape(), sorted.shape(), all_but(Axis::X));
  if (sorted.shape().width == 0 || shape.size() == 0) return with_faults_of(full(Type::I64, shape, 0), sorted, values);
  const auto is_below = [&](const Value& element) {
    if (!is_real(element.type())) return exactly(fn::isless, element, values);
    // Every number is below a NaN, and a NaN is below nothing.
    const Value is_not_below = exactly(fn::isgreaterequal, element, values);
    return exactly(fn::bit_not, exactly(fn::bit_or, is_not_below, exactly(fn::isnan, element)));
  };
  return convert(count_leading(sorted, shape, is_below), Type::I64);
}

Value interpolate(const Value& x, const Value& xs, const Value& ys) {
  const std::size_t points = xs.shape().width;
  if (points == 0 || points != ys.shape().width) {
    throw ShapeError(fmt::format("interp: xs has a width of {} and ys of {}, but they need the same, of 1 or more",
                                 points, ys.shape().width));
  }
  const Shape searched = broadcast("interp", x.shape(), xs.shape(), all_but(Axis::X));
  const Shape shape = broadcast("interp", searched, ys.shape(), all_but(Axis::X));
  if (shape.size() == 0) return with_faults_of(with_faults_of(full(x.type(), shape, 0), ys), x, xs);
  if (points == 1) return with_faults_of(spread(ys, shape), x, xs);

  // A point belongs to the segment on its right, which then gives the derivative there.
  const Value reached =
      count_leading(xs, searched, [&](const Value& knot) { return exactly(fn::islessequal, knot, x); });
  const Value right = exactly(fn::clamp, reached, 1, points - 1), left = exactly(fn::subtract, right, 1);
  const Value x0 = in_rows(xs, left, searched), x1 = in_rows(xs, right, searched);
  const Value y0 = in_rows(ys, left, shape), y1 = in_rows(ys, right, shape);
  Value y = on_segment(x, x0, y0, x1, y1);
  y = exactly(fn::cond, exactly(fn::isless, x, x0), y0, y);
  y = exactly(fn::cond, exactly(fn::isgreaterequal, x, x1), y1, y);
  return exactly(fn::cond, exactly(fn::isnan, x), x, y);
}

}  // namespace steep::detail
