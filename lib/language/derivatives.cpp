// Watches what a function records, and records each tangent straight after its operation. So a host loop keeps its
// period, and rolls with its derivatives.
#include <fmt/format.h>

#include <algorithm>
#include <steep/derivatives.hpp>
#include <steep/rearrange.hpp>
#include <unordered_map>

#include "lib/language/compose.hpp"
#include "lib/language/tangents.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {

/// Calls nest, for higher derivatives: an outer one sees all that an inner one records.
class Differentiation final : public Observer {
 public:
  static Differentiation* innermost() { return static_cast<Differentiation*>(current); }

  explicit Differentiation(std::size_t count) : parameters(count), outer(innermost()), watching_(this) {}

  Tangents of(const Value& value) const {
    const auto found = table_.find(&seen_through(value.node()));
    return found != table_.end() ? found->second.second : Tangents(parameters);
  }
  bool has(const Value& value) const { return table_.contains(&seen_through(value.node())); }

  void set(Node& node, Tangents tangents) {
    const bool any = std::ranges::any_of(tangents, [](const auto& tangent) { return tangent.has_value(); });
    if (any && node.shape.size() != 0) table_.insert_or_assign(&node, std::pair(ref_of(node), std::move(tangents)));
  }

  void recorded(const Value& result, const Operation& op, std::span<const Value* const> operands) override {
    const Watching rules(outer);
    if (outer != nullptr) outer->recorded(result, op, operands);
    if (!is_real(op.type) || std::ranges::none_of(operands, [&](const Value* operand) { return has(*operand); }))
      return;
    std::array<Tangents, kMostOperands> tangents;
    std::ranges::transform(operands, tangents.begin(), [&](const Value* operand) { return of(*operand); });
    set(result.node(), tangents_of_result(result, op, operands, std::span(tangents).first(operands.size())));
  }

  const std::size_t parameters;
  Differentiation* const outer;

 private:
  Watching watching_;
  std::unordered_map<const Node*, std::pair<NodeRef, Tangents>> table_;
};

void require_no_tangents(const Value& array) {
  for (const Differentiation* level = Differentiation::innermost(); level != nullptr; level = level->outer) {
    if (!level->has(array)) continue;
    throw ArgumentError(
        "derivatives: an array that depends on a parameter goes to an inline kernel or to other OpenCL code, which "
        "cannot be differentiated; write that step with arrays or parallel_for");
  }
}

void share_tangents(const Value& from, Node& to) {
  for (Differentiation* level = Differentiation::innermost(); level != nullptr; level = level->outer)
    level->set(to, level->of(from));
}

LoopTangents::LoopTangents(std::vector<Value*>& variables) {
  for (Differentiation* level = Differentiation::innermost(); level != nullptr; level = level->outer) {
    for (std::size_t k = 0, count = variables.size(); k < count; ++k) {
      if (!is_real(variables[k]->type())) continue;
      links_.push_back({level, k, variables.size()});
      for (std::size_t n = 0; n < level->parameters; ++n)
        variables.push_back(&added_.emplace_back(variables[k]->type()));
    }
  }
}

void LoopTangents::load(std::span<Value> values) const {
  for (const auto& [level, variable, first] : links_) {
    const Tangents tangents = level->of(values[variable]);
    for (std::size_t n = 0; n < tangents.size(); ++n)
      values[first + n] = tangents[n].value_or(full(values[variable].type(), {}, 0));
  }
}

void LoopTangents::attach(std::span<const Value> values) const {
  for (const auto& [level, variable, first] : links_) {
    const auto tangents = values.subspan(first, level->parameters);
    level->set(values[variable].node(), {tangents.begin(), tangents.end()});
  }
}

std::vector<Value> differentiate(const std::function<Value(std::span<const Value>)>& f,
                                 std::span<const Value> parameters) {
  const Type type = parameters[0].type();
  std::vector<Value> own, results;
  for (const Value& parameter : parameters) {
    if (parameter.shape().size() != 1) {
      throw ShapeError(fmt::format("derivatives: parameter {} has the shape {}, but each must have one element",
                                   own.size() + 1, to_string(parameter.shape())));
    }
    // A node of its own, so that other uses of the same array count as constants.
    own.push_back(exactly("copy", parameter));
  }
  {
    Differentiation level(own.size());
    for (std::size_t k = 0; k < own.size(); ++k) {
      Tangents seed(own.size());
      seed[k] = full(type, {}, 1);
      level.set(own[k].node(), seed);
    }
    results.push_back(seen_through(f(own)));
    for (const auto& tangent : level.of(results[0])) results.push_back(tangent.value_or(full(type, {}, 0)));
  }
  const Value value = results[0];
  const std::span by = std::span(results).subspan(1);
  for (Value& each : by) each = with_faults_of(spread(each, value.shape()), value);
  if (value.shape().size() != 1) return results;
  // Each number is made to depend on all, so that reading any one of them takes every sum in a single pass.
  Value all = value;
  for (const Value& each : by) all = exactly("cond", false, each, all);
  for (Value& each : results) each = exactly("cond", false, all, each);
  return results;
}

}  // namespace steep::detail
