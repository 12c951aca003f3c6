// Adds up the costs of primitives over bodies and traces.
#include "core/ir/cost.hpp"

#include <algorithm>

#include "core/ir/patches.hpp"

namespace steep::detail {
namespace {

unsigned own_code_size(const Operation& op) {
  // A costly function is a call, or a polynomial that compiles quickly.
  constexpr unsigned kCostOfOneMore = 8;
  return 1 + cost_of(op) / kCostOfOneMore;
}

/// An array in memory costs only those who walk it. So one element of it, or a patch, is little work.
double elements_of_work(const InstructionView& at) {
  const Program& program = at.trace.program;
  if (at.op().role() == Role::Given || at.op().is<prim::Reshape>()) return 0;
  if (may_write_in_place(program, at.id)) return at.size(1);
  return visit(at.op(), [&](const auto& primitive) { return primitive.work(at); });
}

double elements_loaded(const InstructionView& at) {
  const Program& program = at.trace.program;
  if (at.op().role() == Role::View || at.op().role() == Role::Control) return 0;
  double elements = 0;
  for (std::size_t k = may_write_in_place(program, at.id) ? 1 : 0; k < at.arity(); ++k) {
    if (program[behind_reshapes(program, at.operand(k))].op.role() == Role::Given) elements += at.size(k);
  }
  return elements;
}

double passes_of(const InstructionView& loop) {
  if (loop.op().as<prim::Loop>().has_test()) return kAssumedPasses;
  return static_cast<double>(loop.number(loop.arity() - 1).value_or(kAssumedPasses));
}

}  // namespace

std::size_t cost_of_pass(const Program& body) {
  std::size_t cost = 0;
  body.each_operation([&](const Operation& op) { cost += cost_of(op); });
  return cost;
}

unsigned code_size(const Program& program, Id id) {
  unsigned size = own_code_size(program[id].op);
  if (program[id].has_body()) program.body(id).each_operation([&](const Operation& op) { size += own_code_size(op); });
  return size;
}

double interpreted_work(const Trace& trace, double enough) {
  double work = 0;
  for (Id id = 0; id < trace.program.size() && work < enough; ++id) {
    const InstructionView at{trace, id};
    work += std::max(1U, cost_of(at.op())) * elements_of_work(at) + elements_loaded(at);
    if (at.op().is<prim::Loop>()) work += passes_of(at) * interpreted_work(trace.body(id), enough);
  }
  return work;
}

bool has_unknown_passes(const Trace& trace) {
  for (Id id = 0; id < trace.program.size(); ++id) {
    const InstructionView at{trace, id};
    if (!at.op().is<prim::Loop>()) continue;
    if (at.op().as<prim::Loop>().has_test() || !at.number(at.arity() - 1) || has_unknown_passes(trace.body(id)))
      return true;
  }
  return false;
}

}  // namespace steep::detail
