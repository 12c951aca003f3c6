// Records products along an axis, and running products, as trees of complex multiplications.
//
// Both multiply neighbours 2k and 2k + 1, and carry an odd one up. So their order depends on the length alone.
#include <steep/complex/reduce.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/complex/parts.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

/// Both have one shape.
Complex product_of(const Complex& a, const Complex& b) { return multiply(a.re.type(), a, b); }

Complex joined(const Complex& first, const Complex& second, Axis axis) {
  return {concat({first.re, second.re}, axis), concat({first.im, second.im}, axis)};
}

/// It leaves out an odd last element.
Complex products_of_pairs(const Complex& z, Axis axis) {
  const std::size_t end = z.shape()[axis] / 2 * 2;
  return product_of(slice(z, axis, 0, end, 2), slice(z, axis, 1, end, 2));
}

Complex product_along(Complex z, Axis axis) {
  if (z.shape()[axis] == 0) {
    const Complex one = full(ComplexType{z.re.type()}, with_extent(z.shape(), axis, 1), 1);
    return on_parts(one, [&](const Value& part) { return with_faults_of(part, z.re, z.im); });
  }
  for (std::size_t length = z.shape()[axis]; length > 1; length = z.shape()[axis]) {
    const Complex pairs = products_of_pairs(z, axis);
    z = length % 2 == 0 ? pairs : joined(pairs, slice(z, axis, length - 1, length, 1), axis);
  }
  return z;
}

}  // namespace

Complex product(const Complex& z, std::initializer_list<Axis> axes) {
  const AxisSet listed = distinct_axes("product", axes);
  Complex result = z;
  for (const Axis axis : kAxes)
    if (has(listed, axis)) result = product_along(result, axis);
  return result;
}

Complex cumprod(const Complex& z, Axis axis) {
  const std::size_t length = z.shape()[axis];
  if (length <= 1) return z;
  // Each position takes the running product of the pairs that end at or before it. An even one is in no such pair.
  const Complex of_pairs = cumprod(products_of_pairs(z, axis), axis);
  const Complex earlier = on_parts(of_pairs, [&](const Value& part) {
    return slice(pad(repeat(part, axis, 2), axis, 1, 0, Edge::Clamp), axis, 0, length, 1);
  });
  const Type part = z.re.type();
  const Value position = iota(Type::I64, axis, with_extent({}, axis, length));
  const Complex later = choose(part, exactly(fn::bit_and, position, 1), earlier, product_of(earlier, z));
  return choose(part, position, later, z);
}

}  // namespace steep::detail
