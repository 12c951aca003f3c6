// An expression that was traced on stand-ins, and the search for it in the graph.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/trace/capture.hpp"

namespace steep::detail {

/// What must agree, besides the operations and how they are joined.
enum class Likeness {
  Outline,  ///< Nothing, not even the attributes that may follow from a shape.
  Numbers,  ///< The constants. That is enough for an expression that is the same for all shapes.
  Shapes,   ///< The constants, and the shape of each value.
};

class Pattern {
 public:
  /// The first Parameters of the body are the variables. Its one output is the expression.
  Pattern(Captured traced, std::size_t variables) : traced_(std::move(traced)), variables_(variables) {}

  const Trace& trace() const { return traced_.body; }
  /// Gives an array for each variable, if the expression is the one that was recorded for `array`. The two operands of
  /// a sum or a product may stand in either order. A stored array has forgotten how it was computed.
  std::optional<std::vector<Value>> match(const Value& array, Likeness) const;
  /// Whether it has the same elementwise operations and numbers as one that was traced for other shapes.
  bool is_elementwise_like(const Pattern&) const;
  /// As in "log(add(1, a))".
  std::string to_string() const;

 private:
  class Search;
  std::string to_string(Id, int depth) const;

  Captured traced_;
  std::size_t variables_;
};

}  // namespace steep::detail
