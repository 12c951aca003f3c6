// Builds each reducer. The interpreter's reduction.cpp states the same rules for the host.
#include "jit/emit/accumulator.hpp"

#include <algorithm>
#include <limits>

namespace steep::detail::jit {
namespace {

Value last_position() { return literal(std::numeric_limits<std::int64_t>::max()); }

}  // namespace

const Function& combiner_of(Reducer reducer) {
  if (reducer == Reducer::Sum) return fn::add;
  if (reducer == Reducer::Product) return fn::multiply;
  return reducer == Reducer::Min || reducer == Reducer::ArgMin ? fn::min : fn::max;
}

Accumulators::Accumulators(const Program& program, std::span<const Id> reductions, Code& code) : code_(code) {
  for (const Id id : reductions) {
    const Reducer reducer = program[id].op.as<prim::Reduce>().reducer;
    const Type type = program[program.operand(id, 0)].op.type;
    reductions_.push_back({reducer, type, identity_.size()});
    if (tracks_deviations(reducer)) {
      identity_.insert(identity_.end(), 3, literal(type, 0));
    } else if (finds_position(reducer)) {
      identity_.push_back(literal(prim::identity_of(reducer == Reducer::ArgMin ? Reducer::Min : Reducer::Max, type)));
      identity_.push_back(last_position());
    } else {
      identity_.push_back(literal(prim::identity_of(reducer, type)));
    }
  }
}

State Accumulators::identity() const { return identity_; }

std::size_t Accumulators::field_bytes() const {
  return std::ranges::any_of(identity_, [](const Value& field) { return size_of(field.type()) == 8; }) ? 8 : 4;
}

bool Accumulators::needs_positions() const { return std::ranges::any_of(reductions_, finds_position, &One::reducer); }

State Accumulators::lift(std::span<const Value> elements, const Value& position) {
  State state;
  for (std::size_t k = 0; k < reductions_.size(); ++k) {
    const auto [reducer, type, first_field] = reductions_[k];
    if (tracks_deviations(reducer)) state.push_back(literal(type, 1));
    state.push_back(elements[k]);
    if (tracks_deviations(reducer)) state.push_back(literal(type, 0));
    if (finds_position(reducer)) state.push_back(code_.convert(position, Type::I64));
  }
  return state;
}

void Accumulators::combine(const One& one, const Value* a, const Value* b, State& out) {
  const auto f = [&](const Function& function, const auto&... operands) {
    return code_.apply(function, {operands...});
  };
  if (tracks_deviations(one.reducer)) {
    const Value zero = literal(one.type, 0), count = f(fn::add, a[0], b[0]);
    const Value gap = f(fn::cond, f(fn::isequal, b[0], zero), zero, f(fn::subtract, b[1], a[1]));
    const Value move = f(fn::multiply, gap,
                         f(fn::divide, b[0], f(fn::cond, f(fn::isequal, count, zero), literal(one.type, 1), count)));
    const Value squares = f(fn::add, a[2], b[2]);
    out.insert(out.end(),
               {count, f(fn::add, a[1], move), f(fn::add, squares, f(fn::multiply, f(fn::multiply, move, a[0]), gap))});
    return;
  }
  const Value value = f(combiner_of(one.reducer), a[0], b[0]);
  out.push_back(value);
  if (!finds_position(one.reducer)) return;
  const auto position_if_extreme = [&](const Value* side) {
    const Value x = widened(side[0], value.width());
    Value extreme = reinterpret(x, signed_like(one.type)) == reinterpret(value, signed_like(one.type));
    if (is_real(one.type)) extreme = infix(Operator::NotEqual, x, x) || extreme;
    return f(fn::cond, code_.let(to_mask(extreme)), side[1], last_position());
  };
  const Value left = position_if_extreme(a);
  out.push_back(f(fn::min, left, position_if_extreme(b)));
}

State Accumulators::combine(const State& left, const State& right) {
  State out;
  for (const One& one : reductions_) combine(one, &left[one.first_field], &right[one.first_field], out);
  return out;
}

State Accumulators::join_neighbours(const State& low, const State& high) {
  const auto pick = [&](Value (*lanes_of)(const Value&)) {
    State state;
    for (std::size_t k = 0; k < low.size(); ++k)
      state.push_back(code_.let(compose({lanes_of(low[k]), lanes_of(high[k])})));
    return state;
  };
  const State even = pick(even_lanes);
  return combine(even, pick(odd_lanes));
}

State Accumulators::fold(State state) {
  while (state[0].width() > 1) {
    State even, odd;
    for (const Value& field : state) {
      even.push_back(even_lanes(field));
      odd.push_back(odd_lanes(field));
    }
    state = combine(even, odd);
  }
  return state;
}

std::vector<Value> Accumulators::results(const State& state) const {
  std::vector<Value> values;
  for (std::size_t k = 1; k <= reductions_.size(); ++k) {
    const std::size_t end = k < reductions_.size() ? reductions_[k].first_field : state.size();
    values.push_back(state[end - (reductions_[k - 1].reducer == Reducer::RunningMean ? 2 : 1)]);
  }
  return values;
}

StateVariable::StateVariable(Code& code, const State& like, int width, std::string_view stem, std::size_t count,
                             Space space)
    : code_(code) {
  for (const Value& field : like) {
    const ValueType type{field.type(), width};
    const std::string name = code.new_name(stem);
    fields_.push_back(count == 0 ? code.variable(name, type, {}, space) : code.array(name, type, count, space));
  }
}

State StateVariable::get(const Value& subscript) const {
  State state;
  for (const Value& field : fields_) state.push_back(code_.read(subscript.empty() ? field : load(field, subscript)));
  return state;
}

void StateVariable::set(const State& state, const Value& subscript) const {
  for (std::size_t k = 0; k < fields_.size(); ++k) {
    if (subscript.empty()) {
      code_.assign(fields_[k], state[k]);
    } else {
      code_.store(fields_[k], subscript, state[k]);
    }
  }
}

Tree::Tree(Code& code, Accumulators& accumulators, int width, std::size_t levels)
    : code_(code),
      accumulators_(accumulators),
      width_(width),
      subtrees_(code, accumulators.identity(), width, "subtree", levels),
      joined_(code.variable("joined", {code.index_type()}, 0)) {}

void Tree::add(const State& leaf) {
  const StateVariable grown(code_, leaf, width_, "grown");
  grown.set(leaf);
  const Value level = code_.variable("level", {Type::I32}, 0);
  {
    const Scope loop(code_, While{joined_ >> level & 1});
    const State left = subtrees_.get(level);
    grown.set(accumulators_.combine(left, grown.get()));
    code_.assign(level, level + 1);
  }
  subtrees_.set(grown.get(), level);
  code_.assign(joined_, joined_ + 1);
}

State Tree::root() {
  const StateVariable whole(code_, accumulators_.identity(), width_, "whole");
  whole.set(accumulators_.identity());
  {
    const Value level = code_.counter("level", Type::I32);
    const Scope loop(code_, For{level, 0, joined_ >> level != 0, level + 1});
    const Scope present(code_, If{joined_ >> level & 1});
    const State left = subtrees_.get(level);
    whole.set(accumulators_.combine(left, whole.get()));
  }
  return whole.get();
}

}  // namespace steep::detail::jit
