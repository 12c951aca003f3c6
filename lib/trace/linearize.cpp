// Writes the nodes of a walk as instructions, in the order of recording.
#include "lib/trace/linearize.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "lib/trace/append.hpp"
#include "lib/trace/keep.hpp"
#include "lib/trace/variables.hpp"

namespace steep::detail {
namespace {

// These only size the first allocations.
constexpr std::size_t kUsualArrays = 12, kShortTrace = 64;

/// Stored arrays first, and then the rest in the order of recording.
std::span<const Visit* const> in_order(Walk& walk) {
  const std::vector<Visit>& visits = walk.visits;
  std::vector<const Visit*>&ordered = walk.ordered, &places = walk.places;
  ordered.clear();
  std::uint64_t first = ~std::uint64_t{0}, last = 0;
  for (const Visit& visit : visits) {
    if (visit.stored) {
      ordered.push_back(&visit);
    } else {
      first = std::min(first, visit.order);
      last = std::max(last, visit.order);
    }
  }
  const auto stored_count = static_cast<std::ptrdiff_t>(ordered.size());

  // One thread's nodes have distinct orders, which are mostly dense. Then each can go straight to its place.
  constexpr std::size_t kMostGaps = 4;
  if (last - first < kMostGaps * visits.size()) {
    places.assign(last - first + 1, nullptr);
    for (const Visit& visit : visits) {
      if (!visit.stored) places[visit.order - first] = &visit;
    }
    std::ranges::remove_copy(places, std::back_inserter(ordered), nullptr);
    if (ordered.size() == visits.size()) return ordered;
    ordered.erase(ordered.begin() + stored_count, ordered.end());
  }
  for (const Visit& visit : visits) {
    if (!visit.stored) ordered.push_back(&visit);
  }
  std::ranges::stable_sort(ordered.begin() + stored_count, ordered.end(), {}, &Visit::order);
  return ordered;
}

/// A cheap way to tell a call from most others: equal calls visit equally many nodes.
std::uint16_t signature_of(const Walk& walk) { return static_cast<std::uint16_t>(walk.visits.size()); }

/// The arrays that an equal call has computed before, and that are now to be stored. If they are evaluated by
/// themselves, the rest of this call is the same as every later one, which then builds nothing.
std::vector<NodeRef> shared_with_equal_call(const Walk& walk, std::span<Node* const> roots) {
  const auto was_in_equal_call = [&](const Node* node) { return node->last_run == signature_of(walk); };
  // That was this very call, which has failed or is still running in another thread.
  if (std::ranges::any_of(roots, was_in_equal_call)) return {};
  std::vector<NodeRef> shared;
  for (const Visit& visit : walk.visits) {
    if (visit.keep && visit.held && visit.node->runs > 0 && was_in_equal_call(visit.node))
      shared.push_back(ref_of(*visit.node));
  }
  return shared;
}

class TraceWriter {
 public:
  TraceWriter(Walk& walk, Purpose purpose)
      : walk_(walk),
        purpose_(purpose),
        // Small blocks come from the allocator's fastest lists. A long trace must not have to move.
        out_(walk.visits.size() > kShortTrace ? 3 * walk.visits.size() : walk.visits.size() + walk.visits.size() / 3) {
    walk.by_slot.resize(walk.visits.size());
    result_.inputs.reserve(kUsualArrays);
    result_.outputs.reserve(kUsualArrays);
    out_.trace.program.outputs.reserve(kUsualArrays);
  }

  Linearized write() {
    constexpr std::size_t kAhead = 8;
    const std::span ordered = in_order(walk_);
    for (std::size_t position = 0; position < ordered.size(); ++position) {
      if (position + kAhead < ordered.size()) Node::prefetch(ordered[position + kAhead]->node);
      write(*ordered[position]);
    }
    std::vector<Id>& outputs = out_.trace.program.outputs;
    outputs.insert(outputs.end(), faults_.begin(), faults_.end());
    result_.trace = std::move(out_.trace);
    return std::move(result_);
  }

 private:
  Id& id_of(const Node& node) { return walk_.by_slot[node.slot]; }

  /// A stored array gets its fault where it is first used, since the code may have to be computed.
  Id operand_for(const Node& node) {
    if (node.fault == nullptr || !out_.op(id_of(node)).is<prim::Input>()) return id_of(node);
    if (node.fault->is_stored()) result_.known_faults.emplace_back(id_of(*node.fault), ref_of(*node.fault));
    return id_of(node) = out_.add({prim::WithFault{}, node.op.type}, node.shape, {id_of(node), id_of(*node.fault)});
  }

  void write(const Visit& visit) {
    Node& node = *visit.node;
    if (visit.stored) {
      id_of(node) = out_.input(node.op.type, node.shape, result_.inputs.size());
      result_.inputs.push_back(node.storage);
      return;
    }
    id_of(node) = append(out_, node, node.operands(), walk_.operands,
                         [this](const Node& operand) { return operand_for(operand); });
    if (visit.keep) {
      out_.trace.program.outputs.push_back(id_of(node));
      result_.outputs.push_back(ref_of(node));
      // It is asked for here, so that a host loop's passes still repeat.
      if (node.checks_indices) faults_.push_back(out_.add({prim::FaultOf{}, Type::U64}, {}, {id_of(node)}));
    } else if (purpose_ == Purpose::Run && node.runs < kMostCountedRuns) {
      ++node.runs;
    }
    if (purpose_ == Purpose::Run) node.last_run = signature_of(walk_);
  }

  Walk& walk_;
  Purpose purpose_;
  TraceBuilder out_;
  Linearized result_;
  std::vector<Id> faults_;
};

}  // namespace

Linearized linearize(std::span<Node* const> roots, Purpose purpose) {
  for (;; std::this_thread::yield()) {
    // These references are dropped after the lock.
    const std::vector<NodeRef> variables = pending_variables();
    std::vector<NodeRef> results;
    std::vector<LentNode> lent;
    const std::lock_guard lock(graph_mutex());
    Walk& walk = Walk::fresh();
    std::size_t read_size = 0;
    for (Node* const root : roots) {
      read_size = std::max(read_size, root->shape.size());
      Node* const wanted = root->is_stored() ? root->fault : root;
      if (wanted != nullptr && !wanted->is_stored()) walk.add(*wanted, true);
    }
    if (walk.visits.empty()) return {};
    keep_for_later(walk, variables, read_size, results);
    // Another evaluation may be writing over an array that this one needs. Let go of the lock, and walk again.
    if (meets_loan(walk)) continue;
    if (purpose == Purpose::Run) {
      Linearized prelude;
      prelude.prerequisites = shared_with_equal_call(walk, roots);
      if (!prelude.prerequisites.empty()) return prelude;
      lent = lend_spent_arrays(walk);
    }
    Linearized linearized = TraceWriter(walk, purpose).write();
    linearized.lent = std::move(lent);
    return linearized;
  }
}

std::size_t orphaned_bytes(Node& root) {
  const std::lock_guard lock(graph_mutex());
  Walk& walk = Walk::fresh();
  walk.add(root, false);
  return std::accumulate(walk.visits.begin(), walk.visits.end(), std::size_t{0},
                         [](std::size_t bytes, const Visit& visit) {
                           return bytes + (visit.stored && visit.node->handles() == 0 ? visit.node->bytes() : 0);
                         });
}

}  // namespace steep::detail
