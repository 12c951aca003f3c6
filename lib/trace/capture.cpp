// Walks back from a body's outputs to its edge, and writes what it found in the order of recording.
//
// Another thread may store any node meanwhile, which then lets go of its operands. So the walk takes references to
// them under the node's own lock, and never waits for the graph's mutex.
#include "lib/trace/capture.hpp"

#include <algorithm>
#include <unordered_map>

#include "lib/trace/append.hpp"

namespace steep::detail {
namespace {

/// These cost nothing to have twice, and the passes need to see them where they are used.
bool follows_from_position(const Node& node) {
  return !node.is_stored() && !node.op.is<prim::Counter>() && node.op.traits().nature == Nature::Position;
}

class Capture {
 public:
  explicit Capture(const std::function<bool(const Node&)>& inside) : inside_(inside) {}

  Captured run(std::span<const Value> parameters, std::span<const Value> outputs) {
    for (const Value& parameter : parameters) add_parameter(parameter.node());
    for (const Value& output : outputs) reach(output.node());
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      if (operands_[k] != nullptr) reach(*operands_[k]);
    }

    std::ranges::stable_sort(members_, {}, [](const Member& member) { return member.node->order; });
    const auto id_of = [&](const Node& node) { return ids_.at(&node); };
    std::vector<Id> scratch;
    for (const auto& [node, first_operand] : members_)
      ids_[node] = append(out_, *node, std::span(operands_).subspan(first_operand, node->arity), scratch, id_of);
    for (const Value& output : outputs) out_.trace.program.outputs.push_back(id_of(output.node()));
    return {std::move(out_.trace), std::move(outer_)};
  }

 private:
  struct Member {
    const Node* node;
    std::size_t first_operand;
  };

  void add_parameter(const Node& node) {
    ids_[&node] = out_.add({prim::Parameter{out_.trace.program.size()}, node.op.type}, node.shape);
  }

  void reach(Node& node) {
    if (!ids_.try_emplace(&node, kNone).second) return;
    const std::lock_guard lock(node.storing);
    if (inside_(node) || follows_from_position(node)) {
      members_.push_back({&node, operands_.size()});
      operands_.insert(operands_.end(), node.operands().begin(), node.operands().end());
      node.each_operand([&](Node& operand) { alive_.push_back(ref_of(operand)); });
    } else {
      add_parameter(node);
      outer_.push_back(handle_of(node));
    }
  }

  const std::function<bool(const Node&)>& inside_;
  TraceBuilder out_;
  std::unordered_map<const Node*, Id> ids_;
  std::vector<Member> members_;
  std::vector<Node*> operands_;  // of each member in turn
  std::vector<NodeRef> alive_;
  std::vector<Value> outer_;
};

}  // namespace

Captured capture(std::span<const Value> parameters, std::span<const Value> outputs,
                 const std::function<bool(const Node&)>& inside) {
  return Capture(inside).run(parameters, outputs);
}

}  // namespace steep::detail
