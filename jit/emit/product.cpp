// Lowers a small matrix product: each lane adds up the terms of one element, in the order of core/ir/order.hpp.
//
//     float total = 0;
//     for (int term = 0; term < width; ++term) total = fma(a[y * width + term], b[term * columns + x], total);
#include <cstdint>
#include <optional>

#include "jit/emit/element.hpp"

namespace steep::detail::jit {
namespace {

// A sum whose length is a literal of at most this is unrolled, so that operands in private memory can be registers.
constexpr std::int64_t kMostUnrolledTerms = 32;

/// What operand k gives to a term: an element of the left matrix's row, or of the right one's column.
Value factor_of(prim::Product product, const Element& element, std::size_t k, const Value& term) {
  const Axis of_terms = product.axis_of_terms(k), of_result = k == 0 ? Axis::Y : Axis::X;
  const bool is_transposed = of_terms == of_result;
  const auto coordinate = [&](Axis axis) { return axis == of_terms ? Index{term} : element.coordinate(of_result); };
  return element.now_at(k, element.locator.moved(element.position, element.operand(k),
                                                 is_transposed ? kMatrixAxes : only(of_terms), coordinate));
}

}  // namespace

Value multiply_matrices(prim::Product product, const Element& element) {
  Code& code = element.code;
  const Type type = element.op.type;
  const Value terms = element.kernel.signature.extent(element.operand(0), product.axis_of_terms(0));
  const std::optional<std::int64_t> known = small_integer(terms);

  Block* const before = code.enter(element.body());
  Value total = code.variable(code.new_name("total"), {type, element.position.is_uniform() ? 1 : element.lanes.width},
                              literal(type, 0));
  {
    const Value term = code.counter(code.new_name("term"), code.index_type());
    const Unroll unroll = known && *known <= kMostUnrolledTerms ? kUnrollFully : Unroll{};
    const Scope loop(code, For{term, 0, term < terms, term + 1, unroll});
    const Value left = factor_of(product, element, 0, term), right = factor_of(product, element, 1, term);
    code.assign(total, code.apply(is_real(type) ? fn::fma : fn::mad24, {left, right, code.read(total)}));
  }
  code.enter(before);
  return total;
}

}  // namespace steep::detail::jit
