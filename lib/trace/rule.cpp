// Traces the two sides of a rule on stand-ins, and checks them.
#include "lib/trace/rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/primitives.hpp"
#include "core/support/registry.hpp"
#include "core/support/text.hpp"
#include "lib/trace/body.hpp"
#include "lib/trace/record.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail {
namespace {

/// Each variable is a matrix, a vector, a short vector or a number. If they are few, they are so in every mixture.
std::vector<std::vector<Shape>> example_shapes(std::size_t variables) {
  constexpr std::size_t kMostMixed = 3;
  const std::array<Shape, 4> kinds{{{64, 64}, {64}, {3}, {}}};
  std::vector<std::vector<Shape>> examples(kinds.size());
  for (std::size_t k = 0; k < kinds.size(); ++k) examples[k].assign(variables, kinds[k]);
  // A short sum is recorded in a way of its own, and so is a reduction over some axes of several.
  for (const Shape& kind :
       {Shape(3, 3, 3, 3), Shape(8, 8, 8, 8), Shape(3, 8, 3, 8), Shape(8, 3, 8, 3), Shape(3, 1, 1, 8)})
    examples.emplace_back(variables, kind);
  const std::size_t mixtures = variables <= kMostMixed ? std::size_t{1} << 2 * variables : 0;
  for (std::size_t digits = 0; digits < mixtures; ++digits) {
    std::vector<Shape> shapes(variables);
    for (std::size_t k = 0; k < variables; ++k) shapes[k] = kinds[digits >> 2 * k & 3];
    if (std::ranges::count(examples, shapes) == 0) examples.push_back(shapes);
  }
  return examples;
}

const Shape& result_shape(const Pattern& pattern) { return pattern.trace().shape(pattern.trace().program.outputs[0]); }

}  // namespace

Rule::Rule(RuleDefinition definition) : definition_(std::move(definition)) {
  if (definition_.from_type != definition_.to_type) {
    throw ArgumentError(in_words(fmt::format("its first side gives {}, but its second gives {}",
                                             name_of(definition_.from_type), name_of(definition_.to_type))));
  }
  trace_examples();
  const Pattern& first = examples_[0].pattern;
  require_pattern(first);
  const std::string note = fmt::format("{} became {}, by the rule at {}", first.to_string(), check_second_side(first),
                                       to_string(definition_.site));
  note_ = Registry<prim::Rewritten::Note>::instance().add(note, {note});
}

std::string Rule::in_words(std::string_view fault) const {
  return fmt::format("UseRewrite at {}: {}", to_string(definition_.site), fault);
}

Rule::Traced Rule::trace(const ArrayFunction& side, std::span<const Shape> shapes) const {
  const RewritePause no_rules;
  const Tape::Pause no_tapes;
  const Body body("UseRewrite", Body::Kind::Loop);
  std::vector<Value> variables;
  variables.reserve(shapes.size());
  for (std::size_t k = 0; k < shapes.size(); ++k)
    variables.push_back(record_parameter(body.scope(), definition_.operands[k], shapes[k]));
  const Value result = side(variables);
  if (result.shape().size() == 0) throw ShapeError(in_words("one of its sides gives an empty array"));
  const auto is_inside = [&](const Node& node) { return node.scope == body.scope(); };
  return {{capture(variables, {&result, 1}, is_inside), shapes.size()}, RewritePause::writer_of(result)};
}

void Rule::trace_examples() {
  std::string first_failure;
  std::size_t traced = 0;
  suits_all_shapes_ = true;
  for (const std::vector<Shape>& shapes : example_shapes(definition_.operands.size())) {
    try {
      Traced example = trace(definition_.from, shapes);
      ++traced;
      if (!examples_.empty()) suits_all_shapes_ &= example.pattern.is_elementwise_like(examples_[0].pattern);
      const auto has_same_outline = [&](const Traced& other) {
        return other.pattern.trace().program == example.pattern.trace().program;
      };
      if (examples_.empty() || (!suits_all_shapes_ && std::ranges::none_of(examples_, has_same_outline)))
        examples_.push_back(std::move(example));
    } catch (const Error& error) {
      if (first_failure.empty()) first_failure = error.what();
    }
  }
  if (traced == 0) {
    throw ArgumentError(in_words(
        "its first side must record on stand-ins of 64 elements or 64 x 64, so pass a matrix as an argument, and read "
        "nothing. It failed with: " +
        first_failure));
  }
  suits_all_shapes_ &= traced > 1;
}

void Rule::require_pattern(const Pattern& pattern) const {
  constexpr Id kMostInstructions = 500;
  const Program& program = pattern.trace().program;
  if (!program.bodies.empty()) throw ArgumentError(in_words("its first side holds a loop, a solve or a derivative"));
  if (program.size() > kMostInstructions)
    throw ArgumentError(in_words(fmt::format("its first side has more than {} operations", kMostInstructions)));
  std::vector<bool> is_read(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    for (const Id operand : program.operands(id)) is_read[operand] = true;
  }
  for (std::size_t k = 0; k < definition_.operands.size(); ++k) {
    if (!is_read[k]) throw ArgumentError(in_words(fmt::format("its first side computes nothing from array {}", k + 1)));
  }
}

std::string Rule::check_second_side(const Pattern& first) const {
  std::vector<Shape> shapes(definition_.operands.size());
  for (Id id = 0; id < shapes.size(); ++id) shapes[id] = first.trace().shape(id);
  std::optional<Pattern> second;
  try {
    second = trace(definition_.to, shapes).pattern;
  } catch (const Error&) {
    // It may need real arrays, as an inline kernel does.
    return "another expression";
  }
  if (result_shape(*second) == result_shape(first)) return second->to_string();
  throw ShapeError(
      in_words(fmt::format("for an array of {}, its first side gives the shape {}, but its second gives {}",
                           to_string(shapes[0]), to_string(result_shape(first)), to_string(result_shape(*second)))));
}

const Pattern* Rule::pattern_for(std::span<const Value> variables) const {
  constexpr std::size_t kMostRecent = 32;
  std::vector<Shape> shapes(variables.size());
  std::ranges::transform(variables, shapes.begin(), &Value::shape);
  auto known = std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == shapes; });
  if (known == recent_.end()) {
    if (recent_.size() == kMostRecent) recent_.pop_back();
    known = recent_.insert(recent_.begin(), {shapes, std::nullopt});
    try {
      known->second = trace(definition_.from, shapes).pattern;
    } catch (const Error&) {
      return nullptr;
    }
  }
  const std::optional<Pattern>& pattern = known->second;
  return pattern ? &*pattern : nullptr;
}

std::optional<std::vector<Value>> Rule::match(const Value& array, Writer writer) const {
  for (const Traced& example : examples_) {
    if (writer == Writer::Library && example.writer == Writer::User) continue;
    auto variables = example.pattern.match(array, suits_all_shapes_ ? Likeness::Numbers : Likeness::Outline);
    if (variables && !suits_all_shapes_) {
      const Pattern* const exact = pattern_for(*variables);
      variables = exact != nullptr ? exact->match(array, Likeness::Shapes) : std::nullopt;
    }
    if (variables) return variables;
  }
  return {};
}

Value Rule::replacement(std::span<const Value> variables, const Shape& shape) const {
  Value result = definition_.to(variables);
  if (!broadcasts_to(result.shape(), shape)) {
    throw ShapeError(in_words(fmt::format("its first side has the shape {} here, but its second gives {}",
                                          to_string(shape), to_string(result.shape()))));
  }
  const RewritePause pause;
  for (const Value& variable : variables) result = with_faults_of(result, variable);
  if (result.shape() != shape) result = record(function_operation(fn::copy, result.type()), shape, {&result});
  return record({prim::Rewritten{note_}, result.type()}, shape, {&result});
}

}  // namespace steep::detail
