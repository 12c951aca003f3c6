// Walks the unevaluated graph below some nodes, without recursion, and sums up what each would take to compute.
#pragma once

#include <vector>

#include "core/ir/materialise.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {

/// What a walk knows of one node. "Below" a node are its operands, theirs, and so on down to stored arrays.
struct Visit {
  Node* node = nullptr;
  std::uint64_t order = 0;
  std::size_t size = 0;
  Recipe recipe;
  bool stored = false;
  bool keep = false;  ///< it is to be stored by this evaluation
  bool has_body = false;
  bool is_costly = false;          ///< a reduction or the like, or a single number from a body
  bool is_materialised = false;    ///< as a reduction is, whether it is kept or not
  bool after_costly = false;       ///< it is or follows such a node of this walk
  std::uint8_t runs = 0;           ///< how often the unstored work below it has been done
  std::size_t largest_freed = 0;   ///< the elements of the largest array that only it keeps alive
  std::size_t largest_source = 0;  ///< the elements of the largest array in memory below it
  bool held = false;               ///< by a user
  bool is_patch = false;           ///< it may write over its first operand
  std::uint32_t edges = 0;         ///< from all nodes
  std::uint32_t readers = 0;       ///< the edges from nodes of this walk

  // These three recognise a time loop. `history` is the longest chain of unevaluated operations below the node, up to a
  // limit. A step of a stencil, which reads a computed array at other positions, counts as many operations.
  std::uint16_t history = 0;
  std::uint16_t new_history = 0;  ///< of that, what comes after the arrays that are kept
  bool follows_stencil = false;   ///< its history has such a step, on an array of about its size or more

  /// Whether it is like the state of a time loop: long to compute, and as large as arrays that take memory anyway.
  bool is_state() const;
};

/// For an array that may be needed again.
bool is_worth_keeping(const Visit&);

class Walk {
 public:
  /// The one walk, cleared. Its memory is reused, up to a point, and the graph's mutex guards it.
  static Walk& fresh();

  /// Visits a node after its operands. Gives false, and undoes the visits, if that takes more than `most`.
  bool add(Node& root, bool is_wanted, std::size_t most = ~std::size_t{0});

  /// Forgets the visits from this one on.
  void undo(std::size_t first);

  bool seen(const Node& node) const { return node.slot < visits.size() && visits[node.slot].node == &node; }
  Visit& at(const Node& node) { return visits[node.slot]; }

  std::vector<Visit> visits;
  bool has_patch = false;  ///< among them, or among those that were undone
  // Scratch for the steps after the walk.
  std::vector<const Visit*> ordered, places;
  std::vector<std::uint32_t> by_slot;
  std::vector<Id> operands;

 private:
  void visit(Node&, bool is_wanted);
  void inherit(Visit&);

  std::vector<std::pair<Node*, std::size_t>> stack_;  // each with its next operand
};

}  // namespace steep::detail
