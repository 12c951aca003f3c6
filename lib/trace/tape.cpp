// The list of open tapes, which the graph's mutex guards.
#include "lib/trace/tape.hpp"

#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

std::atomic<std::uint64_t> next_mark{1};
Tape* open_tapes = nullptr;

}  // namespace

Tape::Tape(std::span<const Value> arrays) : mark_(next_mark++) {
  for (const Value& array : arrays) parameters_.push_back(record_marked(array, mark_));
  first_order_ = parameters_.front().node().order;
  const std::lock_guard lock(graph_mutex());
  next_ = std::exchange(open_tapes, this);
}

Tape::~Tape() {
  std::vector<NodeRef> operands;  // dropped after the lock
  const std::lock_guard lock(graph_mutex());
  Tape** link = &open_tapes;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  for (const NodeRef& node : claimed_) {
    if (--node->tapes > 0) continue;
    for (Node*& operand : node->operands()) operands.emplace_back(std::exchange(operand, nullptr));
  }
}

Captured Tape::history_of(const Value& result) const {
  return capture(parameters_, {&result, 1},
                 [&](const Node& node) { return node.order >= first_order_ && (!node.is_stored() || node.tapes > 0); });
}

std::vector<const Tape*> Tape::around(const Node& node) {
  std::vector<const Tape*> tapes;
  if (node.mark == 0) return tapes;
  const std::lock_guard lock(graph_mutex());
  for (const Tape* tape = open_tapes; tape != nullptr; tape = tape->next_) {
    if (tape->mark_ <= node.mark && tape->thread_ == std::this_thread::get_id()) tapes.push_back(tape);
  }
  return tapes;
}

void Tape::claim(Node& node) {
  for (Tape* tape = open_tapes; tape != nullptr; tape = tape->next_) {
    if (tape->mark_ > node.mark) continue;
    tape->claimed_.push_back(ref_of(node));
    ++node.tapes;
  }
}

}  // namespace steep::detail
