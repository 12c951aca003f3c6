// Walks the graph without recursion. docs/architecture.md gives the reasons for what is kept.
#include "lib/trace/linearize.hpp"

#include <algorithm>
#include <numeric>

#include "lib/trace/variables.hpp"

namespace steep::detail {
namespace {

// An expansion is kept only if it is small and is needed over and over.
constexpr std::uint8_t kRunsToKeepExpansion = 16;
constexpr std::size_t kLargestKeptExpansion = std::size_t{256} << 20;
constexpr std::size_t kLongestCompanion = 64;
// State that only ever moves, as by `s = shift(s)`, must be stored at some point too.
constexpr std::uint8_t kMostTrivialViews = 8;
constexpr std::size_t kUsualArrays = 12;

struct Visit {
  Node* node = nullptr;
  std::pair<std::uint64_t, std::uint64_t> order;  // the second ranks the nodes of a loop
  std::size_t size = 0;
  bool stored = false;
  bool keep = false;
  bool trivial = false;           // as cheap to compute as to load
  bool expansion = false;         // a broadcast of smaller arrays
  bool after_collective = false;  // is or follows a reduction or the like of this walk
  std::uint8_t runs = 0;          // how often the unstored work below it has been done
  std::uint8_t views = 0;         // the most views in a row between it and memory
  std::size_t frees = 0;          // the elements of the largest array that only it keeps alive
  std::size_t reach = 0;          // the elements of the largest array in memory below it
};

class Walk {
 public:
  std::vector<Visit> visits;
  // Scratch for the steps after the walk.
  std::vector<const Visit*> ordered, places;
  std::vector<std::uint32_t> by_slot;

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
      while (next < kMostOperands && (node->in[next] == nullptr || seen(*node->in[next]))) ++next;
      if (next == kMostOperands) {
        visit(*node, is_wanted && node == &root);
        stack_.pop_back();
      } else if (visits.size() - before + stack_.size() < most) {
        Node* const operand = node->in[next++];
        operand->each_operand([](const Node& below) { Node::prefetch(&below); });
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

  /// A variable that the read does not need is computed with it if it belongs to the same step of a loop.
  /// Otherwise its trace would grow with each read, and pin a buffer from each step. So is another result of a kernel's
  /// loop, which would run again, unless it is larger than what is read.
  void add_if_companion(Node& variable, std::size_t read_size) {
    const std::size_t before = visits.size();
    if (seen(variable) || !add(variable, false, kLongestCompanion)) return;
    bool shares_data = false, shares_results = false, shares_loop = false, only_reduces = true;
    for (const Visit& own : std::span(visits).subspan(before)) {
      only_reduces &= own.stored || own.node->op.kind <= Kind::Reduce || own.node->op.kind == Kind::Exit;
      for (const Node* operand : own.node->in) {
        if (operand == nullptr || operand->slot >= before) continue;
        shares_data |= at(*operand).reach > 0;
        shares_results |= at(*operand).after_collective;
        shares_loop |= operand->op.kind == Kind::EndLoop;
      }
    }
    Visit& result = at(variable);
    const std::size_t size = variable.shape.size();
    const bool same_step = size <= result.reach && (shares_results || (shares_data && result.frees >= size));
    result.keep = only_reduces && !result.trivial && (same_step || (shares_loop && size <= read_size));
    if (!result.keep) visits.resize(before);
  }

 private:
  void visit(Node& node, bool is_wanted) {
    // Nodes are visited roughly in the order of recording, which is roughly that of their addresses.
    Node::prefetch(&node, 24 * sizeof(Node));
    node.slot = static_cast<std::uint32_t>(visits.size());
    Visit& own = visits.emplace_back();
    own.node = &node;
    // A loop's results come straight after its end.
    const bool exits = node.op.kind == Kind::Exit && node.scope == 0 && !node.is_stored();
    own.order = exits ? at(*node.in[1]).order : std::pair(node.order, node.scope);
    const std::size_t size = own.size = node.shape.size();
    const bool held = node.handles() > 0 && node.scope == 0;
    own.stored = node.is_stored();
    if (!own.stored) inherit(own);
    if (own.stored || is_collective(node.op.kind)) {
      own.after_collective = !own.stored;
      own.trivial = true;
      own.expansion = false;
      own.runs = own.views = 0;
      own.frees = held ? 0 : size;
      own.reach = std::max(own.reach, size);
      return;
    }
    const bool needed_again =
        own.expansion ? own.runs >= kRunsToKeepExpansion && node.bytes() <= kLargestKeptExpansion : own.runs > 0;
    own.keep = is_wanted || (held && !own.trivial && (own.frees >= size || needed_again));
    if (!own.keep) return;
    own.frees = own.runs = own.views = 0;
    own.expansion = false;
  }

  void inherit(Visit& own) {
    static const Function &copy = find_function("copy"), &unit_interval = find_function("unit_interval");
    const Node& node = *own.node;
    const Kind kind = node.op.kind;
    const bool renames =
        kind == Kind::Function && (&node.op.function() == &copy || &node.op.function() == &unit_interval);
    own.trivial =
        kind != Kind::Gather && kind != Kind::Sparse && kind != Kind::Exit && (kind != Kind::Function || renames);
    own.expansion =
        kind != Kind::Constant && kind != Kind::Iota && kind != Kind::Random && kind != Kind::Exit && own.size > 1;
    for (const Node* operand : node.in) {
      if (operand == nullptr) continue;
      const Visit& from = at(*operand);
      own.trivial &= from.trivial || from.keep;
      own.expansion &= from.expansion || from.size < own.size;
      own.after_collective |= from.after_collective;
      // A small array that many large ones share, such as a rate, says nothing about their own history.
      if (from.size >= own.size) own.runs = std::max(own.runs, from.runs);
      own.frees = std::max(own.frees, from.frees);
      own.reach = std::max(own.reach, from.reach);
      own.views = std::max(own.views, from.views);
    }
    if (is_view(kind) || renames) own.views = static_cast<std::uint8_t>(std::min(own.views, kMostTrivialViews) + 1);
    own.trivial &= own.views <= kMostTrivialViews;
    if (!own.trivial) own.runs = std::max(own.runs, node.runs);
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
      first = std::min(first, visit.order.first);
      last = std::max(last, visit.order.first);
    }
  }
  const auto stored_count = static_cast<std::ptrdiff_t>(ordered.size());

  // One thread's nodes have distinct orders, which are mostly dense. Then each can go straight to its place.
  constexpr std::size_t kMostGaps = 4;
  if (last - first < kMostGaps * visits.size()) {
    places.assign(last - first + 1, nullptr);
    for (const Visit& visit : visits) {
      if (!visit.stored) places[visit.order.first - first] = &visit;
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

/// A result that took a pass of its own is kept if anything outside the trace could ask for it.
void keep_shared_collectives(Walk& walk) {
  std::vector<std::uint32_t>& readers = walk.by_slot;
  readers.assign(walk.visits.size(), 0);
  for (const Visit& visit : walk.visits) {
    if (!visit.after_collective) continue;
    visit.node->each_operand([&](const Node& operand) { ++readers[operand.slot]; });
  }
  for (Visit& visit : walk.visits) {
    if (!visit.after_collective || !is_collective(visit.node->op.kind)) continue;
    visit.keep |= visit.node->handles() > 0 || visit.node->edges() > readers[visit.node->slot];
  }
}

void add_faults(Walk& walk) {
  for (std::size_t k = 0; k < walk.visits.size(); ++k) {
    Node* const fault = walk.visits[k].keep ? walk.visits[k].node->fault : nullptr;
    if (fault != nullptr && !fault->is_stored()) walk.add(*fault, true);
  }
}

}  // namespace

Job linearize(std::span<Node* const> roots, Purpose purpose) {
  const std::vector<NodeRef> variables = pending_variables();
  const std::lock_guard lock(graph_mutex());
  Walk& walk = Walk::fresh();
  std::size_t read_size = 0;
  for (Node* const root : roots) {
    read_size = std::max(read_size, root->shape.size());
    if (!root->is_stored()) walk.add(*root, true);
    if (root->fault != nullptr && !root->fault->is_stored()) walk.add(*root->fault, true);
  }
  if (walk.visits.empty()) return {};
  for (const NodeRef& variable : variables) {
    if (!variable->is_stored()) walk.add_if_companion(*variable, read_size);
  }
  keep_shared_collectives(walk);
  add_faults(walk);

  Job job;
  job.inputs.reserve(kUsualArrays);
  job.outputs.reserve(kUsualArrays);
  // Small blocks come from the allocator's fastest lists.
  const std::size_t count = walk.visits.size();
  TraceBuilder builder(count > kLongestCompanion ? 2 * count : count + count / 3);
  builder.trace.program.outputs.reserve(kUsualArrays);
  std::vector<Id>& ids = walk.by_slot;
  ids.resize(count);
  const std::span ordered = in_order(walk);
  for (std::size_t position = 0; position < ordered.size(); ++position) {
    constexpr std::size_t kAhead = 8;
    if (position + kAhead < ordered.size()) Node::prefetch(ordered[position + kAhead]->node);
    const Visit* const visit = ordered[position];
    Node& node = *visit->node;
    Id& id = ids[node.slot];
    if (visit->stored) {
      id = builder.add({.type = node.op.type}, node.shape, {}, job.inputs.size());
      job.inputs.push_back(node.storage);
      continue;
    }
    Operation op = node.op;
    // In the graph these have a last operand that keeps the rest of their loop alive.
    if (op.kind == Kind::Next || op.kind == Kind::EndLoop || op.kind == Kind::Exit) --op.arity;
    std::array<Id, kMostOperands> operands{};
    for (std::size_t k = 0, number = 0; k < op.arity; ++k) {
      if (node.in[k] != nullptr) {
        operands[k] = ids[node.in[k]->slot];
      } else {
        operands[k] = builder.constant({node.number_types[number], node.numbers[number]});
        ++number;
      }
    }
    id = builder.add(op, node.shape, operands, node.numbers[0]);
    if (visit->keep) {
      builder.trace.program.outputs.push_back(id);
      job.outputs.push_back(ref_of(node));
    } else if (purpose == Purpose::Run && node.runs < kRunsToKeepExpansion) {
      ++node.runs;
    }
  }
  job.trace = std::move(builder.trace);
  return job;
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
