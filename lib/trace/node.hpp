// A node of the graph that operators record, and the counts of who holds it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <steep/detail/value.hpp>

#include "core/ir/operation.hpp"
#include "core/support/locks.hpp"

namespace steep::detail {

class Storage;

/// Guards each node's `in`, `slot` and `runs`. Recording does not take it, and no kernel is built or run under it.
inline std::mutex& graph_mutex() { return mutex_of(Shared::Graph); }

/// What an unevaluated node keeps alive. It is an estimate that costs constant time to maintain.
struct Burden {
  std::atomic<std::uint32_t> depth{0};
  std::atomic<std::uint64_t> pinned_bytes{0};
  /// The newest large array below the node. One newer than all in a sum is sure not to be counted yet.
  std::atomic<std::uint64_t> newest_order{0}, newest_bytes{0};
};

struct Node {
  static constexpr std::uint64_t kEdge = 1, kHandle = std::uint64_t{1} << 32;

  /// Users' handles count apart from other nodes' edges. Only a handle can lead to another read.
  std::atomic<std::uint64_t> owners{kHandle};
  Operation op;
  /// Null, below the arity, for an operand that is the next of `numbers`. Dropped once the node is stored.
  std::array<Node*, kMostOperands> in{};
  std::uint64_t order = 0;  ///< above its operands', and rising within a thread, so that a host loop keeps its period
  std::uint64_t scope = 0;  ///< not 0 inside a loop; see lib/trace/body.hpp
  std::uint32_t slot = 0;   ///< scratch for a walk
  std::atomic<bool> stored{false};
  std::uint8_t runs = 0;  ///< how often it was computed without being stored
  /// A Constant's own number, or operands that are single numbers. That nearly halves a host loop's nodes.
  std::array<Type, 2> number_types{};
  std::array<std::uint64_t, 2> numbers{};
  Shape shape;
  Node* fault = nullptr;                   ///< see lib/trace/fault.hpp
  std::shared_ptr<Storage> storage;        ///< set once, before `stored`; an empty array has none
  std::atomic<std::uint32_t> watchers{1};  ///< those who `watch` it, plus one for all of its owners
  ObjectMutex storing;                     ///< held to drop `in`, so that operands_of needs no other lock
  Burden burden;

  /// Calls `visit` with each operand that is a node.
  template <class Visit>
  void each_operand(Visit visit) const {
    for (Node* const operand : in) {
      if (operand != nullptr) visit(*operand);
    }
  }
  /// Starts to fetch a node that a walk will soon need, or a guess at one some bytes further on.
  static void prefetch(const Node* node, std::intptr_t further = 0) {
    for (const std::intptr_t line : {0, 64, 128}) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be no object's.
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(node) + further + line));
    }
  }

  static void* operator new(std::size_t);
  static void operator delete(void*);

  std::uint64_t handles() const { return owners.load(std::memory_order_acquire) / kHandle; }
  std::uint64_t edges() const { return owners.load(std::memory_order_acquire) % kHandle; }
  std::size_t bytes() const { return shape.size() * size_of(op.type); }
  bool is_stored() const { return stored.load(std::memory_order_acquire); }
};

inline void hold(Node& node, std::uint64_t kind) { node.owners.fetch_add(kind, std::memory_order_relaxed); }
/// Destroys whatever only this count kept alive, without recursion.
void drop(Node*, std::uint64_t kind) noexcept;
/// A new handle.
Value handle_of(Node&);

/// Gives a node its result, and lets go of its operands. The first of several threads wins.
void set_storage(Node&, std::shared_ptr<Storage>);

struct DropEdge {
  void operator()(Node* node) const { drop(node, Node::kEdge); }
};
/// Keeps a node alive without looking like a user's handle.
using NodeRef = std::unique_ptr<Node, DropEdge>;
inline NodeRef ref_of(Node& node) {
  hold(node, Node::kEdge);
  return NodeRef(&node);
}

/// Null for a number. Nothing once the node is stored, which another thread may bring about at any moment.
std::optional<std::array<NodeRef, kMostOperands>> operands_of(Node&);

/// Keeps a node's bytes valid, but not its operands or its storage. Each `watch` needs one `unwatch`.
void watch(Node&);
void unwatch(Node*) noexcept;
/// Null if a watched node has no owner left.
NodeRef try_ref(Node& watched);

}  // namespace steep::detail
