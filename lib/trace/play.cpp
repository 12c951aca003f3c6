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

Player::Player(Trace body) : trace_(std::move(body)) { forget_solutions(trace_.program); }

void Player::play(std::span<const Id> instructions, Values& values) const {
  // The users' rules had their turn the first time.
  const RewritePause pause;
  std::vector<Value> operands, results;
  for (const Id id : instructions) {
    const Operation& op = trace_.program[id].op;
    if (values.contains(id)) continue;
    if (op.is<prim::Result>()) {
      values.emplace(id, results[op.as<prim::Result>().index]);
      continue;
    }
    operands.clear();
    for (const Id operand : trace_.program.operands(id)) operands.push_back(values.at(operand));
    if (trace_.program[id].has_body()) {
      results = record_with_body(op, operands, trace_.body(id));
    } else if (op.is<prim::Constant>()) {
      values.emplace(id, record_constant({op.type, trace_.bindings.values[id]}, trace_.shape(id)));
    } else {
      values.emplace(id, record(op, trace_.shape(id), operands));
    }
  }
}

std::vector<Value> play(const Captured& captured, std::vector<Value> arguments) {
  arguments.insert(arguments.end(), captured.operands.begin(), captured.operands.end());
  const Program& program = captured.body.program;
  Player::Values values;
  std::vector<Id> all(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    all[id] = id;
    if (program[id].op.is<prim::Parameter>())
      values.emplace(id, arguments[program[id].op.as<prim::Parameter>().position]);
  }
  Player(captured.body).play(all, values);
  std::vector<Value> outputs;
  outputs.reserve(program.outputs.size());
  for (const Id output : program.outputs) outputs.push_back(values.at(output));
  return outputs;
}

}  // namespace steep::detail
