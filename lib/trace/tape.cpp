// The list of open tapes.
#include "lib/trace/tape.hpp"

#include "core/ir/primitives.hpp"
#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

std::atomic<std::uint64_t> next_mark{1};

}  // namespace

/// The list only grows, to about the most tapes that were ever open at once. So threads share no lock to join it.
struct Tape::Place {
  ObjectMutex mutex;  ///< guards `tape`, and what that has claimed
  Tape* tape = nullptr;
  Place* next = nullptr;

  static inline std::atomic<Place*> first{nullptr};

  static Place* take(Tape& tape) {
    for (Place* place = first; place != nullptr; place = place->next) {
      const std::unique_lock lock(place->mutex, std::try_to_lock);
      if (!lock || place->tape != nullptr) continue;
      place->tape = &tape;
      return place;
    }
    auto* const added = new Place{{}, &tape, first};
    while (!first.compare_exchange_weak(added->next, added)) {
    }
    return added;
  }

  /// Calls `visit` with each open tape on whose parameters a node may depend.
  template <class Visit>
  static void each_around(const Node& node, Visit visit) {
    for (Place* place = first; place != nullptr; place = place->next) {
      const std::lock_guard lock(place->mutex);
      if (place->tape != nullptr && place->tape->mark_ <= node.mark) visit(*place->tape);
    }
  }
};

Tape::Tape(std::span<const Value> arrays) : mark_(next_mark++) {
  for (const Value& array : arrays) parameters_.push_back(record_marked(array, mark_));
  first_order_ = parameters_.front().node().order;
  place_ = Place::take(*this);
}

Tape::~Tape() {
  {
    const std::lock_guard lock(place_->mutex);
    place_->tape = nullptr;
  }
  // These nodes are stored, so no walk under the graph's mutex looks at their operands.
  for (const NodeRef& node : claimed_) {
    std::vector<NodeRef> operands;  // dropped after the lock
    const std::lock_guard lock(node->storing);
    if (--node->tapes > 0) continue;
    for (Node*& operand : node->operands()) operands.emplace_back(std::exchange(operand, nullptr));
  }
}

Captured Tape::history_of(const Value& result) const {
  return capture(parameters_, {&result, 1}, [&](const Node& node) {
    // A loop around the derivative makes the Parameter for its draws only at the first of them.
    if (node.op.is<prim::Parameter>()) return false;
    return node.order >= first_order_ && (!node.is_stored() || node.tapes > 0);
  });
}

std::vector<const Tape*> Tape::around(const Node& node) {
  std::vector<const Tape*> tapes;
  if (node.mark == 0) return tapes;
  Place::each_around(node, [&](const Tape& tape) {
    if (tape.thread_ == std::this_thread::get_id()) tapes.push_back(&tape);
  });
  return tapes;
}

void Tape::claim(Node& node) {
  Place::each_around(node, [&](Tape& tape) {
    tape.claimed_.push_back(ref_of(node));
    ++node.tapes;
  });
}

}  // namespace steep::detail
