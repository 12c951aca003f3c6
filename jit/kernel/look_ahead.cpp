// Follows names back through their definitions in the loop's body.
#include "jit/kernel/look_ahead.hpp"

#include <algorithm>

namespace steep::detail::jit {
namespace {

/// The value that a statement of the name's own block gives it. Null for a counter, a variable or an array.
const Value* defined_as(const Value& name) {
  for (const statement::Any& each : name.block()->statements) {
    const auto* const definition = std::get_if<statement::Define>(&each);
    if (definition != nullptr && same(definition->name, name)) return &definition->value;
  }
  return nullptr;
}

}  // namespace

const For* counted_loop(const Block& body) {
  const auto* const loop = std::get_if<For>(&body.owner);
  if (loop == nullptr || loop->condition.empty() || loop->condition.operands().size() != 2) return nullptr;
  const bool counts = same(loop->next, loop->counter + 1) && same(loop->condition, loop->counter < end_of(*loop));
  return counts && end_of(*loop).block() != &body ? loop : nullptr;
}

const Value& end_of(const For& counted) { return counted.condition.operands()[1]; }

bool can_look_ahead(const Code& code, const For& loop, const Value& value) {
  if (value.full_type().points_to || code.is_variable(value)) return false;
  if (value.root_if<node::Name>() != nullptr && value.block() == loop.body && !same(value, loop.counter)) {
    const Value* const definition = defined_as(value);
    return definition != nullptr && can_look_ahead(code, loop, *definition);
  }
  return std::ranges::all_of(value.operands(), [&](const Value& each) { return can_look_ahead(code, loop, each); });
}

Value in_pass(Code& code, const For& loop, const Value& value, const Value& pass) {
  if (value.block() != loop.body) return value;
  if (same(value, loop.counter)) return pass;
  if (value.root_if<node::Name>() != nullptr) return code.let(in_pass(code, loop, Value(*defined_as(value)), pass));
  std::vector<Value> operands;
  operands.reserve(value.operands().size());
  for (const Value& each : value.operands()) operands.push_back(in_pass(code, loop, each, pass));
  return {value.full_type(), value.root(), std::move(operands)};
}

}  // namespace steep::detail::jit
