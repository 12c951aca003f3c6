// Walks the graph without recursion. docs/evaluation.md lists what is kept.
#include "lib/trace/linearize.hpp"

#include <algorithm>
#include <numeric>

#include "core/ir/materialise.hpp"
#include "lib/trace/append.hpp"
#include "lib/trace/variables.hpp"

namespace steep::detail {
namespace {

// A variable that needs more operations than this is not a part of the step that is being read.
constexpr std::size_t kLongestStep = 64;
constexpr std::size_t kUsualArrays = 12;

struct Visit {
  Node* node = nullptr;
  std::uint64_t order = 0;
  std::size_t size = 0;
  Recipe recipe;
  bool stored = false;
  bool keep = false;
  bool has_body = false;
  bool is_costly = false;        // a reduction or the like, or a single number from a body
  bool is_materialised = false;  // as a reduction is, whether it is kept or not
  bool after_costly = false;     // it is or follows such a node of this walk
  std::uint8_t runs = 0;         // how often the unstored work below it has been done
  std::size_t frees = 0;         // the elements of the largest array that only it keeps alive
  std::size_t reach = 0;         // the elements of the largest array in memory below it
};

/// What a walk goes on to: a stored array brings only the code of its fault.
std::span<Node* const> below(const Node& node) {
  return node.is_stored() ? std::span(&node.fault, 1) : node.operands();
}

class Walk {
 public:
  std::vector<Visit> visits;
  // Scratch for the steps after the walk.
  std::vector<const Visit*> ordered, places;
  std::vector<std::uint32_t> by_slot;
  std::vector<Id> operands;

  /// The one walk, cleared. Its memory is reused, up to a point, and the graph's mutex guards it.
  static Walk& fresh() {
    constexpr std::size_t kMostReused = std::size_t{1} << 16;
    static auto& walk = *new Walk;
    if (walk.visits.capacity() > kMostReused) walk = {};
    walk.visits.clear();
    return walk;
  }

  bool seen(const Node& node) const { return node.slot < visits.size() && visits[node.slot].node == &node; }
  Visit& at(const Node& node) { return visits[node.slot]; }

  /// Visits a node after its operands. Gives false, and undoes the visits, if that takes more than `most`.
  bool add(Node& root, bool is_wanted, std::size_t most = ~std::size_t{0}) {
    const std::size_t before = visits.size();
    stack_.clear();
    if (!seen(root)) stack_.emplace_back(&root, 0);
    while (!stack_.empty()) {
      auto& [node, next] = stack_.back();
      const std::span<Node* const> under = below(*node);
      while (next < under.size() && (under[next] == nullptr || seen(*under[next]))) ++next;
      if (next == under.size()) {
        visit(*node, is_wanted && node == &root);
        stack_.pop_back();
      } else if (visits.size() - before + stack_.size() < most) {
        Node* const operand = under[next++];
        for (const Node* const further : below(*operand)) Node::prefetch(further);
        // A long chain is a host loop, whose passes lie in memory at even steps.
        Node::prefetch(operand, 4 * (reinterpret_cast<std::intptr_t>(operand) - reinterpret_cast<std::intptr_t>(node)));
        stack_.emplace_back(operand, 0);
      } else {
        visits.resize(before);
        return false;
      }
    }
    if (is_wanted) at(root).keep = !at(root).stored;
    return true;
  }

  /// Computes a variable that the read does not need, if it belongs to the same step of a host loop. Otherwise its
  /// trace would grow with each read, and pin a buffer from each step. The same goes for what follows from a loop that
  /// is being run, unless it is larger than what is read.
  void add_if_in_same_step(Node& variable, std::size_t read_size) {
    const std::size_t before = visits.size();
    if (seen(variable) || !add(variable, false, kLongestStep)) return;
    bool shares_data = false, shares_results = false, shares_loop = false, is_light = true;
    for (const Visit& own : std::span(visits).subspan(before)) {
      if (own.stored) continue;
      const Operation& op = own.node->op;
      const bool takes_own_kernel = own.is_materialised && op.role() != Role::Reduction && !op.is<prim::Result>();
      is_light &= !takes_own_kernel && !own.has_body;
      own.node->each_operand([&](const Node& operand) {
        if (operand.slot >= before) return;
        shares_data |= at(operand).reach > 0;
        shares_results |= at(operand).after_costly;
        shares_loop |= at(operand).has_body;
      });
    }
    Visit& result = at(variable);
    const bool same_step =
        result.size <= result.reach && (shares_results || (shares_data && result.frees >= result.size));
    result.keep = is_light && !result.recipe.is_trivial() && (same_step || (shares_loop && result.size <= read_size));
    if (!result.keep) visits.resize(before);
  }

 private:
  void visit(Node& node, bool is_wanted) {
    // Nodes are visited roughly in the order of recording, which is roughly that of their addresses.
    Node::prefetch(&node, 24 * sizeof(Node));
    node.slot = static_cast<std::uint32_t>(visits.size());
    Visit& own = visits.emplace_back();
    own.node = &node;
    own.order = node.order;
    own.size = node.shape.size();
    own.stored = node.is_stored();
    const bool held = node.handles() > 0;
    if (!own.stored) inherit(own);
    if (own.stored || own.is_materialised) {
      own.recipe = Recipe::in_memory(own.size == 1);
      own.runs = 0;
      own.frees = held ? 0 : own.size;
      own.reach = std::max(own.reach, own.size);
      return;
    }
    own.keep =
        is_wanted || (held && should_store(own.recipe, {own.size, node.bytes(), own.runs, own.frees >= own.size}));
    if (own.keep) own.frees = own.runs = 0;
  }

  void inherit(Visit& own) {
    const Node& node = *own.node;
    const Traits traits = node.op.traits();
    own.recipe = Recipe::of(traits);
    own.has_body = node.has_body;
    own.is_materialised = traits.nature == Nature::Memory;
    own.is_costly = !own.has_body && (own.is_materialised || (own.size == 1 && node.op.is<prim::Result>()));
    own.after_costly = own.is_costly;
    node.each_operand([&](const Node& operand) {
      const Visit& from = at(operand);
      const bool is_smaller = from.size < own.size;
      own.recipe.add(from.keep ? Recipe::in_memory(from.size == 1) : from.recipe,
                     is_smaller ? Recipe::Size::Smaller : Recipe::Size::Same);
      own.after_costly |= from.after_costly;
      // A small array that many large ones share, such as a rate, says nothing about their own history.
      if (!is_smaller) own.runs = std::max(own.runs, from.runs);
      own.frees = std::max(own.frees, from.frees);
      own.reach = std::max(own.reach, from.reach);
    });
    if (!own.recipe.is_trivial()) own.runs = std::max(own.runs, node.runs);
  }

  std::vector<std::pair<Node*, std::size_t>> stack_;  // each with its next operand
};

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

/// A result that took a kernel of its own is kept if anything outside the trace could ask for it. So is a single number
/// from a body.
void keep_shared_results(Walk& walk) {
  std::vector<std::uint32_t>& readers = walk.by_slot;
  readers.assign(walk.visits.size(), 0);
  for (const Visit& visit : walk.visits) {
    if (!visit.after_costly) continue;
    visit.node->each_operand([&](const Node& operand) { ++readers[operand.slot]; });
  }
  for (Visit& visit : walk.visits) {
    if (visit.is_costly) visit.keep |= visit.node->handles() > 0 || visit.node->edges() > readers[visit.node->slot];
  }
}

/// A body would have to run again for the results that are not computed now. So all that are still alive are, unless
/// the loop runs by element and they are larger than what is read. `alive` gets references to them.
void add_other_results(Walk& walk, std::size_t read_size, std::vector<NodeRef>& alive) {
  for (std::size_t k = 0, count = walk.visits.size(); k < count; ++k) {
    if (!walk.visits[k].has_body) continue;
    for (const Watch& watched : walk.visits[k].node->rare->results) {
      NodeRef result = walk.seen(*watched) || watched->is_stored() ? nullptr : try_ref(*watched);
      if (!result) continue;
      if (is_materialised(result->op) || result->shape.size() <= read_size) walk.add(*result, true);
      alive.push_back(std::move(result));
    }
  }
}

class TraceWriter {
 public:
  TraceWriter(Walk& walk, Purpose purpose)
      : walk_(walk),
        purpose_(purpose),
        // Small blocks come from the allocator's fastest lists.
        out_(walk.visits.size() + walk.visits.size() / (walk.visits.size() > kLongestStep ? 1 : 3)) {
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
    ask_for_faults();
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
    } else if (purpose_ == Purpose::Run && node.runs < kMostCountedRuns) {
      ++node.runs;
    }
  }

  void ask_for_faults() {
    for (const NodeRef& output : result_.outputs) {
      if (!output->checks_indices) continue;
      const Id code = out_.add({prim::FaultOf{}, Type::U64}, {}, {id_of(*output)});
      out_.trace.program.outputs.push_back(code);
    }
  }

  Walk& walk_;
  Purpose purpose_;
  TraceBuilder out_;
  Linearized result_;
};

}  // namespace

Linearized linearize(std::span<Node* const> roots, Purpose purpose) {
  // These references are dropped after the lock.
  const std::vector<NodeRef> variables = pending_variables();
  std::vector<NodeRef> results;
  const std::lock_guard lock(graph_mutex());
  Walk& walk = Walk::fresh();
  std::size_t read_size = 0;
  for (Node* const root : roots) {
    read_size = std::max(read_size, root->shape.size());
    Node* const wanted = root->is_stored() ? root->fault : root;
    if (wanted != nullptr && !wanted->is_stored()) walk.add(*wanted, true);
  }
  if (walk.visits.empty()) return {};
  for (const NodeRef& variable : variables) {
    if (!variable->is_stored()) walk.add_if_in_same_step(*variable, read_size);
  }
  add_other_results(walk, read_size, results);
  keep_shared_results(walk);
  return TraceWriter(walk, purpose).write();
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
