// Each visit inherits a recipe from its operands', and asks core/ir/materialise.hpp whether a user's array is kept.
#include "lib/trace/walk.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"

namespace steep::detail {
namespace {

// A step of a stencil, which takes a kernel, weighs as much as this many operations. A time loop has several.
constexpr int kStepHistory = 16, kLoopHistory = 4 * kStepHistory;

/// What a walk goes on to: a stored array brings only the code of its fault.
std::span<Node* const> below(const Node& node) {
  return node.is_stored() ? std::span(&node.fault, 1) : node.operands();
}

}  // namespace

bool Visit::is_state() const {
  const bool has_memory = follows_stencil || (recipe.basis == Recipe::Basis::Memory && size <= largest_source);
  return history > kLoopHistory && new_history >= kStepHistory && has_memory;
}

Walk& Walk::fresh() {
  constexpr std::size_t kMostReused = std::size_t{1} << 18;
  static auto& walk = *new Walk;
  if (walk.visits.capacity() > kMostReused) walk = {};
  walk.visits.clear();
  walk.has_patch = false;
  return walk;
}

bool Walk::add(Node& root, bool is_wanted, std::size_t most) {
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
      undo(before);
      return false;
    }
  }
  if (is_wanted) at(root).keep = !at(root).stored;
  return true;
}

void Walk::undo(std::size_t first) {
  for (; visits.size() > first; visits.pop_back()) {
    if (!visits.back().stored) visits.back().node->each_operand([&](const Node& operand) { --at(operand).readers; });
  }
}

void Walk::visit(Node& node, bool is_wanted) {
  // Nodes are visited roughly in the order of recording, which is roughly that of their addresses.
  Node::prefetch(&node, 24 * sizeof(Node));
  node.slot = static_cast<std::uint32_t>(visits.size());
  Visit& own = visits.emplace_back();
  own.node = &node;
  own.order = node.order;
  own.size = node.shape.size();
  own.stored = node.is_stored();
  const bool held = own.held = node.handles() > 0;
  own.edges = static_cast<std::uint32_t>(node.edges());
  if (!own.stored) inherit(own);
  if (own.stored || own.is_materialised) {
    own.recipe = Recipe::in_memory(own.size == 1);
    own.runs = 0;
    own.largest_freed = held ? 0 : own.size;
    own.largest_source = std::max(own.largest_source, own.size);
    return;
  }
  own.keep = is_wanted || (held && is_worth_keeping(own));
  if (own.keep) own.largest_freed = own.runs = 0;
}

bool is_worth_keeping(const Visit& visit) {
  return visit.is_state() ||
         should_store(visit.recipe, {visit.size, visit.node->bytes(), visit.runs, visit.largest_freed >= visit.size});
}

void Walk::inherit(Visit& own) {
  const Node& node = *own.node;
  const Traits traits = node.op.traits();
  own.recipe.start(traits);
  own.has_body = node.has_body;
  own.is_materialised = traits.nature == Nature::Memory;
  // A user holds the two parts of a transform, and never the transform itself.
  const bool is_new_part = node.op.is<prim::Unstack>() && !at(*node.operands()[0]).stored;
  own.is_costly =
      !own.has_body && (own.is_materialised || is_new_part || (own.size == 1 && node.op.is<prim::Result>()));
  own.after_costly = own.is_costly;
  own.is_patch =
      is_small_update(node.op) || node.op.is<prim::Scatter>() || node.op.is<prim::Write>() || is_replayed_loop(node.op);
  has_patch |= own.is_patch;
  const bool moves_elements = node.op.is<prim::Update>() ||
                              (node.op.role() == Role::View && !node.op.is<prim::Reshape>()) ||
                              node.op.is<prim::Write>();
  node.each_operand([&](const Node& operand) {
    Visit& from = at(operand);
    ++from.readers;
    const bool is_step =
        moves_elements && !from.stored && from.size > 1 && (from.recipe.computes || from.is_materialised);
    const auto extended = [&](int history) {
      return static_cast<std::uint16_t>(std::min(history + (is_step ? kStepHistory : 1), 2 * kLoopHistory));
    };
    own.history = std::max(own.history, extended(from.history));
    own.new_history = std::max(own.new_history, extended(from.keep ? 0 : from.new_history));
    own.follows_stencil |= (is_step || from.follows_stencil) && 2 * from.size > own.size;
    const bool is_smaller = from.size < own.size;
    own.recipe.add(from.keep ? Recipe::in_memory(from.size == 1) : from.recipe,
                   is_smaller ? Recipe::Size::Smaller : Recipe::Size::Same);
    own.after_costly |= from.after_costly;
    // A small array that many large ones share, such as a rate, says nothing about their own history.
    if (!is_smaller) own.runs = std::max(own.runs, from.runs);
    own.largest_freed = std::max(own.largest_freed, from.largest_freed);
    own.largest_source = std::max(own.largest_source, from.largest_source);
  });
  if (!own.recipe.is_trivial()) own.runs = std::max(own.runs, node.runs);
}

}  // namespace steep::detail
