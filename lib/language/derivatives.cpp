// Records derivatives: the function becomes a body, which core/passes/differentiate.cpp later expands.
#include "lib/language/derivatives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/derivatives.hpp>
#include <steep/error.hpp>

#include "lib/language/compose.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail {
namespace {

/// Whether a body's output changes smoothly with any of its first `parameters`.
bool has_tangent(const Program& body, std::size_t parameters) {
  std::vector<bool> moves(body.size());
  for (Id id = 0; id < body.size(); ++id) {
    const Operation& op = body[id].op;
    const bool is_flat = op.is<prim::Elementwise>() && op.as<prim::Elementwise>().function().derivative == flat;
    const bool follows = std::ranges::any_of(body.operands(id), [&](Id operand) { return bool{moves[operand]}; });
    moves[id] = id < parameters || (follows && !is_flat && (is_real(op.type) || body[id].has_body()));
  }
  return moves[body.outputs[0]];
}

}  // namespace

void require_no_tangents(const Value& array) {
  for (const Tape* tape : Tape::around(array.node())) {
    if (!has_tangent(tape->history_of(array).body.program, tape->parameters().size())) continue;
    throw ArgumentError(
        "derivatives: an array that depends on a parameter goes to an inline kernel or to other OpenCL code, which "
        "cannot be differentiated; write that step with arrays or parallel_for");
  }
}

std::vector<Value> differentiate(const std::function<Value(std::span<const Value>)>& f,
                                 std::span<const Value> parameters) {
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (parameters[k].shape().size() == 1) continue;
    throw ShapeError(fmt::format("derivatives: parameter {} has the shape {}, but each must have one element", k + 1,
                                 to_string(parameters[k].shape())));
  }
  const Tape tape(parameters);
  const Value value = f(tape.parameters());
  if (value.shape().size() == 0) return {1 + parameters.size(), value};
  Captured history = tape.history_of(value);
  history.operands.insert(history.operands.begin(), parameters.begin(), parameters.end());
  return record_with_body({prim::Derivatives{static_cast<std::uint16_t>(parameters.size())}, Type{}}, history.operands,
                          std::move(history.body));
}

}  // namespace steep::detail
