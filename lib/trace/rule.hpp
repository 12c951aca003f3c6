// One of a user's rewrite rules.
#pragma once

#include <steep/detail/extension.hpp>

#include "lib/trace/pattern.hpp"
#include "lib/trace/rewriting.hpp"

namespace steep::detail {

/// What an expression records may depend on its shapes, as a mean does. So a rule traces its first side for a few
/// examples, finds its variables with those, and then traces it again for the shapes that they have.
class Rule {
 public:
  /// Throws if the two sides do not fit together, or if the first cannot be a pattern.
  explicit Rule(RuleDefinition);

  /// Gives an array for each variable, if the first side has just been recorded.
  std::optional<std::vector<Value>> match(const Value& array, Writer) const;
  /// Records the second side for those, in the shape of the first.
  Value replacement(std::span<const Value> variables, const Shape&) const;

 private:
  struct Traced {
    Pattern pattern;
    Writer writer;  ///< of its last operation
  };

  Traced trace(const ArrayFunction& side, std::span<const Shape>) const;
  void trace_examples();
  void require_pattern(const Pattern&) const;
  /// Says what the second side records, or that it cannot be traced.
  std::string check_second_side(const Pattern& first) const;
  /// Null if the first side does not take these shapes.
  const Pattern* pattern_for(std::span<const Value> variables) const;
  std::string in_words(std::string_view fault) const;

  RuleDefinition definition_;
  std::vector<Traced> examples_;
  bool suits_all_shapes_ = false;
  std::uint32_t note_ = 0;
  mutable std::vector<std::pair<std::vector<Shape>, std::optional<Pattern>>> recent_;  // only its own thread uses it
};

}  // namespace steep::detail
