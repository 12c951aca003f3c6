// Walks down a pattern and the graph together, and goes back to the last sum or product when they differ.
#include "lib/trace/pattern.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/ir/primitives.hpp"
#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

/// With a Constant for each number. Nothing once the node is stored.
std::optional<std::vector<Value>> operands_of(Node& node) {
  const std::lock_guard lock(node.storing);
  if (node.is_stored() || node.has_body) return {};
  std::vector<Value> operands;
  std::size_t numbers = 0;
  for (Node* const operand : node.operands())
    operands.push_back(operand != nullptr ? handle_of(*operand) : record_constant(node.number(numbers++)));
  return operands;
}

/// Passes over what was recorded only for `explain`, or for a derivative of a user's function.
Value without_marks(Value array) {
  for (bool has_slope = false;;) {
    const Operation op = array.node().op;
    has_slope |= op.is(fn::with_slope);
    const bool is_mark = op.is<prim::Rewritten>() || op.is(fn::with_slope) || (has_slope && op.is(fn::stop_gradient));
    const auto operands = is_mark ? operands_of(array.node()) : std::nullopt;
    if (!operands) return array;
    array = operands->front();
  }
}

bool is_same_operation(const Operation& a, const Operation& b) {
  if (!a.is<prim::Elementwise>() || !b.is<prim::Elementwise>()) return a == b;
  // Under either Math.
  const auto one = a.as<prim::Elementwise>(), other = b.as<prim::Elementwise>();
  return one.row == other.row && one.domain == other.domain;
}

/// Whether two arrays are one, or were recorded alike. `visits` bounds the work.
bool are_equal(const Value& a, const Value& b, int& visits) {
  Node &one = a.node(), &other = b.node();
  if (&one == &other) return true;
  if (--visits < 0 || one.op != other.op || one.shape != other.shape || one.op.role() == Role::Given) return false;
  if (one.op.is<prim::Constant>()) return one.numbers[0] == other.numbers[0];
  const auto first = operands_of(one), second = operands_of(other);
  if (!first || !second || one.op.is<prim::Counter>()) return false;
  return std::ranges::equal(*first, *second, [&](const Value& x, const Value& y) { return are_equal(x, y, visits); });
}

}  // namespace

class Pattern::Search {
 public:
  struct Goal {
    Id id;
    Value array;
  };

  Search(const Pattern& pattern, Likeness likeness)
      : pattern_(pattern), trace_(pattern.trace()), likeness_(likeness), found_(trace_.program.size()) {}

  /// Whether all the goals can be met together.
  bool meets(std::vector<Goal> goals) {
    if (goals.empty()) return true;
    const Goal goal = std::move(goals.back());
    goals.pop_back();
    std::optional<Value>& found = found_[goal.id];
    if (int visits = kMostVisits; found) return are_equal(*found, goal.array, visits) && meets(std::move(goals));
    found = goal.array;
    if (meets_with_operands(goal, goals)) return true;
    found.reset();
    return false;
  }

  const std::optional<Value>& found(Id id) const { return found_[id]; }

 private:
  static constexpr int kMostVisits = 64;

  bool meets_with_operands(const Goal& goal, const std::vector<Goal>& others) {
    const Operation& op = trace_.program[goal.id].op;
    if (goal.array.type() != op.type) return false;
    if (likeness_ == Likeness::Shapes && goal.array.shape() != trace_.shape(goal.id)) return false;
    if (op.is<prim::Parameter>()) {
      const std::size_t position = op.as<prim::Parameter>().position;
      const bool is_variable = position < pattern_.variables_;
      return (is_variable || &pattern_.traced_.operands[position - pattern_.variables_].node() == &goal.array.node()) &&
             meets(others);
    }
    const Value array = without_marks(goal.array);
    if (!is_like(goal.id, array.node())) return false;
    if (op.is<prim::Constant>()) return meets(others);
    const std::span<const Id> wanted = trace_.program.operands(goal.id);
    std::optional<std::vector<Value>> operands = operands_of(array.node());
    if (!operands || operands->size() != wanted.size()) return false;
    const auto meets_in_this_order = [&] {
      std::vector<Goal> goals = others;
      for (std::size_t k = 0; k < wanted.size(); ++k) goals.push_back({wanted[k], (*operands)[k]});
      return meets(std::move(goals));
    };
    if (meets_in_this_order()) return true;
    std::ranges::reverse(*operands);
    return (op.is(fn::add) || op.is(fn::multiply)) && meets_in_this_order();
  }

  bool is_like(Id id, const Node& node) const {
    const Operation& op = trace_.program[id].op;
    if (likeness_ == Likeness::Outline && !is_elementwise(op)) return op.kind() == node.op.kind();
    if (!is_same_operation(op, node.op)) return false;
    return !op.is<prim::Constant>() ||
           (node.numbers[0] == trace_.bindings.values[id] && node.shape == trace_.shape(id));
  }

  const Pattern& pattern_;
  const Trace& trace_;
  Likeness likeness_;
  std::vector<std::optional<Value>> found_;  // for each instruction
};

std::optional<std::vector<Value>> Pattern::match(const Value& array, Likeness likeness) const {
  const Id root = trace().program.outputs[0];
  const Operation &wanted = trace().program[root].op, &op = array.node().op;
  // Most operations stop here.
  if (wanted.kind() != op.kind() || (is_elementwise(op) && !is_same_operation(wanted, op))) return {};
  Search search(*this, likeness);
  if (!search.meets({{root, array}})) return {};
  std::vector<Value> variables;
  for (Id id = 0; id < variables_; ++id) {
    const std::optional<Value>& found = search.found(id);
    if (!found) return {};
    variables.push_back(*found);
  }
  return variables;
}

bool Pattern::is_elementwise_like(const Pattern& other) const {
  const Program &own = trace().program, &others = other.trace().program;
  if (own.size() != others.size()) return false;
  for (Id id = 0; id < own.size(); ++id) {
    const Operation& op = own[id].op;
    if (op != others[id].op || !std::ranges::equal(own.operands(id), others.operands(id))) return false;
    const bool is_number = op.is<prim::Constant>() && trace().shape(id) == Shape() &&
                           trace().bindings.values[id] == other.trace().bindings.values[id];
    if (!is_number && !is_elementwise(op) && !op.is<prim::Parameter>()) return false;
  }
  return true;
}

std::string Pattern::to_string() const {
  constexpr int kMostLevels = 5;
  return to_string(trace().program.outputs[0], kMostLevels);
}

std::string Pattern::to_string(Id id, int depth) const {
  const Operation& op = trace().program[id].op;
  if (op.is<prim::Parameter>()) return id < variables_ ? std::string(1, static_cast<char>('a' + id)) : "array";
  if (op.is<prim::Constant>())
    return with_type(op.type, [&]<class T>(T) { return fmt::to_string(from_bits<T>(trace().bindings.values[id])); });
  if (depth == 0) return "...";
  std::vector<std::string> operands;
  for (const Id operand : trace().program.operands(id)) operands.push_back(to_string(operand, depth - 1));
  return fmt::format("{}({})", name_of(op), fmt::join(operands, ", "));
}

}  // namespace steep::detail
