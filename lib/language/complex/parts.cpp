// Makes complex arrays, and records the views and writes that treat both parts alike.
#include "lib/language/complex/parts.hpp"

#include <steep/complex/array.hpp>
#include <steep/indexing.hpp>
#include <steep/range.hpp>

#include "lib/language/compose.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

/// If the write to either part throws, neither has changed.
template <class Write>
void write_both(Complex& variable, Write write) {
  Body both("a write to a complex array", Body::Kind::Undoable);
  write(variable.re, &Complex::re);
  write(variable.im, &Complex::im);
  both.keep_changes();
}

}  // namespace

Complex make_complex(Type part, const Operand& re, const Operand& im) {
  const auto array = [&](const Operand& given) {
    return given.array != nullptr ? convert(*given.array, part) : full(part, {}, given.number);
  };
  const Complex z{array(re), array(im)};
  const Shape shape = broadcast("make_complex", z.re.shape(), z.im.shape());
  return on_parts(z, [&](const Value& each) { return spread(each, shape); });
}

Complex convert(const Value& real, ComplexType type) {
  return {convert(real, type.part), with_faults_of(full(type.part, real.shape(), 0), real)};
}

Complex convert(const Complex& z, ComplexType type) { return {convert(z.re, type.part), convert(z.im, type.part)}; }

Complex full(ComplexType type, const Shape& shape, ComplexNumber number) {
  return {full(type.part, shape, number.re), full(type.part, shape, number.im)};
}

Complex iota(ComplexType type, Axis axis, const Shape& shape) { return convert(iota(type.part, axis, shape), type); }

Complex slice(const Complex& z, Axis axis, std::size_t begin, std::size_t end, std::size_t step) {
  return on_parts(z, [&](const Value& part) { return slice(part, axis, begin, end, step); });
}

Complex read_box(const Complex& z, const Selection& selection) {
  return on_parts(z, [&](const Value& part) { return read_box(part, selection); });
}

void write_box(Complex& variable, const Selection& selection, const Complex& values) {
  write_both(variable, [&](Value& target, auto part) { write_box(target, selection, values.*part); });
}

void add_to_box(Complex& variable, const Selection& selection, const Complex& values) {
  write_both(variable, [&](Value& target, auto part) { add_to_box(target, selection, values.*part); });
}

void write_elements(Complex& variable, const Value& flat, const Complex& values) {
  write_both(variable, [&](Value& target, auto part) { write_elements(target, flat, values.*part); });
}

void add_to_elements(Complex& variable, const Value& flat, const Complex& before, const Complex& values) {
  write_both(variable, [&](Value& target, auto part) { add_to_elements(target, flat, before.*part, values.*part); });
}

Value interleaved(const Complex& z) {
  const Shape shape = with_extent(z.shape(), Axis::X, 2 * z.shape().width);
  const Shape column(1, z.shape().size());
  return reshape(concat({reshape(z.re, column), reshape(z.im, column)}, Axis::X), shape);
}

Complex deinterleaved(const Value& pairs) {
  const std::size_t width = pairs.shape().width;
  return {slice(pairs, Axis::X, 0, width, 2), slice(pairs, Axis::X, std::min<std::size_t>(1, width), width, 2)};
}

}  // namespace steep::detail
