// Prints a trace. An instruction in the body of %5 is named %5.0, %5.1 and so on.
#include <fmt/format.h>

#include "core/ir/primitives.hpp"

namespace steep::detail {
namespace {

/// The instruction that a body belongs to.
struct Owner {
  std::string name;
  Operation op;
  std::vector<std::string> operands;
};

/// What an output is to the owner of its body.
std::string purpose_of_output(const Owner* owner, std::size_t position) {
  if (owner == nullptr || !owner->op.is<prim::Loop>()) return "output";
  return position < owner->op.as<prim::Loop>().carries ? fmt::format("next {}", position) : "test";
}

std::string details_of(const Trace& trace, Id id, const Owner* owner) {
  const Operation& op = trace.program[id].op;
  if (op.is<prim::Constant>())
    return with_type(op.type, [&]<class T>(T) { return fmt::format(" {}", from_bits<T>(trace.bindings.values[id])); });
  if (op.is<prim::Result>()) return fmt::format(" {} of", op.as<prim::Result>().index);
  if (op.is<prim::Fourier>()) {
    const prim::Transform own = op.as<prim::Fourier>().transform();
    return fmt::format(" along a {} of {}, steps {} to {}, of", name_of(own.axis), own.length, own.first_step,
                       own.end_step);
  }
  if (!op.is<prim::Parameter>()) return "";
  const std::size_t position = op.as<prim::Parameter>().position;
  if (owner == nullptr) return fmt::format(" {}", position);
  const bool carried = owner->op.is<prim::Loop>() && position < owner->op.as<prim::Loop>().carries;
  return fmt::format(" {}, {} {}", position, carried ? "first" : "always", owner->operands.at(position));
}

void add_lines(std::string& text, const Trace& trace, const Owner* owner, std::size_t indent) {
  const Program& program = trace.program;
  const auto name = [&](Id id) { return fmt::format("{}{}", owner == nullptr ? "%" : owner->name + '.', id); };
  for (Id id = 0; id < program.size(); ++id) {
    Owner own{name(id), program[id].op, {}};
    text += fmt::format("{:{}}{} = {}{}", "", indent, own.name, name_of(own.op), details_of(trace, id, owner));
    for (const Id operand : program.operands(id)) text += ' ' + own.operands.emplace_back(name(operand));
    if (program[id].has_body()) {
      text += '\n';
      add_lines(text, trace.body(id), &own, indent + 2);
      continue;
    }
    text += fmt::format(" : {}[{}]", name_of(own.op.type), to_string(trace.shape(id)));
    for (std::size_t k = 0; k < program.outputs.size(); ++k) {
      if (program.outputs[k] == id) text += ", " + purpose_of_output(owner, k);
    }
    text += '\n';
  }
}

}  // namespace

std::string to_string(const Trace& trace) {
  std::string text;
  add_lines(text, trace, nullptr, 2);
  return text;
}

}  // namespace steep::detail
