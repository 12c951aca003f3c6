// Records a node for each instruction.
#include "lib/trace/play.hpp"

#include "core/ir/primitives.hpp"
#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

/// The solution that a Solve has is the one for the old arguments.
void forget_solutions(Program& program) {
  for (Instruction& instruction : program.code) {
    if (instruction.op.is<prim::Solve>()) instruction.op = {prim::Solve{.is_solved = false}, instruction.op.type};
  }
  for (Program& body : program.bodies) forget_solutions(body);
}

}  // namespace

std::vector<Value> play(const Captured& captured, std::vector<Value> arguments) {
  arguments.insert(arguments.end(), captured.operands.begin(), captured.operands.end());
  Trace trace = captured.body;
  forget_solutions(trace.program);
  std::vector<Value> values, results;
  const auto values_of = [&](std::span<const Id> ids) {
    std::vector<Value> chosen;
    for (const Id id : ids) chosen.push_back(values[id]);
    return chosen;
  };
  for (Id id = 0; id < trace.program.size(); ++id) {
    const Operation& op = trace.program[id].op;
    if (op.is<prim::Parameter>()) {
      values.push_back(arguments[op.as<prim::Parameter>().position]);
    } else if (op.is<prim::Constant>()) {
      values.push_back(record_constant({op.type, trace.bindings.values[id]}, trace.shape(id)));
    } else if (op.is<prim::Result>()) {
      values.push_back(results[op.as<prim::Result>().index]);
    } else if (trace.program[id].has_body()) {
      results = record_with_body(op, values_of(trace.program.operands(id)), trace.body(id));
      values.emplace_back(op.type);
    } else {
      values.push_back(record(op, trace.shape(id), values_of(trace.program.operands(id))));
    }
  }
  return values_of(trace.program.outputs);
}

}  // namespace steep::detail
