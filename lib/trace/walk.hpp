// Walks the unevaluated graph below some nodes, without recursion, and sums up what each would take to compute.
#pragma once

#include <vector>

#include "core/ir/materialise.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {

struct Visit {
  Node* node = nullptr;
  std::uint64_t order = 0;
  std::size_t size = 0;
  Recipe recipe;
  bool stored = false;
  bool keep = false;  ///< it is to be stored by this evaluation
  bool has_body = false;
  bool is_costly = false;        ///< a reduction or the like, or a single number from a body
  bool is_materialised = false;  ///< as a reduction is, whether it is kept or not
  bool after_costly = false;     ///< it is or follows such a node of this walk
  std::uint8_t runs = 0;         ///< how often the unstored work below it has been done
  std::size_t frees = 0;         ///< the elements of the largest array that only it keeps alive
  std::size_t reach = 0;         ///< the elements of the largest array in memory below it
};

class Walk {
 public:
  /// The one walk, cleared. Its memory is reused, up to a point, and the graph's mutex guards it.
  static Walk& fresh();

  /// Visits a node after its operands. Gives false, and undoes the visits, if that takes more than `most`.
  bool add(Node& root, bool is_wanted, std::size_t most = ~std::size_t{0});

  bool seen(const Node& node) const { return node.slot < visits.size() && visits[node.slot].node == &node; }
  Visit& at(const Node& node) { return visits[node.slot]; }

  std::vector<Visit> visits;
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
