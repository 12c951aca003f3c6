// The derivatives that a call of derivatives() keeps for each node, as loops and inline kernels meet them.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "lib/trace/record.hpp"

namespace steep::detail {

/// One for each parameter. An absent one is 0, and one may be smaller than its array, to which it broadcasts.
using Tangents = std::vector<std::optional<Value>>;

/// The tangents of an operation's result. Each operand has as many as there are parameters.
Tangents tangents_of_result(const Value& result, const Operation&, std::span<const Value* const> operands,
                            std::span<const Tangents> tangents);

/// Throws ArgumentError if an array depends on a parameter.
void require_no_tangents(const Value&);
/// For a node that is about to stand for another.
void share_tangents(const Value& from, Node& to);

class Differentiation;

/// A loop carries the tangents of its state as further state.
class LoopTangents {
 public:
  /// Adds them to the list.
  explicit LoopTangents(std::vector<Value*>& variables);
  /// Both take one value for each of the list's variables. This sets those of the added ones.
  void load(std::span<Value> values) const;
  /// This makes those the tangents of the others.
  void attach(std::span<const Value> values) const;

 private:
  struct Link {
    Differentiation* level;
    std::size_t variable, first_tangent;
  };
  std::vector<Link> links_;
  std::deque<Value> added_;
};

}  // namespace steep::detail
