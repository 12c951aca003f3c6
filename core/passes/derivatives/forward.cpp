// The tangents are ordinary operations in the period of a host loop, so they roll and fuse with it. A tangent that is
// known to be 0 is left out, along with all that would follow from it alone.
//
//     %1 = exp %x                          %1 = exp %x
//     %2 = multiply %1 %x       ->         %2 = times %1 %dx                its tangent
//                                          %3 = multiply %1 %x
//                                          %4 = %2 * %x + %1 * %dx          its tangent
#include "core/passes/derivatives/forward.hpp"

#include <algorithm>

#include "core/passes/derivatives/own_gradients.hpp"
#include "core/passes/derivatives/solves.hpp"

namespace steep::detail::passes {

Id tangent_of(const Operation& op, const Tangent& rule) {
  return visit(op, [&]<class P>(const P& primitive) -> Id {
    if constexpr (kIsComputed<P>) return primitive.tangent(rule);
    throw_unexpected(op);
  });
}

void Forward::run(const std::function<Id(std::size_t, std::size_t)>& parameters) {
  for (Id id = 0; id < program_.size(); ++id) {
    const Operation& op = program_[id].op;
    if (op.is<prim::Parameter>()) {
      for (std::size_t n = 0; n < directions_; ++n) tangent(id, n) = parameters(op.as<prim::Parameter>().position, n);
    } else if (op.is<prim::Loop>() && moves(id)) {
      write_loop(id);
    } else if (op.is<prim::Solve>() && moves(id)) {
      write_solve(id);
    } else if (op.is<prim::OwnGradient>() && moves(id)) {
      write_own_gradient(id);
    } else {
      values_.copy(id);
      if (op.role() != Role::Control && is_real(op.type) && moves(id)) write_tangents(id);
    }
  }
}

bool Forward::moves(Id id) {
  for (const Id operand : program_.operands(id)) {
    for (std::size_t n = 0; n < directions_; ++n) {
      if (tangent(operand, n) != kNone) return true;
    }
  }
  return false;
}

void Forward::collect_tangents(Id id, std::size_t direction) {
  of_operands_.clear();
  for (const Id operand : program_.operands(id)) of_operands_.push_back(tangent(operand, direction));
}

void Forward::write_tangents(Id id) {
  const std::span<const Id> operands = values_.operands(id);
  Algebra algebra(values_.out());
  for (std::size_t n = 0; n < directions_; ++n) {
    collect_tangents(id, n);
    if (std::ranges::count(of_operands_, kNone) == std::ssize(of_operands_)) continue;
    tangent(id, n) = tangent_of(program_[id].op, {values_.out(), values_[id], operands, of_operands_, algebra});
  }
}

/// A carry may get a tangent only in a later pass, so the body is written again until no more do.
void Forward::write_loop(Id id) {
  std::vector<Moving> moving;
  for (std::size_t k = 0; k < program_[id].op.as<prim::Loop>().carries; ++k) {
    for (std::size_t n = 0; n < directions_; ++n) {
      if (tangent(program_.operand(id, k), n) != kNone) moving.emplace_back(k, n);
    }
  }
  while (!try_loop(id, moving)) std::ranges::sort(moving);
}

bool Forward::try_loop(Id id, std::vector<Moving>& moving) {
  TraceBuilder& out = values_.out();
  LoopRewriter loop(values_, id);
  std::map<Moving, Id> carried;
  for (const auto& [k, n] : moving) {
    const Id first = program_.operand(id, k), start = tangent(first, n);
    carried[{k, n}] = loop.builder.carry(in_full(out, start, values_[first]));
  }
  Forward inside(loop.inside, directions_);
  inside.run([&](std::size_t position, std::size_t n) {
    if (position < loop.attributes.carries) return carried.contains({position, n}) ? carried[{position, n}] : kNone;
    const Id outer = tangent(program_.operand(id, position), n);
    return outer == kNone ? kNone : loop.builder.capture(outer);
  });

  const std::vector<Id>& next = loop.body.program.outputs;
  for (std::size_t k = 0; k < loop.attributes.carries; ++k) {
    for (std::size_t n = 0; n < directions_; ++n) {
      if (inside.tangent(next[k], n) != kNone && !carried.contains({k, n})) moving.emplace_back(k, n);
    }
  }
  if (moving.size() > carried.size()) return false;

  for (const auto& [which, carry] : carried)
    loop.builder.set_next(carry, in_full(loop.builder.body, inside.tangent(next[which.first], which.second), carry));
  const std::vector<Id> results = loop.finish();
  for (Id result = id + 1, end = end_of_results(program_, id); result < end; ++result) {
    for (std::size_t m = 0; m < moving.size(); ++m) {
      if (moving[m].first == program_[result].op.as<prim::Result>().index)
        tangent(result, moving[m].second) = results[m];
    }
  }
  return true;
}

void Forward::write_own_gradient(Id id) {
  for (Id own = id, end = end_of_results(program_, id); own < end; ++own) values_.copy(own);
  if (program_[id + 1].op.as<prim::Result>().index != 0) return;
  for (std::size_t n = 0; n < directions_; ++n) {
    collect_tangents(id, n);
    tangent(id + 1, n) = push_through_own_gradient(values_, id, of_operands_);
  }
}

void Forward::write_solve(Id id) {
  using prim::Solve;
  TraceBuilder& out = values_.out();
  values_.copy(id);
  const Trace product = product_of(values_.from, id);
  Rewriter inside(product, out);
  inside.bind_parameters(operands_at_solution(values_, id));
  Forward of_product(inside, directions_);
  of_product.run(
      [&](std::size_t k, std::size_t n) { return k > Solve::kSolution ? tangent(program_.operand(id, k), n) : kNone; });
  for (std::size_t n = 0; n < directions_; ++n) {
    const Id of_load = tangent(program_.operand(id, Solve::kLoad), n);
    const Id of_matrix = of_product.tangent(product.program.outputs[0], n);
    if (of_load == kNone && of_matrix == kNone) continue;
    const Id load = in_full(out, of_load, values_[id + 1]);
    tangent(id + 1, n) = solve_for(values_, id, of_matrix == kNone ? load : out.call(fn::subtract, {load, of_matrix}));
  }
}

}  // namespace steep::detail::passes
