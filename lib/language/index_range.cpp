// Interval arithmetic on the graph, which keeps a base and strides for as long as they describe the index.
#include "lib/language/index_range.hpp"

#include <algorithm>
#include <tuple>

#include "core/ir/scalar.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

using scalar::Int128;
using Term = AffineIndex::Term;

// Within this, no sum of two bounds or strides overflows.
constexpr std::int64_t kLargest = std::int64_t{1} << 60;

bool is_bounded(const IndexRange& range) { return range.low > -kLargest && range.high < kLargest; }
bool is_constant(const IndexRange& range) { return range.low == range.high; }
IndexRange exactly(const AffineIndex& affine) { return {affine.low(), affine.high(), affine}; }

IndexRange counting(Term term) { return term.count == 1 ? exactly({}) : exactly({0, {term}}); }

IndexRange range_of_type(Type type) {
  if (type == Type::Bool) return {0, 1};
  if (type == Type::I32) return {INT32_MIN, INT32_MAX};
  return type == Type::U32 ? IndexRange{0, UINT32_MAX} : IndexRange{};
}

IndexRange range_of_number(Type type, std::uint64_t bits) {
  if (is_real(type) || (type == Type::U64 && bits > INT64_MAX)) return {};
  return exactly({type == Type::I32 ? from_bits<std::int32_t>(bits) : from_bits<std::int64_t>(bits)});
}

IndexRange sum(const IndexRange& a, const IndexRange& b) {
  if (!a.affine || !b.affine) return {a.low + b.low, a.high + b.high};
  AffineIndex total{a.affine->base + b.affine->base, a.affine->terms};
  const auto key = [](const Term& term) { return std::tuple(term.loop, term.axis); };
  for (const Term& term : b.affine->terms) {
    const auto same = std::ranges::find(total.terms, key(term), key);
    same == total.terms.end() ? total.terms.push_back(term) : void(same->stride += term.stride);
  }
  std::erase_if(total.terms, [](const Term& term) { return term.stride == 0; });
  std::ranges::sort(total.terms, {}, key);
  return exactly(total);
}

IndexRange product(const IndexRange& a, const IndexRange& b) {
  const auto [low, high] =
      std::minmax({Int128{a.low} * b.low, Int128{a.low} * b.high, Int128{a.high} * b.low, Int128{a.high} * b.high});
  if (low <= -kLargest || high >= kLargest) return {};
  if (low == high) return exactly({static_cast<std::int64_t>(low)});
  const IndexRange &varying = is_constant(b) ? a : b, &factor = is_constant(b) ? b : a;
  if (!varying.affine || !is_constant(factor)) return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
  AffineIndex scaled = *varying.affine;
  scaled.base *= factor.low;
  for (Term& term : scaled.terms) term.stride *= factor.low;
  return exactly(scaled);
}

IndexRange lesser(const IndexRange& a, const IndexRange& b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high)};
}
IndexRange greater(const IndexRange& a, const IndexRange& b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

IndexRange of_function(const Operation& op, const std::array<IndexRange, kMostOperands>& in) {
  const std::string_view name = op.function().name;
  const auto& [a, b, c] = in;
  if (name == "copy" || &op.function() == &cast_function(op.type)) return a;
  if (name == "min") return lesser(a, b);
  if (name == "max") return greater(a, b);
  if (name == "clamp") return lesser(greater(a, b), c);
  if (name == "cond") return {std::min(b.low, c.low), std::max(b.high, c.high)};
  if (name == "and" && b.low >= 0) return {0, b.high};
  if (name == "modulo" && a.low >= 0 && b.low > 0) return {0, b.high - 1};
  if (name == "divide" && a.low >= 0 && b.low > 0) return {a.low / b.high, a.high / b.low};
  if (!is_bounded(a)) return {};
  if (name == "negate") return product(a, exactly({-1}));
  if (name == "abs") return {0, std::max(-a.low, a.high)};
  if (!is_bounded(b)) return {};
  if (name == "add") return sum(a, b);
  if (name == "subtract") return sum(a, product(b, exactly({-1})));
  return name == "multiply" ? product(a, b) : IndexRange{};
}

/// `visits` bounds the work, and so the depth.
IndexRange of_node(Node& node, int& visits) {
  const Operation& op = node.op;
  if (op.kind == Kind::Constant) return range_of_number(op.type, node.numbers[0]);
  IndexRange range;
  if (op.kind == Kind::Iota) range = counting({1, node.shape[op.axis()], op.axis()});
  if (op.kind == Kind::Loop && op.arity == 1) range = counting({1, node.numbers[0], Axis::X, &node});
  // A u64 may lie beyond the bounds that stand for "unknown".
  const bool follows = op.kind == Kind::Function && !is_real(op.domain) && op.domain != Type::U64;
  if (const auto operands = follows && op.type != Type::Bool && --visits > 0 ? operands_of(node) : std::nullopt) {
    std::array<IndexRange, kMostOperands> in;
    for (std::size_t k = 0, number = 0; k < op.arity; ++k) {
      const NodeRef& operand = (*operands)[k];
      in[k] = operand ? of_node(*operand, visits) : range_of_number(node.number_types[number], node.numbers[number]);
      number += operand ? 0U : 1U;
    }
    range = of_function(op, in);
  }
  const IndexRange whole = range_of_type(op.type);
  const bool wraps = range.low < (op.type == Type::U64 ? 0 : whole.low) || range.high > whole.high;
  return wraps || is_real(op.type) || op.type == Type::Bool ? whole : range;
}

}  // namespace

IndexRange range_of(const Value& index) {
  int visits = 128;
  return is_real(index.type()) ? IndexRange{} : of_node(seen_through(index.node()), visits);
}

bool is_one_to_one(AffineIndex affine) {
  std::ranges::sort(affine.terms, {}, [](const Term& term) { return std::abs(term.stride); });
  std::int64_t covered = 0;
  for (const Term& term : affine.terms) {
    if (std::abs(term.stride) <= covered) return false;
    covered += std::abs(term.reach());
  }
  return true;
}

bool is_flat_order(const AffineIndex& affine, const Shape& shape) {
  AffineIndex flat;
  for (const Axis axis : kAxes) {
    const auto stride = static_cast<std::int64_t>(extent_of(shape, axes_below(only(axis))));
    if (shape[axis] > 1) flat.terms.push_back({stride, shape[axis], axis});
  }
  return affine == flat;
}

}  // namespace steep::detail
