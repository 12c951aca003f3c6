// Three rules, each of which spares a later evaluation work that this one has all but done.
//
// The first is for a host loop that reads one number in each pass:
//
//     x += alpha * p;                      the read below does not need x
//     r -= alpha * matmul(a, p);
//     if (dot(r, r).read_scalar() < tolerance) break;
//
// Left alone, the trace of x would grow with each read, and pin the `p` of every pass. But x is light work on `alpha`,
// which this evaluation computes, and so it belongs to the same step and is computed along.
#include "lib/trace/keep.hpp"

#include <algorithm>

#include "core/ir/primitives.hpp"

namespace steep::detail {
namespace {

// A variable that needs more operations than this is not a part of the step that is being read.
constexpr std::size_t kLongestStep = 64;

/// How the visits from some point on relate to those before it.
struct Relation {
  bool is_light = true;         ///< they take no kernel of their own, but for reductions
  bool shares_data = false;     ///< they read an array in memory that the earlier ones read
  bool shares_results = false;  ///< they follow from a reduction or the like among the earlier ones
  bool shares_loop = false;     ///< they follow from a loop among the earlier ones
};

Relation relation_to_earlier(Walk& walk, std::size_t first) {
  Relation relation;
  for (const Visit& own : std::span(walk.visits).subspan(first)) {
    if (own.stored) continue;
    const Operation& op = own.node->op;
    const bool takes_own_kernel = own.is_materialised && op.role() != Role::Reduction && !op.is<prim::Result>();
    relation.is_light &= !takes_own_kernel && !own.has_body;
    own.node->each_operand([&](const Node& operand) {
      if (operand.slot >= first) return;
      relation.shares_data |= walk.at(operand).reach > 0;
      relation.shares_results |= walk.at(operand).after_costly;
      relation.shares_loop |= walk.at(operand).has_body;
    });
  }
  return relation;
}

/// The same goes for what follows from a loop that is being run, unless it is larger than what is read.
void add_if_in_same_step(Walk& walk, Node& variable, std::size_t read_size) {
  const std::size_t before = walk.visits.size();
  if (walk.seen(variable) || !walk.add(variable, false, kLongestStep)) return;
  const Relation relation = relation_to_earlier(walk, before);
  Visit& result = walk.at(variable);
  const bool expands = result.size > result.reach, frees_memory = result.frees >= result.size;
  const bool in_same_step = !expands && (relation.shares_results || (relation.shares_data && frees_memory));
  const bool ends_loop = relation.shares_loop && result.size <= read_size;
  result.keep = relation.is_light && !result.recipe.is_trivial() && (in_same_step || ends_loop);
  if (!result.keep) walk.visits.resize(before);
}

/// A body would have to run again for the results that are not computed now. So all that are still alive are, unless
/// the loop runs by element and they are larger than what is read.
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

}  // namespace

void keep_for_later(Walk& walk, std::span<const NodeRef> variables, std::size_t read_size,
                    std::vector<NodeRef>& alive) {
  for (const NodeRef& variable : variables) {
    if (!variable->is_stored()) add_if_in_same_step(walk, *variable, read_size);
  }
  add_other_results(walk, read_size, alive);
  keep_shared_results(walk);
}

}  // namespace steep::detail
