// The life and death of nodes, and the handles that users hold.
#include "lib/trace/node.hpp"

#include <utility>

namespace steep::detail {
namespace {

bool was_last(Node& node, std::uint64_t kind) {
  // Nobody can race with a sole owner but a watcher, so most nodes die without a locked instruction.
  const bool alone = node.owners.load(std::memory_order_acquire) == kind &&
                     node.watchers.load(std::memory_order_acquire) == 1 &&
                     node.owners.load(std::memory_order_acquire) == kind;
  return alone || node.owners.fetch_sub(kind, std::memory_order_acq_rel) == kind;
}

/// What a Value without a node stands for. They are never destroyed.
Node& empty_node(Type type) {
  static auto& nodes = *[] {
    auto* all = new std::array<Node, kTypes.size()>;
    for (const Type each : kTypes) {
      Node& node = (*all)[ordinal(each)];
      node.op.type = each;
      node.shape = 0;
      node.stored = true;
    }
    return all;
  }();
  return nodes[ordinal(type)];
}

}  // namespace

void drop(Node* node, std::uint64_t kind) noexcept {
  if (!was_last(*node, kind)) return;
  // Dead nodes wait in a list that runs through their `fault` fields, so this allocates nothing.
  Node* waiting = nullptr;
  const auto bury = [&](Node* dead) {
    while (dead != nullptr) {
      Node* const fault = std::exchange(dead->fault, waiting);
      waiting = dead;
      dead = fault != nullptr && was_last(*fault, Node::kEdge) ? fault : nullptr;
    }
  };
  for (bury(node); waiting != nullptr;) {
    Node* const dead = std::exchange(waiting, waiting->fault);
    for (Node* const operand : dead->operands()) {
      if (operand != nullptr && was_last(*operand, Node::kEdge)) bury(operand);
    }
    // A long chain is a host loop, whose earlier passes lie before it in memory.
    Node::prefetch(dead, -24 * static_cast<std::intptr_t>(sizeof(Node)));
    dead->storage.reset();
    dead->rare.reset();
    Unwatch()(dead);
  }
}

Value handle_of(Node& node) {
  hold(node, Node::kHandle);
  return {&node, node.op.type};
}

void set_storage(Node& node, std::shared_ptr<Storage> storage, Node* fault) {
  // The operands are dropped after the lock.
  std::array<NodeRef, Node::kInlineOperands> few;
  std::vector<NodeRef> many(node.arity > few.size() ? node.arity : 0);
  const std::span<NodeRef> dropped = many.empty() ? std::span<NodeRef>(few) : many;
  const std::lock_guard lock(graph_mutex());
  if (node.is_stored()) return;
  const std::lock_guard own(node.storing);
  node.storage = std::move(storage);
  if (fault != nullptr) node.fault = ref_of(*fault).release();
  for (std::size_t k = 0; k < node.arity; ++k) dropped[k].reset(std::exchange(node.operands()[k], nullptr));
  node.stored.store(true, std::memory_order_release);
}

std::optional<std::array<NodeRef, Node::kInlineOperands>> first_operands_of(Node& node) {
  const std::lock_guard lock(node.storing);
  if (node.is_stored()) return {};
  std::array<NodeRef, Node::kInlineOperands> operands;
  for (std::size_t k = 0; k < std::min<std::size_t>(node.arity, operands.size()); ++k) {
    if (Node* const operand = node.operands()[k]) operands[k] = ref_of(*operand);
  }
  return operands;
}

Watch watch(Node& node) {
  node.watchers.fetch_add(1, std::memory_order_relaxed);
  return Watch(&node);
}

void Unwatch::operator()(Node* node) const noexcept {
  if (node->watchers.load(std::memory_order_acquire) == 1 ||
      node->watchers.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete node;
}

NodeRef try_ref(Node& watched) {
  for (std::uint64_t owners = watched.owners.load(); owners != 0;) {
    if (watched.owners.compare_exchange_weak(owners, owners + Node::kEdge)) return NodeRef(&watched);
  }
  return nullptr;
}

Node& Value::node() const noexcept { return node_ != nullptr ? *node_ : empty_node(type_); }
const Shape& Value::shape() const noexcept { return node().shape; }
void Value::retain(Node* node) noexcept { hold(*node, Node::kHandle); }
void Value::release(Node* node) noexcept { drop(node, Node::kHandle); }

}  // namespace steep::detail
