// Walks backwards. A node lets go of its operands if it is kept, or if it dies, which it does once all that hold it
// have let go.
#include "lib/trace/loans.hpp"

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/primitives.hpp"

namespace steep::detail {

void EndLoan::operator()(Node* node) const {
  Lent now = Lent::Now;
  node->lent.compare_exchange_strong(now, Lent::No);
  drop(node, Node::kEdge);
}

std::vector<LentNode> lend_spent_arrays(Walk& walk) {
  std::vector<LentNode> lent;
  const auto is_unheld_array = [](const Visit& visit) { return visit.stored && !visit.held && visit.size > 1; };
  if (!walk.has_patch || std::ranges::none_of(walk.visits, is_unheld_array)) return lent;

  std::vector<std::uint32_t>& dropped_edges = walk.by_slot;
  dropped_edges.assign(walk.visits.size(), 0);
  std::vector<bool> is_written(walk.visits.size());
  for (std::size_t slot = walk.visits.size(); slot-- > 0;) {
    const Visit& visit = walk.visits[slot];
    Node& node = *visit.node;
    // One load gives both counts. Without a handle, nothing can add to them but through this walk's own nodes.
    const bool dies = node.owners.load(std::memory_order_acquire) == dropped_edges[slot] * Node::kEdge;
    if (visit.stored) {
      if (!dies || !is_written[slot] || node.storage.use_count() != 1) continue;
      lent.emplace_back(ref_of(node).release());
      node.lent = Lent::Now;
      continue;
    }
    // A product may take the source of a transpose.
    if (!(visit.keep || dies) || node.op.is<prim::Swap>()) continue;
    node.each_operand([&](const Node& operand) {
      ++dropped_edges[operand.slot];
      const bool passes_on = is_written[slot] && node.op.is<prim::Reshape>();
      if (passes_on || (visit.is_patch && (visit.has_body || &operand == node.operands()[0])))
        is_written[operand.slot] = true;
    });
  }
  return lent;
}

bool meets_loan(const Walk& walk) {
  return std::ranges::any_of(walk.visits, [](const Visit& visit) {
    const Lent lent = visit.stored ? visit.node->lent.load() : Lent::No;
    if (lent == Lent::ForGood) throw Error("internal error: an array is needed whose elements have been written over");
    return lent == Lent::Now;
  });
}

}  // namespace steep::detail
