// Walks back from a body's outputs to its edge, and writes what it found in the order of recording.
#include "lib/trace/capture.hpp"

#include <algorithm>

#include "lib/trace/append.hpp"

namespace steep::detail {
namespace {

/// These cost nothing to have twice, and the passes need to see them where they are used.
bool follows_from_position(const Node& node) {
  return !node.is_stored() && !node.op.is<prim::Counter>() && node.op.traits().nature == Nature::Position;
}

}  // namespace

Captured capture(std::span<const Value> parameters, std::span<const Value> outputs,
                 const std::function<bool(const Node&)>& inside) {
  Captured captured;
  TraceBuilder out;
  std::vector<Node*> seen, own;
  std::vector<Id> ids;
  const std::lock_guard lock(graph_mutex());

  const auto see = [&](Node& node) {
    node.slot = static_cast<std::uint32_t>(seen.size());
    seen.push_back(&node);
    ids.push_back(kNone);
  };
  const auto add_parameter = [&](Node& node) {
    ids[node.slot] = out.add({prim::Parameter{out.trace.program.size()}, node.op.type}, node.shape);
  };
  const auto reach = [&](Node& node) {
    if (node.slot < seen.size() && seen[node.slot] == &node) return;
    see(node);
    if (inside(node) || follows_from_position(node)) return own.push_back(&node);
    add_parameter(node);
    captured.operands.push_back(handle_of(node));
  };
  for (const Value& parameter : parameters) {
    see(parameter.node());
    add_parameter(parameter.node());
  }
  for (const Value& output : outputs) reach(output.node());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t k = 0; k < own.size(); ++k) own[k]->each_operand(reach);

  std::ranges::stable_sort(own, {}, &Node::order);
  std::vector<Id> scratch;
  for (const Node* node : own)
    ids[node->slot] = append(out, *node, scratch, [&](const Node& operand) { return ids[operand.slot]; });
  for (const Value& output : outputs) out.trace.program.outputs.push_back(ids[output.node().slot]);
  captured.body = std::move(out.trace);
  return captured;
}

}  // namespace steep::detail
