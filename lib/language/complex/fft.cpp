// Records Fourier transforms. All of them are made of one primitive, the forward transform of a length that has steps.
//
// - An inverse exchanges the real and the imaginary part, before and after.
// - rfft has zeros for its imaginary part, and cuts the result short.
// - irfft doubles each frequency that stands for its conjugate too, pads with zeros, and takes the real part.
// - A length with a large prime factor goes through Bluestein's algorithm.
#include <fmt/format.h>

#include <bit>
#include <steep/error.hpp>
#include <steep/fft.hpp>

#include "core/ir/fourier/steps.hpp"
#include "lib/language/complex/fft_tables.hpp"
#include "lib/language/complex/parts.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

Complex exchanged(const Complex& z) { return {z.im, z.re}; }

/// By a finite vector along an axis, and so with no care for infinities.
Complex times_table(const Complex& z, const Complex& table, Axis axis) {
  const Complex w =
      on_parts(table, [&](const Value& part) { return reshape(part, with_extent({}, axis, part.shape().width)); });
  return {exactly(fn::fma, z.re, w.re, exactly(fn::negate, exactly(fn::multiply, z.im, w.im))),
          exactly(fn::fma, z.re, w.im, exactly(fn::multiply, z.im, w.re))};
}

/// The first `count` positions of the transform of `z`, which zeros follow up to `length`.
Complex transformed(const Complex& z, Axis axis, std::size_t length, std::size_t count) {
  const Type type = z.re.type();
  const Shape shape = with_extent(z.shape(), axis, count);
  if (shape.size() == 0)
    return on_parts(z, [&](const Value& part) { return with_faults_of(full(type, shape, 0), part); });
  if (length == 1) return z;
  if (!fourier::has_steps(length)) {
    const Chirp chirp(type, length);
    const std::size_t padded = Chirp::padded(length);
    const auto times_chirp = [&](const Complex& line) {
      const std::size_t extent = line.shape()[axis];
      return times_table(line, extent == length ? chirp.factors : slice(chirp.factors, Axis::X, 0, extent, 1), axis);
    };
    const Complex product = times_table(transformed(times_chirp(z), axis, padded, padded), chirp.spectrum, axis);
    return times_chirp(exchanged(transformed(exchanged(product), axis, padded, count)));
  }
  const Value table = twiddles_for(type, length);
  const Operation op(prim::Fourier::of(prim::Transform::of(axis, length, z.shape(), shape)), type);
  const Value both = record(op, prim::stacked(shape), {&z.re, &z.im, &table});
  return {record({prim::Unstack{false}, type}, shape, {&both}), record({prim::Unstack{true}, type}, shape, {&both})};
}

Complex along_each(Complex z, std::span<const Axis> axes) {
  for (const Axis axis : axes) z = transformed(z, axis, z.shape()[axis], z.shape()[axis]);
  return z;
}

/// A division takes far longer than a product, but only a power of two has an exact reciprocal.
Value over(const Value& array, std::size_t count) {
  if (count <= 1) return array;
  if (std::has_single_bit(count)) return exactly(fn::multiply, array, 1 / static_cast<double>(count));
  return exactly(fn::divide, array, count);
}

/// `shape` has the lengths of the transform. Gives the product of those.
std::size_t checked_lengths(std::string_view operation, const Shape& shape, AxisList axes) {
  if (std::empty(axes)) throw ArgumentError(fmt::format("{}: the list of axes is empty", operation));
  distinct_axes(operation, axes);
  // Bluestein's algorithm may pad it to almost three times as much.
  constexpr std::size_t kLongestChirp = prim::Transform::kLongest / 3;
  std::size_t product = 1;
  for (const Axis axis : axes) {
    const std::size_t length = shape[axis];
    if (length == 0)
      throw ShapeError(fmt::format("{}: the {} is 0, and so has no transform", operation, name_of(axis)));
    if (const std::size_t most = fourier::has_steps(length) ? prim::Transform::kLongest : kLongestChirp; length > most)
      throw ShapeError(fmt::format("{}: the {} is {}, but the limit is {}", operation, name_of(axis), length, most));
    product *= length;
  }
  return product;
}

}  // namespace

Complex fft(const Complex& z, AxisList axes) {
  checked_lengths("fft", z.shape(), axes);
  return along_each(z, axes);
}

Complex ifft(const Complex& z, AxisList axes) {
  const std::size_t count = checked_lengths("ifft", z.shape(), axes);
  return on_parts(exchanged(along_each(exchanged(z), axes)), [&](const Value& part) { return over(part, count); });
}

Complex rfft(const Value& array, AxisList axes) {
  checked_lengths("rfft", array.shape(), axes);
  const Axis axis = *axes.begin();
  const std::size_t length = array.shape()[axis];
  const Complex half = transformed(convert(array, ComplexType{array.type()}), axis, length, length / 2 + 1);
  return along_each(half, std::span(axes).subspan(1));
}

Value irfft(const Complex& z, std::size_t length, AxisList axes) {
  const Axis axis = std::empty(axes) ? Axis::X : *axes.begin();
  const std::size_t count = checked_lengths("irfft", with_extent(z.shape(), axis, length), axes);
  if (z.shape()[axis] != length / 2 + 1) {
    throw ShapeError(fmt::format("irfft: a length of {} needs a {} of {}, but the shape is {}", length, name_of(axis),
                                 length / 2 + 1, to_string(z.shape())));
  }
  const Complex half = exchanged(along_each(exchanged(z), std::span(axes).subspan(1)));
  const Type type = z.re.type();
  const Value k = iota(Type::I64, axis, with_extent({}, axis, z.shape()[axis]));
  const Value has_conjugate =
      exactly(fn::bit_and, exactly(fn::isgreater, k, 0), exactly(fn::isless, k, (length + 1) / 2));
  const auto doubled = [&](const Value& part, const Operand& alone) {
    return apply_exact(fn::cond, type, {has_conjugate, exactly(fn::add, part, part), alone});
  };
  return over(transformed({doubled(half.im, 0), doubled(half.re, half.re)}, axis, length, length).im, count);
}

}  // namespace steep::detail
