// Writes a node of the graph as an instruction.
#pragma once

#include <vector>

#include "core/ir/primitives.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {

/// `from` has the node's operands, `id_of` gives the instruction for each, and `operands` is scratch.
template <class IdOf>
Id append(TraceBuilder& out, const Node& node, std::span<Node* const> from, std::vector<Id>& operands, IdOf id_of) {
  operands.clear();
  std::size_t numbers = 0;
  for (Node* const operand : from)
    operands.push_back(operand != nullptr ? id_of(*operand) : out.constant(node.number(numbers++)));
  // All the results of a body are written with it.
  if (node.op.is<prim::Result>()) return operands[0] + 1 + node.op.as<prim::Result>().index;
  if (!node.has_body) return out.add(node.op, node.shape, operands, node.op.is<prim::Constant>() ? node.numbers[0] : 0);
  const Id id = out.add_with_body(node.op, operands, *node.rare->body);
  out.add_results(id);
  return id;
}

}  // namespace steep::detail
