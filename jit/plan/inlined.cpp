// Appends each body, and lets a loop's operands stand for the Parameters that are not carries.
#include "jit/plan/inlined.hpp"

#include "core/ir/loops.hpp"

namespace steep::detail::jit {

const Bindings& Binding::within(const Bindings& outermost) const {
  const Bindings* bindings = &outermost;
  for (const std::uint32_t body : bodies) bindings = &bindings->bodies[body];
  return *bindings;
}

Inlined::Inlined(const Program& program, std::vector<std::uint32_t> path) : Program(program), path_(std::move(path)) {
  for (Id id = 0; id < program.size(); ++id) origins_.push_back({kNone, id});
  for (Id id = 0; id < program.size(); ++id) {
    if (program[id].has_body() && runs_by_element(program[id].op)) append_body(id, program.body(id), path_to(id));
  }
}

std::vector<std::uint32_t> Inlined::path_to(Id loop) const {
  std::vector<std::uint32_t> path = path_;
  path.push_back(code[loop].body);
  return path;
}

Id Inlined::append(Instruction instruction, std::span<const Id> own_operands, Origin origin) {
  instruction.first_operand = static_cast<std::uint32_t>(all_operands.size());
  all_operands.insert(all_operands.end(), own_operands.begin(), own_operands.end());
  code.push_back(instruction);
  origins_.push_back(origin);
  return size() - 1;
}

void Inlined::append_body(Id loop, const Program& inner, std::vector<std::uint32_t> path) {
  Body own{.begin = size(), .path = std::move(path), .first_shape = static_cast<std::uint32_t>(shape_axes.size())};
  shape_axes.insert(shape_axes.end(), inner.shape_axes.begin(), inner.shape_axes.end());

  const std::uint32_t carries = code[loop].op.as<prim::Loop>().carries;
  for (std::uint32_t k = 0; k < carries; ++k) {
    const Instruction& next = inner[inner.outputs[k]];
    append({{prim::Parameter{k}, next.op.type}, own.first_shape + next.shape}, {}, {loop, kNone});
  }

  std::vector<Id> ids(inner.size()), own_operands;
  for (Id id = 0; id < inner.size(); ++id) {
    if (inner[id].op.is<prim::Parameter>()) {
      const std::uint32_t position = inner[id].op.as<prim::Parameter>().position;
      ids[id] = position < carries ? own.begin + position : operand(loop, position);
      continue;
    }
    own_operands.clear();
    for (const Id each : inner.operands(id)) own_operands.push_back(ids[each]);
    ids[id] = append({.op = inner[id].op, .shape = own.first_shape + inner[id].shape, .arity = inner[id].arity},
                     own_operands, {loop, id});
  }
  own.end = size();
  for (const Id output : inner.outputs) own.outputs.push_back(ids[output]);
  bodies_.emplace(loop, own);

  for (Id id = 0; id < inner.size(); ++id) {
    if (!inner[id].has_body()) continue;
    std::vector<std::uint32_t> further = own.path;
    further.push_back(inner[id].body);
    append_body(ids[id], inner.body(id), std::move(further));
  }
}

Binding Inlined::value_binding(Id id) const {
  if (loop_around(id) == kNone) return {path_, id};
  return {body_of(loop_around(id)).path, origins_[id].id};
}

Binding Inlined::shape_binding(Id id) const {
  if (loop_around(id) == kNone) return {path_, code[id].shape};
  const Body& around = body_of(loop_around(id));
  return {around.path, code[id].shape - around.first_shape};
}

}  // namespace steep::detail::jit
