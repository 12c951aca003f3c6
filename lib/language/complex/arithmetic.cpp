// Records complex arithmetic as work on the parts.
#include <steep/complex/arithmetic.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

/// An error names the operation that the user wrote, and not one of those that it is made of.
void require_broadcast(std::string_view operation, const ComplexOperand& a, const ComplexOperand& b) {
  if (a.re.array != nullptr && b.re.array != nullptr) broadcast(operation, a.re.array->shape(), b.re.array->shape());
}

Operand imaginary_part(const ComplexOperand& z) { return z.im.value_or(Operand(0)); }

/// `row` gives the real part of a product or a quotient. That of -i a is the imaginary part.
Complex by_real_parts(const Function& row, Type part, const ComplexOperand& a, const ComplexOperand& b) {
  const Value minus_re = apply(fn::negate, part, {a.re});
  return {apply(row, part, {a.re, imaginary_part(a), b.re, imaginary_part(b)}),
          apply(row, part, {imaginary_part(a), minus_re, b.re, imaginary_part(b)})};
}

Complex scaled_by(const Function& function, Type part, const ComplexOperand& z, const Operand& real) {
  return {apply(function, part, {z.re, real}), apply(function, part, {imaginary_part(z), real})};
}

}  // namespace

Complex add(Type part, const ComplexOperand& a, const ComplexOperand& b) {
  const Value re = apply(fn::add, part, {a.re, b.re});
  if (a.im && b.im) return {re, apply(fn::add, part, {*a.im, *b.im})};
  return make_complex(part, re, imaginary_part(a.im ? a : b));
}

Complex subtract(Type part, const ComplexOperand& a, const ComplexOperand& b) {
  const Value re = apply(fn::subtract, part, {a.re, b.re});
  if (!b.im) return make_complex(part, re, imaginary_part(a));
  return make_complex(part, re, a.im ? apply(fn::subtract, part, {*a.im, *b.im}) : apply(fn::negate, part, {*b.im}));
}

Complex multiply(Type part, const ComplexOperand& a, const ComplexOperand& b) {
  static const Function& row = find_function("complex_product");
  require_broadcast("multiply", a, b);
  if (!a.im) return scaled_by(fn::multiply, part, b, a.re);
  return b.im ? by_real_parts(row, part, a, b) : scaled_by(fn::multiply, part, a, b.re);
}

Complex divide(Type part, const ComplexOperand& a, const ComplexOperand& b) {
  static const Function& row = find_function("complex_quotient");
  require_broadcast("divide", a, b);
  return b.im ? by_real_parts(row, part, a, b) : scaled_by(fn::divide, part, a, b.re);
}

Complex choose(Type part, const Value& test, const ComplexOperand& yes, const ComplexOperand& no) {
  const Value re = apply(fn::cond, part, {test, yes.re, no.re});
  return make_complex(part, re, apply(fn::cond, part, {test, imaginary_part(yes), imaginary_part(no)}));
}

Value are_equal(Type part, const ComplexOperand& a, const ComplexOperand& b) {
  return exactly(fn::bit_and, apply(fn::isequal, part, {a.re, b.re}),
                 apply(fn::isequal, part, {imaginary_part(a), imaginary_part(b)}));
}

}  // namespace steep::detail
