// Spells each reducer. The interpreter's reduction.cpp states the same rules for the host.
#include "jit/emit/accumulator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

Term literal(Type type, std::string_view text) { return {fmt::format("(({}){})", cl_type(type), text), type}; }

Term worst(Type type, bool least) {
  // In the order of Type. A true mask is -1.
  constexpr std::array kHighest{"-1", "INT_MAX", "UINT_MAX", "LONG_MAX", "ULONG_MAX", "INFINITY", "INFINITY"};
  constexpr std::array kLowest{"0", "INT_MIN", "0", "LONG_MIN", "0", "-INFINITY", "-INFINITY"};
  return literal(type, (least ? kHighest : kLowest)[ordinal(type)]);
}

std::string subscripted(const Term& field, std::string_view subscript) {
  return subscript.empty() ? field.text : fmt::format("{}[{}]", field.text, subscript);
}

}  // namespace

Accumulators::Accumulators(const Program& program, std::span<const Id> reductions, Code& code) : code_(code) {
  for (const Id id : reductions) {
    const Reducer reducer = program[id].op.reducer();
    const Type type = program[program[id].in[0]].op.type;
    reductions_.push_back({reducer, type, identity_.size()});
    if (reducer == Reducer::Sum) {
      identity_.push_back(literal(type, is_real(type) ? "-0.0f" : "0"));
    } else if (reducer == Reducer::Product) {
      identity_.push_back(literal(type, "1"));
    } else if (tracks_deviations(reducer)) {
      identity_.insert(identity_.end(), 3, literal(type, "0"));
    } else {
      identity_.push_back(worst(type, reducer == Reducer::Min || reducer == Reducer::ArgMin));
      if (finds_position(reducer)) identity_.push_back(worst(Type::I64, true));
    }
  }
}

State Accumulators::identity() const { return identity_; }

std::size_t Accumulators::field_bytes() const {
  return std::ranges::any_of(identity_, [](const Term& field) { return size_of(field.type) == 8; }) ? 8 : 4;
}

bool Accumulators::needs_positions() const { return std::ranges::any_of(reductions_, finds_position, &One::reducer); }

State Accumulators::lift(std::span<const Term> elements, const Term& position) {
  State state;
  for (std::size_t k = 0; k < reductions_.size(); ++k) {
    const auto [reducer, type, first_field] = reductions_[k];
    if (tracks_deviations(reducer)) state.push_back(literal(type, "1"));
    state.push_back(elements[k]);
    if (tracks_deviations(reducer)) state.push_back(literal(type, "0"));
    if (finds_position(reducer)) state.push_back(code_.convert(position, Type::I64));
  }
  return state;
}

void Accumulators::combine(const One& one, const Term* a, const Term* b, State& out) {
  const auto f = [&](std::string_view function, const auto&... operands) {
    return code_.apply(function, {operands...});
  };
  if (tracks_deviations(one.reducer)) {
    const Term zero = literal(one.type, "0"), count = f("add", a[0], b[0]);
    const Term gap = f("cond", f("isequal", b[0], zero), zero, f("subtract", b[1], a[1]));
    const Term move =
        f("multiply", gap, f("divide", b[0], f("cond", f("isequal", count, zero), literal(one.type, "1"), count)));
    const Term squares = f("add", a[2], b[2]);
    out.insert(out.end(),
               {count, f("add", a[1], move), f("add", squares, f("multiply", f("multiply", move, a[0]), gap))});
    return;
  }
  const Term value =
      f(std::array{"add", "multiply", "min", "max", "min", "max"}[static_cast<std::size_t>(one.reducer)], a[0], b[0]);
  out.push_back(value);
  if (!finds_position(one.reducer)) return;
  const auto position_if_extreme = [&](const Term* side) {
    const int width = value.width;
    const std::string x = side[0].widened(width), bits = cl_type(signed_like(one.type), width);
    const std::string extreme =
        fmt::format("convert_{}({}as_{}({}) == as_{}({}))", cl_type(Type::I32, width),
                    is_real(one.type) ? fmt::format("{0} != {0} || ", x) : "", bits, x, bits, value.text);
    const Term holds = code_.let(Type::Bool, width, (width == 1 ? "-" : "") + extreme, {side[0], value});
    return f("cond", holds, side[1], worst(Type::I64, true));
  };
  const Term left = position_if_extreme(a);
  out.push_back(f("min", left, position_if_extreme(b)));
}

State Accumulators::combine(const State& left, const State& right) {
  State out;
  for (const One& one : reductions_) combine(one, &left[one.first_field], &right[one.first_field], out);
  return out;
}

State Accumulators::join_neighbours(const State& low, const State& high) {
  const auto pick = [&](std::string_view lanes) {
    State state;
    for (std::size_t k = 0; k < low.size(); ++k) {
      const std::string both =
          fmt::format("({0})({1}.{3}, {2}.{3})", cl_type(low[k].type, low[k].width), low[k].text, high[k].text, lanes);
      state.push_back(code_.let(low[k].type, low[k].width, both, {low[k], high[k]}));
    }
    return state;
  };
  const State even = pick("even");
  return combine(even, pick("odd"));
}

State Accumulators::fold(State state) {
  while (state[0].width > 1) {
    State even = state, odd = state;
    for (std::size_t k = 0; k < state.size(); ++k) {
      even[k].text += ".even";
      odd[k].text += ".odd";
      even[k].width = odd[k].width = state[k].width / 2;
    }
    state = combine(even, odd);
  }
  return state;
}

std::vector<Term> Accumulators::results(const State& state) const {
  std::vector<Term> values;
  for (std::size_t k = 1; k <= reductions_.size(); ++k) {
    const std::size_t end = k < reductions_.size() ? reductions_[k].first_field : state.size();
    values.push_back(state[end - (reductions_[k - 1].reducer == Reducer::RunningMean ? 2 : 1)]);
  }
  return values;
}

StateVariable::StateVariable(Code& code, const State& like, int width, std::string_view stem, std::string_view count,
                             std::string_view qualifier)
    : code_(code) {
  for (const Term& field : like) {
    fields_.push_back({code.new_name(stem), field.type, width});
    code.line(fmt::format("{}{} {};", qualifier, cl_type(field.type, width), subscripted(fields_.back(), count)));
  }
}

State StateVariable::get(std::string_view subscript) const {
  State state;
  for (const Term& field : fields_) state.push_back(code_.read(field.type, field.width, subscripted(field, subscript)));
  return state;
}

void StateVariable::set(const State& state, std::string_view subscript) const {
  for (std::size_t k = 0; k < fields_.size(); ++k) {
    code_.line(fmt::format("{} = {};", subscripted(fields_[k], subscript), state[k].widened(fields_[k].width)));
  }
}

Tree::Tree(Code& code, Accumulators& accumulators, int width, int levels)
    : code_(code),
      accumulators_(accumulators),
      width_(width),
      subtrees_(code, accumulators.identity(), width, "subtree", std::to_string(levels)) {
  code.line(fmt::format("{} joined = 0;", cl_type(code.index_type())));
}

void Tree::add(const State& leaf) {
  const StateVariable grown(code_, leaf, width_, "grown");
  grown.set(leaf);
  code_.line("int level = 0;");
  {
    const Scope loop(code_, "for (; joined >> level & 1; ++level)");
    const State left = subtrees_.get("level");
    grown.set(accumulators_.combine(left, grown.get()));
  }
  subtrees_.set(grown.get(), "level");
  code_.line("++joined;");
}

State Tree::root() {
  const StateVariable whole(code_, accumulators_.identity(), width_, "whole");
  whole.set(accumulators_.identity());
  {
    const Scope loop(code_, "for (int level = 0; joined >> level != 0; ++level)");
    const Scope present(code_, "if (joined >> level & 1)");
    const State left = subtrees_.get("level");
    whole.set(accumulators_.combine(left, whole.get()));
  }
  return whole.get();
}

}  // namespace steep::detail::jit
