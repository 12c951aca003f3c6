// The derivative of each kind of operation. Those of elementwise functions stand in their table.
#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/tangents.hpp"

namespace steep::detail {
namespace {

/// Records each distinct call once, so that the parameters share their slopes.
class Recorder final : public Algebra {
 public:
  explicit Recorder(Type domain) : domain_(domain) {}

  Symbol name(const std::optional<Value>& value) {
    if (!value) return 0;
    values_.push_back(*value);
    return {*this, values_.size() - 1};
  }
  Value value(const Symbol& symbol) const {
    return symbol.algebra != nullptr ? values_[symbol.id] : full(domain_, {}, symbol.number);
  }

  Symbol call(std::string_view function, std::span<const Symbol> operands) override {
    for (const Call& known : calls_) {
      if (known.function == function && std::ranges::equal(known.operands, operands)) return known.result;
    }
    const Function& row = find_function(function);
    const Value a = value(operands[0]), b = value(operands[operands.size() / 2]), c = value(operands.back());
    const Value result = row.arity == 1   ? apply(row, domain_, {a})
                         : row.arity == 2 ? apply(row, domain_, {a, b})
                                          : apply(row, domain_, {a, b, c});
    return calls_.emplace_back(Call{function, {operands.begin(), operands.end()}, name(result)}).result;
  }

 private:
  struct Call {
    std::string_view function;
    std::vector<Symbol> operands;
    Symbol result;
  };
  Type domain_;
  std::vector<Value> values_;
  std::vector<Call> calls_;
};

Tangents of_function(const Value& result, const Operation& op, std::span<const Value* const> operands,
                     std::span<const Tangents> tangents) {
  const Derivative rule = op.function().derivative;
  if (rule == nullptr) throw Error(fmt::format("internal error: {} has no derivative", name_of(op)));
  Recorder recorder(op.domain);
  const auto operand = [&](std::size_t k) { return k < operands.size() ? recorder.name(*operands[k]) : 0; };
  Dual dual{operand(0), operand(1), operand(2), recorder.name(result), 0, 0, 0};
  Tangents results(tangents[0].size());
  for (std::size_t n = 0; n < results.size(); ++n) {
    const auto tangent = [&](std::size_t k) { return k < operands.size() ? recorder.name(tangents[k][n]) : 0; };
    dual.da = tangent(0);
    dual.db = tangent(1);
    dual.dc = tangent(2);
    const bool moves = !dual.da.is_zero() || !dual.db.is_zero() || !dual.dc.is_zero();
    if (const Symbol derivative = moves ? rule(dual) : 0; !derivative.is_zero())
      results[n] = convert(recorder.value(derivative), op.type);
  }
  return results;
}

Value of_reduction(const Value& result, const Operation& op, const Value& a, const Value& da) {
  Shape kept = a.shape();
  for (const Axis axis : kAxes) kept[axis] = has(op.axes, axis) ? 1 : kept[axis];
  const auto total = [&](const Value& terms) { return reduce(Reducer::Sum, terms, op.axes, kept); };
  const auto where = [&](const Value& mask, const Operand& yes, const Operand& no) {
    return apply_exact(find_function("cond"), a.type(), {mask, yes, no});
  };
  const auto tangent = [&] {
    if (op.reducer() == Reducer::SquaredDeviations) {
      const Value centred = exactly("subtract", a, exactly("divide", total(a), extent_of(a.shape(), op.axes)));
      return exactly("multiply", total(exactly("multiply", centred, da)), 2);
    }
    if (op.reducer() == Reducer::Product) {
      // With one zero, only its own movement counts. With more, none does.
      const Value is_zero = exactly("isequal", a, 0), others = where(is_zero, 1, a),
                  zeros = total(where(is_zero, 1, 0));
      const Value by_zero = where(exactly("isequal", zeros, 1), total(where(is_zero, da, 0)), 0);
      const Value share = where(exactly("isequal", zeros, 0), total(exactly("divide", da, others)), by_zero);
      return exactly("multiply", reduce(Reducer::Product, others, op.axes, kept), share);
    }
    const Value is_extreme = exactly("isequal", a, reshape(result, kept));
    return exactly("divide", total(where(is_extreme, da, 0)), total(where(is_extreme, 1, 0)));
  };
  return op.reducer() == Reducer::Sum ? reduce(Reducer::Sum, da, op.axes, result.shape())
                                      : reshape(tangent(), result.shape());
}

/// `moved(k)` is operand k's tangent, in that operand's shape.
template <class Moved>
Value of_other(const Value& result, const Operation& op, std::span<const Value* const> operands, Moved moved) {
  const Value& a = *operands[0];
  const auto again = [&](std::initializer_list<std::size_t> linear_in) {
    std::vector<Value> tangents;
    tangents.reserve(linear_in.size());
    std::vector<const Value*> replaced(operands.begin(), operands.end());
    for (const std::size_t k : linear_in) replaced[k] = &tangents.emplace_back(moved(k));
    return record(op, result.shape(), replaced);
  };
  switch (op.kind) {
    case Kind::Reduce:
      return of_reduction(result, op, a, moved(0));
    case Kind::Sort:
      return gather_floor(moved(0), argsort(a, Axis::X), nullptr);
    case Kind::Scatter:
      return again({0, 2});
    default:
      return again({0});
  }
}

}  // namespace

Tangents tangents_of_result(const Value& result, const Operation& op, std::span<const Value* const> operands,
                            std::span<const Tangents> tangents) {
  if (op.kind == Kind::Function) return of_function(result, op, operands, tangents);
  Tangents results(tangents[0].size());
  for (std::size_t n = 0; n < results.size(); ++n) {
    const auto moved = [&](std::size_t k) {
      return spread(tangents[k][n].value_or(full(op.type, {}, 0)), operands[k]->shape());
    };
    if (op.kind == Kind::MatMul) {
      const Value da = moved(0), db = moved(1);
      if (tangents[0][n]) results[n] = record(op, result.shape(), {&da, operands[1]});
      if (!tangents[1][n]) continue;
      const Value right = record(op, result.shape(), {operands[0], &db});
      results[n] = results[n] ? exactly("add", results[n].value_or(right), right) : right;
    } else if (tangents[0][n] || (op.kind == Kind::Scatter && tangents[2][n])) {
      results[n] = of_other(result, op, operands, moved);
    }
  }
  return results;
}

}  // namespace steep::detail
