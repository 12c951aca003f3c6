// A node of the graph that operators record, and the counts of who holds it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <steep/detail/value.hpp>
#include <vector>

#include "core/ir/operation.hpp"
#include "core/support/locks.hpp"

namespace steep::detail {

class Storage;
struct Trace;

/// Guards each node's `slot`, `runs` and `last_run`. A node is stored only under both this and its own `storing`.
/// Recording does not take it, and no kernel is built or run under it.
inline std::mutex& graph_mutex() { return mutex_of(Shared::Graph); }

/// What an unevaluated node keeps alive. It is an estimate that costs constant time to maintain.
struct Backlog {
  std::atomic<std::uint32_t> depth{0};
  std::atomic<std::uint64_t> pinned_bytes{0};
  /// The newest large array below the node. One newer than all in a sum is sure not to be counted yet.
  std::atomic<std::uint64_t> newest_order{0}, newest_bytes{0};
};

struct Unwatch {
  void operator()(Node*) const noexcept;
};
/// Keeps a node's bytes valid, but not its operands or its storage.
using Watch = std::unique_ptr<Node, Unwatch>;

/// Nodes that are cheaper to compute together.
struct Siblings {
  ObjectMutex mutex;
  std::vector<Watch> nodes;
};

/// What has become of the elements of a stored node. See lib/trace/loans.hpp.
enum class Lent : std::uint8_t { No, Now, ForGood };

/// What few nodes have.
struct NodeExtras {
  std::vector<Node*> operands;  ///< if there are too many for the node itself
  std::shared_ptr<const Trace> body;
  std::vector<Watch> results;          ///< of that body, so that they can be computed together
  std::shared_ptr<Siblings> siblings;  ///< see compute_with_siblings; the node's `storing` guards the pointer
};

struct Node {
  static constexpr std::uint64_t kEdge = 1, kHandle = std::uint64_t{1} << 32;
  static constexpr std::size_t kInlineOperands = 3;

  /// Users' handles count apart from other nodes' edges. Only a handle can lead to another read.
  std::atomic<std::uint64_t> owners{kHandle};
  Operation op;
  std::array<Node*, kInlineOperands> in{};
  std::uint64_t order = 0;  ///< above its operands', and rising within a thread, so that a host loop keeps its period
  std::uint64_t scope = 0;  ///< of the innermost loop on whose pass it depends, or 0; see lib/trace/body.hpp
  std::uint64_t entry = 0;  ///< its number on the tapes that were open, or 0; see lib/trace/tape.hpp
  std::uint32_t arity = 0;
  std::uint32_t slot = 0;  ///< scratch for a walk
  std::atomic<bool> stored{false};
  bool checks_indices = false;  ///< it or anything below it does, or has a fault
  bool has_body = false;        ///< in `rare`
  std::uint8_t runs = 0;        ///< how often it was computed without being stored
  /// A Constant's own number, a Counter's passes, or operands that are single numbers. The last nearly halves a host
  /// loop's nodes.
  std::array<Type, 2> number_types{};
  std::array<std::uint64_t, 2> numbers{};
  Shape shape;
  std::unique_ptr<NodeExtras> rare;
  // These two are set once, before `stored`.
  std::shared_ptr<Storage> storage;        ///< an empty array has none
  Node* fault = nullptr;                   ///< the code that a read must check; see core/passes/lower_faults.cpp
  std::atomic<std::uint32_t> watchers{1};  ///< each Watch, plus one for all of its owners
  ObjectMutex storing;                     ///< enough for recording to read the operands; see graph_mutex
  std::atomic<Lent> lent{Lent::No};
  std::uint16_t last_run = 0;  ///< tells the last evaluation that had it from most others
  Backlog backlog;

  /// Null for one that is the next of `numbers`. They are dropped once the node is stored.
  std::span<Node*> operands() { return {arity <= kInlineOperands ? in.data() : rare->operands.data(), arity}; }
  std::span<Node* const> operands() const { return const_cast<Node*>(this)->operands(); }
  /// Calls `visit` with each operand that is a node.
  template <class Visit>
  void each_operand(Visit&& visit) const {
    for (Node* const operand : operands()) {
      if (operand != nullptr) visit(*operand);
    }
  }
  Number number(std::size_t k) const { return {number_types[k], numbers[k]}; }
  NodeExtras& extras() { return rare ? *rare : *(rare = std::make_unique<NodeExtras>()); }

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
  bool may_have_fault() const { return is_stored() ? fault != nullptr : checks_indices; }
};

inline void hold(Node& node, std::uint64_t kind) { node.owners.fetch_add(kind, std::memory_order_relaxed); }
/// Destroys whatever only this count kept alive, without recursion.
void drop(Node*, std::uint64_t kind) noexcept;
/// A new handle.
Value handle_of(Node&);

/// Gives a node its result and the code of its fault, if it has one, and lets go of its operands. The first of several
/// threads wins.
void set_storage(Node&, std::shared_ptr<Storage>, Node* fault);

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
std::optional<std::array<NodeRef, Node::kInlineOperands>> first_operands_of(Node&);

Watch watch(Node&);
/// Null if a watched node has no owner left.
NodeRef try_ref(Node& watched);
/// Such a node will never be computed again, so a list of pending ones can drop it.
inline bool is_stored_or_dead(const Watch& node) { return node->is_stored() || node->owners.load() == 0; }

}  // namespace steep::detail
