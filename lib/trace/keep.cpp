// Each rule spares a later evaluation work that this one has all but done.
//
// The first is for a host loop that reads one number in each pass:
//
//     x += alpha * p;                      the read below does not need x
//     r -= alpha * matmul(a, p);
//     if (dot(r, r).read_scalar() < tolerance) break;
//
// Left alone, the trace of x would grow with each read, and pin the `p` of every pass. But x is light work on `alpha`,
// which this evaluation computes, and so it belongs to the same step and is computed along.
//
// The others are for a loop that keeps a result from each pass:
//
//     u = step(u);
//     rows.push_back(u(receivers, 3));
//
// An evaluation that computes some u computes its row too, which would otherwise pin that u or need it again. And where
// it stops, it stores the u that the later passes need.
#include "lib/trace/keep.hpp"

#include <algorithm>

#include "core/ir/primitives.hpp"
#include "lib/trace/small_reads.hpp"

namespace steep::detail {
namespace {

// A variable that needs more operations than this is not a part of the step that is being read.
constexpr std::size_t kLongestStep = 64;
// The last few arrays are a loop's state, and are stored even beyond kMostPinnedBytes.
constexpr std::size_t kArraysOfState = 4;

/// A rule tries a node by adding it to the walk, and undoes that if it does not pay. This is how the visits that it has
/// added relate to the earlier ones.
struct Relation {
  bool is_light = true;  ///< they take no kernel of their own, but for reductions
  bool has_body = false;
  bool needs_lent = false;      ///< they read an array that another thread may be writing over
  bool shares_data = false;     ///< they read an array in memory that the earlier ones read
  bool shares_results = false;  ///< they follow from a reduction or the like among the earlier ones
  bool shares_loop = false;     ///< they follow from a loop among the earlier ones
  bool shares_stencil = false;  ///< they follow from the steps of a time loop among the earlier ones
  bool shares_large = false;    ///< they read an earlier one that is costly, or that no user holds
};

Relation relation_to_earlier(Walk& walk, std::size_t first) {
  Relation relation;
  for (const Visit& own : std::span(walk.visits).subspan(first)) {
    relation.needs_lent |= own.stored && own.node->lent != Lent::No;
    relation.has_body |= own.has_body;
    if (own.stored) continue;
    const Operation& op = own.node->op;
    const bool takes_own_kernel = own.is_materialised && op.role() != Role::Reduction && !op.is<prim::Result>();
    relation.is_light &= !takes_own_kernel && !own.has_body;
    own.node->each_operand([&](const Node& operand) {
      if (operand.slot >= first) return;
      const Visit& earlier = walk.at(operand);
      relation.shares_data |= earlier.largest_source > 0;
      relation.shares_results |= earlier.after_costly;
      relation.shares_loop |= earlier.has_body;
      relation.shares_stencil |= earlier.follows_stencil && earlier.history > kLongestStep;
      const bool is_dear = earlier.stored ? !earlier.held : !earlier.recipe.is_trivial() || earlier.is_materialised;
      relation.shares_large |= is_dear && earlier.size > walk.visits.back().size;
    });
  }
  return relation;
}

/// Computes a variable along with the read, if it belongs to the same step of a host loop, as `x` does above. So too if
/// it follows from a loop that is being run and is no larger than what is read, or continues a time loop of stencils.
void add_if_in_same_step(Walk& walk, Node& variable, std::size_t read_size, bool has_time_loop) {
  const std::size_t before = walk.visits.size();
  if (walk.seen(variable) || !walk.add(variable, false, kLongestStep + (has_time_loop ? before : 0))) return;
  const Relation relation = relation_to_earlier(walk, before);
  Visit& result = walk.at(variable);
  const bool expands = result.size > result.largest_source, frees_memory = result.largest_freed >= result.size;
  const bool in_same_step = !expands && (relation.shares_results || (relation.shares_data && frees_memory));
  const bool ends_loop = relation.shares_loop && result.size <= read_size;
  const bool is_short = walk.visits.size() - before <= kLongestStep;
  const bool is_light_work = relation.is_light && is_short && !result.recipe.is_trivial();
  const bool continues_time_loop =
      relation.shares_stencil && !relation.has_body && (result.follows_stencil || result.is_patch || !expands);
  result.keep = (is_light_work && (in_same_step || ends_loop)) || continues_time_loop;
  if (!result.keep) walk.undo(before);
}

/// Adds the small reads of the walk's large arrays, as `rows` has above. It tries those that were recorded while the
/// walk's own nodes were, newest first, and gives up once it has wasted about the walk's own time.
void add_small_reads(Walk& walk, std::vector<NodeRef>& alive) {
  std::uint64_t first = ~std::uint64_t{0}, last = 0;
  for (const Visit& visit : walk.visits) {
    if (!visit.stored || !visit.held) first = std::min(first, visit.order);
    last = std::max(last, visit.order);
  }
  const std::span<const Watch> reads = small_reads(first, last);
  constexpr std::size_t kVisitsForEachTry = 4;
  std::size_t tries = kLongestStep + walk.visits.size() / kVisitsForEachTry;
  for (auto each = reads.rbegin(); each != reads.rend() && tries > 0; ++each) {
    if (walk.seen(**each)) continue;
    --tries;
    NodeRef read = (*each)->is_stored() ? nullptr : try_ref(**each);
    if (!read) continue;
    const std::size_t before = walk.visits.size();
    if (walk.add(*read, true, kLongestStep)) {
      const Relation relation = relation_to_earlier(walk, before);
      if (relation.is_light && relation.shares_large && !relation.needs_lent) {
        ++tries;
        // This reference is none of the graph's.
        --walk.at(*read).edges;
      } else {
        walk.undo(before);
      }
    }
    alive.push_back(std::move(read));
  }
}

/// Adds the other quantiles of an array, if the walk computes one. See compute_with_siblings.
void add_siblings(Walk& walk, std::vector<NodeRef>& alive) {
  for (std::size_t k = 0, count = walk.visits.size(); k < count; ++k) {
    if (!walk.visits[k].is_costly || !walk.visits[k].node->op.is<prim::Select>()) continue;
    Siblings& siblings = *walk.visits[k].node->rare->siblings;
    const std::lock_guard lock(siblings.mutex);
    for (const Watch& watched : siblings.nodes) {
      NodeRef sibling =
          walk.seen(*watched) || watched->is_stored() || watched->scope != 0 ? nullptr : try_ref(*watched);
      if (!sibling) continue;
      walk.add(*sibling, true);
      alive.push_back(std::move(sibling));
    }
  }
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
/// from a body, and what is worth keeping for the nodes outside alone.
void keep_shared_results(Walk& walk) {
  std::size_t count = 0, bytes = 0;
  for (auto visit = walk.visits.rbegin(); visit != walk.visits.rend(); ++visit) {
    if (visit->stored || visit->keep || visit->has_body) continue;
    const bool is_read_outside = visit->edges > visit->readers;
    if (visit->is_costly && (visit->held || (is_read_outside && visit->size == 1))) visit->keep = true;
    if (visit->keep || visit->held || !is_read_outside || (!visit->is_costly && !is_worth_keeping(*visit))) continue;
    const bool is_state = visit->is_costly || visit->follows_stencil || visit->size <= visit->largest_source;
    visit->keep = bytes + visit->node->bytes() <= kMostPinnedBytes || (is_state && count < kArraysOfState);
    if (!visit->keep) continue;
    ++count;
    bytes += visit->node->bytes();
  }
}

}  // namespace

void keep_for_later(Walk& walk, std::span<const NodeRef> variables, std::size_t read_size,
                    std::vector<NodeRef>& alive) {
  const bool has_time_loop = std::ranges::any_of(
      walk.visits, [](const Visit& visit) { return visit.follows_stencil && visit.history > kLongestStep; });
  for (const NodeRef& variable : variables) {
    if (!variable->is_stored()) add_if_in_same_step(walk, *variable, read_size, has_time_loop);
  }
  add_small_reads(walk, alive);
  add_siblings(walk, alive);
  add_other_results(walk, read_size, alive);
  keep_shared_results(walk);
}

}  // namespace steep::detail
