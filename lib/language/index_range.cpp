// Interval arithmetic on the graph, which keeps a base and strides for as long as they describe the index.
#include "lib/language/index_range.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/ir/primitives.hpp"
#include "core/ir/scalar.hpp"

namespace steep::detail {
namespace {

using scalar::Int128;
using Term = AffineIndex::Term;

// Within this, no sum of two bounds or strides overflows.
constexpr std::int64_t kLargest = std::int64_t{1} << 60;

bool is_bounded(const IndexRange& range) { return range.low > -kLargest && range.high < kLargest; }
bool is_constant(const IndexRange& range) { return range.low == range.high; }
IndexRange from_affine(const AffineIndex& affine) { return {affine.low(), affine.high(), affine}; }

IndexRange counting(Term term) { return term.count == 1 ? from_affine({}) : from_affine({0, {term}}); }

/// A 64-bit integer, like a real number, has the bounds that stand for "unknown".
IndexRange range_of_type(Type type) {
  return with_type(type, []<class T>(T) -> IndexRange {
    if constexpr (std::integral<T> && sizeof(T) < 8)
      return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
    return {};
  });
}

IndexRange range_of_number(Number number) {
  if (is_real(number.type) || (number.type == Type::U64 && number.bits > INT64_MAX)) return {};
  return from_affine({as_integer(number)});
}

IndexRange sum(const IndexRange& a, const IndexRange& b) {
  if (!a.affine || !b.affine) return {a.low + b.low, a.high + b.high};
  AffineIndex total{a.affine->base + b.affine->base, a.affine->terms};
  const auto key = [](const Term& term) { return std::tuple(term.counter ? (*term.counter)->scope : 0, term.axis); };
  for (const Term& term : b.affine->terms) {
    const auto same = std::ranges::find(total.terms, key(term), key);
    if (same == total.terms.end()) {
      total.terms.push_back(term);
    } else {
      same->stride += term.stride;
    }
  }
  std::erase_if(total.terms, [](const Term& term) { return term.stride == 0; });
  std::ranges::sort(total.terms, {}, key);
  return from_affine(total);
}

IndexRange product(const IndexRange& a, const IndexRange& b) {
  const auto [low, high] =
      std::minmax({Int128{a.low} * b.low, Int128{a.low} * b.high, Int128{a.high} * b.low, Int128{a.high} * b.high});
  if (low <= -kLargest || high >= kLargest) return {};
  if (low == high) return from_affine({static_cast<std::int64_t>(low)});
  const IndexRange &varying = is_constant(b) ? a : b, &factor = is_constant(b) ? b : a;
  if (!varying.affine || !is_constant(factor)) return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
  AffineIndex scaled = *varying.affine;
  scaled.base *= factor.low;
  for (Term& term : scaled.terms) term.stride *= factor.low;
  return from_affine(scaled);
}

IndexRange lesser(const IndexRange& a, const IndexRange& b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high)};
}
IndexRange greater(const IndexRange& a, const IndexRange& b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

IndexRange of_function(const Operation& op, const std::array<IndexRange, Node::kInlineOperands>& in) {
  const auto& [a, b, c] = in;
  if (op.is(fn::copy) || op.is(cast_function(op.type))) return a;
  if (op.is(fn::min)) return lesser(a, b);
  if (op.is(fn::max)) return greater(a, b);
  if (op.is(fn::clamp)) return lesser(greater(a, b), c);
  if (op.is(fn::cond)) return {std::min(b.low, c.low), std::max(b.high, c.high)};
  if (op.is(fn::bit_and) && b.low >= 0) return {0, b.high};
  if (op.is(fn::modulo) && a.low >= 0 && b.low > 0) return {0, b.high - 1};
  if (op.is(fn::divide) && a.low >= 0 && b.low > 0) return {a.low / b.high, a.high / b.low};
  if (!is_bounded(a)) return {};
  if (op.is(fn::negate)) return product(a, from_affine({-1}));
  if (op.is(fn::abs)) return {0, std::max(-a.low, a.high)};
  if (!is_bounded(b)) return {};
  if (op.is(fn::add)) return sum(a, b);
  if (op.is(fn::subtract)) return sum(a, product(b, from_affine({-1})));
  return op.is(fn::multiply) ? product(a, b) : IndexRange{};
}

/// `visits` bounds the work, and so the depth.
IndexRange of_node(Node& node, int& visits) {
  const Operation& op = node.op;
  if (op.is<prim::Constant>()) return range_of_number({op.type, node.numbers[0]});
  IndexRange range;
  if (op.is<prim::Iota>()) range = counting({1, node.shape[op.as<prim::Iota>().axis], op.as<prim::Iota>().axis});
  if (op.is<prim::Counter>() && node.numbers[0] != 0) range = counting({1, node.numbers[0], Axis::X, &node});
  // A u64 may lie beyond the bounds that stand for "unknown".
  const Type domain = op.is<prim::Elementwise>() ? op.as<prim::Elementwise>().domain : op.type;
  const bool only_checks = op.is<prim::Check>() || op.is<prim::WithFault>() || op.is<prim::Rewritten>();
  const bool follows = (op.is<prim::Elementwise>() || only_checks) && !is_real(domain) && domain != Type::U64;
  const bool goes_on = follows && op.type != Type::Bool && --visits > 0;
  if (const auto operands = goes_on ? first_operands_of(node) : std::nullopt) {
    std::array<IndexRange, Node::kInlineOperands> in;
    for (std::size_t k = 0, numbers = 0; k < (only_checks ? 1 : node.arity); ++k)
      in[k] = (*operands)[k] ? of_node(*(*operands)[k], visits) : range_of_number(node.number(numbers++));
    range = only_checks ? in[0] : of_function(op, in);
  }
  const IndexRange whole = range_of_type(op.type);
  const bool wraps = range.low < (op.type == Type::U64 ? 0 : whole.low) || range.high > whole.high;
  return wraps || is_real(op.type) || op.type == Type::Bool ? whole : range;
}

}  // namespace

IndexRange range_of(const Value& index) {
  int visits = 128;
  return is_real(index.type()) ? IndexRange{} : of_node(index.node(), visits);
}

bool is_flat_order(const AffineIndex& affine, const Shape& shape) {
  AffineIndex flat;
  for (const Axis axis : kAxes) {
    const auto stride = static_cast<std::int64_t>(stride_of(shape, axis));
    if (shape[axis] > 1) flat.terms.push_back({stride, shape[axis], axis});
  }
  return affine == flat;
}

}  // namespace steep::detail
