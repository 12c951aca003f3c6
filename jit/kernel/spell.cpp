// Spells an expression from its leaves up, with only the parentheses that C or a reader needs.
#include "jit/kernel/spell.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace steep::detail::jit {
namespace {

/// C's levels, from the loosest binding to the tightest.
enum class Precedence { Choice, Or, And, BitAnd, Equality, Relation, Shift, Sum, Product, Prefix, Postfix };

struct Printed {
  std::string text;
  Precedence precedence = Precedence::Postfix;

  /// The text for a place that needs at least `level`.
  std::string at(Precedence level) const { return precedence < level ? '(' + text + ')' : text; }
  /// The text for a place after a prefix operator, where `-` and `-1` must not become `--1`.
  std::string after_prefix() const { return at(text.starts_with('-') ? Precedence::Postfix : Precedence::Prefix); }
};

Printed symbol_of(Operator op) {
  // clang-format off
  switch (op) {
    case Operator::Add:          return {"+", Precedence::Sum};
    case Operator::Subtract:     return {"-", Precedence::Sum};
    case Operator::Multiply:     return {"*", Precedence::Product};
    case Operator::Divide:       return {"/", Precedence::Product};
    case Operator::Remainder:    return {"%", Precedence::Product};
    case Operator::ShiftRight:   return {">>", Precedence::Shift};
    case Operator::BitAnd:       return {"&", Precedence::BitAnd};
    case Operator::Equal:        return {"==", Precedence::Equality};
    case Operator::NotEqual:     return {"!=", Precedence::Equality};
    case Operator::Less:         return {"<", Precedence::Relation};
    case Operator::LessEqual:    return {"<=", Precedence::Relation};
    case Operator::Greater:      return {">", Precedence::Relation};
    case Operator::GreaterEqual: return {">=", Precedence::Relation};
    case Operator::And:          return {"&&", Precedence::And};
    case Operator::Or:           return {"||", Precedence::Or};
  }
  // clang-format on
  return {};
}

template <class T>
std::string number_text(T number) {
  using Limits = std::numeric_limits<T>;
  constexpr bool kSingle = sizeof(T) == 4;
  if constexpr (std::is_same_v<T, bool>) {
    return number ? "-1" : "0";
  } else if constexpr (is_narrow(type_of<T>)) {
    return number_text(std::int32_t{number});
  } else if constexpr (std::is_integral_v<T>) {
    const std::string_view sign = Limits::is_signed ? "" : "U", limit = kSingle ? "INT" : "LONG";
    if (number == Limits::max()) return fmt::format("{}{}_MAX", sign, limit);
    if (Limits::is_signed && number == Limits::min()) return fmt::format("{}_MIN", limit);
    return fmt::format("{}{}{}", number, sign, kSingle ? "" : "L");
  } else {
    if (std::isfinite(number)) {
      const std::string digits = fmt::format("{}", number);
      const bool whole = digits.find_first_of(".e") == std::string::npos;
      return fmt::format("{}{}{}", digits, whole ? ".0" : "", kSingle ? "f" : "");
    }
    // OpenCL's constants are floats.
    return fmt::format("{}{}{}", number < 0 ? "-" : "", kSingle ? "" : "(double)",
                       std::isnan(number) ? "NAN" : "INFINITY");
  }
}

/// Takes a test of values of the type `compared`. A scalar test gives 1, and a vector one lanes as wide as those.
Printed mask_of(const Printed& test, Type compared, int width) {
  if (width == 1) return {'-' + test.after_prefix(), Precedence::Prefix};
  if (computed_size_of(compared) == computed_size_of(Type::Bool)) return test;
  return {fmt::format("convert_{}({})", cl_type(Type::Bool, width), test.text)};
}

// An array in global memory holds the stored type, and a value has the computed one. Only these two convert.

Printed computed_from_stored(Printed stored, Type type, int width) {
  if (!is_narrow(type)) return stored;
  if (width > 1 || type != Type::Bool) stored.text = fmt::format("convert_{}({})", cl_type(type, width), stored.text);
  if (type != Type::Bool) return stored;
  return mask_of({stored.text + " != 0", Precedence::Equality}, type, width);
}

Printed stored_from_computed(Printed computed, Type type, int width) {
  if (!is_narrow(type)) return computed;
  if (type == Type::Bool) computed.text = computed.at(Precedence::Shift) + " & 1";
  return {fmt::format("convert_{}({})", memory_type(type, width), computed.text)};
}

std::string spelling_of(const Function& function, Type domain, bool native) {
  const Spelling& spelling = function.spelling;
  for (const auto& [applies, text] :
       {std::pair(native && domain == Type::F32, spelling.native), std::pair(domain == Type::Bool, spelling.mask),
        std::pair(is_signed_integer(domain), spelling.signed_integer), std::pair(!is_real(domain), spelling.integer),
        std::pair(true, spelling.all)}) {
    if (applies && !text.empty()) return std::string(text);
  }
  return std::string(function.name) + std::array{"({0})", "({0}, {1})", "({0}, {1}, {2})"}[function.arity - 1];
}

class ValuePrinter {
 public:
  explicit ValuePrinter(bool gpu) : gpu_(gpu) {}

  Printed print(const Value& value) const {
    return std::visit([&](const auto& root) { return this->spell(root, value); }, value.root());
  }
  std::string text(const Value& value) const { return print(value).text; }

  std::string text(const statement::Store& store) const {
    const auto& [array, index, lanes, value, skips_cache] = store;
    const bool global = array.full_type().points_to == Space::Global;
    const std::string stored =
        global ? stored_from_computed(print(value), array.type(), value.width()).text : text(value);
    if (lanes.width == 1) return fmt::format("{} = {}", element(array, index.base), stored);
    if (index.has_offsets()) {
      return fmt::format("steep_store_scattered_{}({}, {}, {}, {})", memory_type(array.type(), lanes.width),
                         text(array + index.base), text(index.offsets), text(lanes.count()), stored);
    }
    if (!global) return fmt::format("vstore{}({}, 0, {})", lanes.width, stored, text(array + index.base));
    if (!skips_cache.empty()) {
      return fmt::format("steep_store_past_cache_{}({}, {}, {})", memory_type(array.type(), lanes.width),
                         text(array + index.base), text(skips_cache), stored);
    }
    return fmt::format("steep_store{}_{}({}, {}, {})", helper_suffix(index.pattern, false),
                       memory_type(array.type(), lanes.width), text(array + index.base), text(lanes.count()), stored);
  }

 private:
  std::string element(const Value& array, const Value& position) const {
    return fmt::format("{}[{}]", print(array).at(Precedence::Postfix), text(position));
  }

  /// Which of the prelude's accesses serves a pattern. A CPU gains from prefetching, and nothing from alignment. Its
  /// gathers are slow, so they first test for lanes that one load can serve.
  std::string_view helper_suffix(LanePattern pattern, bool streams) const {
    if (gpu_) return pattern == LanePattern::Aligned ? "_aligned" : "";
    if (pattern == LanePattern::Nearby) return "_nearby";
    if (pattern == LanePattern::Scattered) return "_scattered";
    return streams ? "_ahead" : "";
  }

  std::string list(std::span<const Value> values) const {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const Value& value : values) texts.push_back(text(value));
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  static Printed spell(const node::Literal& number, const Value& value) {
    return {with_type(value.type(), [&]<class T>(T) { return number_text(from_bits<T>(number.bits)); }),
            Precedence::Prefix};
  }

  static Printed spell(const node::Name& name, const Value&) { return {name.text}; }

  Printed spell(node::WorkItem which, const Value&) const {
    if (which == node::WorkItem::GlobalId) return {gpu_ ? "get_global_id(0)" : "item"};
    return {which == node::WorkItem::LocalId ? "get_local_id(0)" : "get_local_size(0)"};
  }

  Printed spell(const node::Infix& root, const Value& value) const {
    const Printed symbol = symbol_of(root.op);
    const auto operand = [&](std::size_t k) {
      const Printed printed = print(value.operands()[k]);
      // C needs no parentheses in `a & (b - 1)`, but its readers do.
      const bool bitwise = root.op == Operator::BitAnd || root.op == Operator::ShiftRight;
      const bool unclear = bitwise && printed.precedence == Precedence::Sum;
      const bool groups_right = k == 1 && printed.precedence == symbol.precedence;
      return printed.at(unclear || groups_right ? Precedence::Prefix : symbol.precedence);
    };
    return {fmt::format("{} {} {}", operand(0), symbol.text, operand(1)), symbol.precedence};
  }

  Printed spell(node::Primitive primitive, const Value& value) const {
    const std::span<const Value> operands = value.operands();
    Printed first = print(operands[0]);
    const std::string type = type_text(value.full_type());
    switch (primitive) {
      case node::Primitive::Not:
        return {'!' + first.at(Precedence::Prefix), Precedence::Prefix};
      case node::Primitive::Mask:
        return mask_of(first, operands[0].type(), value.width());
      case node::Primitive::Choice:
        return {fmt::format("{} ? {} : {}", first.at(Precedence::Or), print(operands[1]).at(Precedence::Or),
                            print(operands[2]).at(Precedence::Or)),
                Precedence::Choice};
      case node::Primitive::Cast:
        if (operands[0].width() > 1 && !value.full_type().points_to)
          return {fmt::format("convert_{}({})", type, first.text)};
        return {fmt::format("({}){}", type, first.at(Precedence::Prefix)), Precedence::Prefix};
      case node::Primitive::Reinterpret:
        if (type == type_text(operands[0].full_type())) return first;
        return {fmt::format("as_{}({})", type, first.text)};
      case node::Primitive::Compose:
        return {fmt::format("({})({})", type, list(operands)), Precedence::Prefix};
      case node::Primitive::EvenLanes:
        return {first.at(Precedence::Postfix) + ".even"};
      case node::Primitive::OddLanes:
        return {first.at(Precedence::Postfix) + ".odd"};
    }
    return {};
  }

  Printed spell(const node::Select& select, const Value& value) const {
    return {fmt::format("{}.s{:x}", print(value.operands()[0]).at(Precedence::Postfix), select.lane)};
  }

  Printed spell(const node::Apply& apply, const Value& value) const {
    // A row's spelling may be any expression.
    const Printed result{spell_row(apply, value), Precedence::Choice};
    const bool compares = value.type() == Type::Bool && apply.domain != Type::Bool;
    return compares ? mask_of(result, apply.domain, value.width()) : result;
  }

  std::string spell_row(const node::Apply& apply, const Value& value) const {
    const int width = value.width();
    std::array<std::string, kMostFunctionOperands> texts;
    for (std::size_t k = 0; k < value.operands().size(); ++k)
      texts[k] = print(widened(value.operands()[k], width)).after_prefix();
    const Type domain = apply.domain;
    const std::string spelling = spelling_of(*apply.function, domain, apply.fast && gpu_);
    return fmt::format(fmt::runtime(spelling), texts[0], texts[1], texts[2], texts[3],
                       fmt::arg("T", cl_type(domain, width)), fmt::arg("I", cl_type(signed_like(domain), width)),
                       fmt::arg("U", cl_type(unsigned_like(domain), width)),
                       fmt::arg("R", cl_type(value.type(), width)), fmt::arg("S", memory_type(value.type(), width)),
                       fmt::arg("f", domain == Type::F32 ? "f" : ""));
  }

  Printed spell(const node::Call& call, const Value& value) const {
    if (!call.instance) return {fmt::format("{}({})", call.name, list(value.operands()))};
    return {fmt::format("steep_{}_{}({})", call.name, element_text(*call.instance), list(value.operands()))};
  }

  Printed spell(const node::Load& load, const Value& value) const {
    const std::span<const Value> operands = value.operands();
    const Value &array = operands[0], &base = operands[1];
    if (array.full_type().points_to != Space::Global) {
      if (load.pattern == LanePattern::Same) return {element(array, base)};
      return {fmt::format("vload{}(0, {})", value.width(), text(array + base))};
    }
    const std::string instance =
        fmt::format("{}_{}", helper_suffix(load.pattern, load.streams), memory_type(value.type(), value.width()));
    std::string stored;
    if (load.pattern == LanePattern::Same) {
      stored = element(array, base);
    } else if (load.pattern >= LanePattern::Nearby) {
      stored = fmt::format("steep_gather{}({})", instance, list(operands));
    } else {
      stored = fmt::format("steep_load{}({}, {})", instance, text(array + base), text(operands[2]));
    }
    return computed_from_stored({stored}, value.type(), value.width());
  }

  bool gpu_;
};

}  // namespace

std::string_view qualifier_of(Space space) {
  if (space == Space::Private) return "";
  return space == Space::Local ? "__local " : "__global ";
}

std::string element_text(const ValueType& type) {
  return type.points_to == Space::Global ? memory_type(type.element, type.width) : cl_type(type.element, type.width);
}

std::string type_text(const ValueType& type) {
  if (!type.points_to) return element_text(type);
  return fmt::format("{}{}*", qualifier_of(*type.points_to), element_text(type));
}

std::string operator_text(Operator op) { return symbol_of(op).text; }
std::string value_text(const Value& value, bool gpu) { return ValuePrinter(gpu).text(value); }
std::string store_text(const statement::Store& store, bool gpu) { return ValuePrinter(gpu).text(store); }

}  // namespace steep::detail::jit
