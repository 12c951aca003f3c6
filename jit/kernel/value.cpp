// Builds, hashes and compares expressions. The operators are in infix.cpp.
#include "jit/kernel/value.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "jit/kernel/statement.hpp"

namespace steep::detail::jit {
namespace {

using node::Primitive;

/// Enough to tell most nodes apart. `same` compares the rest.
std::size_t hash_of_root(const node::Any& root) {
  if (const auto* name = std::get_if<node::Name>(&root)) return std::hash<const void*>{}(name);
  if (const auto* apply = std::get_if<node::Apply>(&root)) return std::hash<const void*>{}(apply->function);
  if (const auto* number = std::get_if<node::Literal>(&root)) return number->bits;
  if (const auto* operation = std::get_if<node::Infix>(&root)) return static_cast<std::size_t>(operation->op);
  return root.index();
}

Value built_in_call(std::string name, ValueType type, std::vector<Value> arguments) {
  for (Value& argument : arguments) argument = widened(cast(argument, type.element), type.width);
  return {type, node::Call{std::move(name), {}}, std::move(arguments)};
}

}  // namespace

struct Value::Tree {
  ValueType type;
  node::Any root;
  std::vector<Value> operands;
  Block* block;
  std::size_t hash;
};

Value::Value(ValueType type, node::Any root, std::vector<Value> operands, Block* block) {
  auto tree = std::make_shared<Tree>(Tree{type, std::move(root), std::move(operands), block, 0});
  tree->hash = mix_hash(hash_of_root(tree->root), ordinal(type.element));
  for (const Value& operand : tree->operands) {
    tree->hash = mix_hash(tree->hash, operand.hash());
    tree->block = deeper(tree->block, operand.block());
  }
  tree_ = std::move(tree);
}

const ValueType& Value::full_type() const { return tree_->type; }
const node::Any& Value::root() const { return tree_->root; }
std::span<const Value> Value::operands() const { return tree_->operands; }
Block* Value::block() const { return empty() ? nullptr : tree_->block; }
bool Value::in_scope() const { return block() == nullptr || block()->open; }
std::size_t Value::hash() const { return empty() ? 0 : tree_->hash; }

bool same(const Value& a, const Value& b) {
  if (a.tree_ == b.tree_) return true;
  if (a.empty() || b.empty() || a.hash() != b.hash()) return false;
  return a.full_type() == b.full_type() && a.root() == b.root() &&
         std::ranges::equal(a.operands(), b.operands(), SameValue{});
}

Value literal(Number number) { return {{number.type}, node::Literal{number.bits}}; }

std::optional<std::int64_t> small_integer(const Value& value) {
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int32_t>::max();
  const auto* const number = value.root_if<node::Literal>();
  if (number == nullptr || is_real(value.type()) || value.type() == Type::Bool || number->bits > kLargest) return {};
  return static_cast<std::int64_t>(number->bits);
}

std::optional<std::int64_t> signed_integer(const Value& value) {
  const auto* const number = value.root_if<node::Literal>();
  if (number == nullptr || !is_signed_integer(value.type())) return {};
  return as_integer({value.type(), number->bits});
}

std::optional<std::pair<std::int64_t, std::int64_t>> known_integers(const Value& left, const Value& right) {
  if (const auto a = small_integer(left), b = small_integer(right); a && b) return std::pair(*a, *b);
  const auto a = signed_integer(left), b = signed_integer(right);
  if (a && b && std::in_range<std::int32_t>(*a) && std::in_range<std::int32_t>(*b)) return std::pair(*a, *b);
  return {};
}

Value named(std::string text, ValueType type, Block* block) { return {type, node::Name{std::move(text)}, {}, block}; }
Value global_id() { return {{Type::U64}, node::WorkItem::GlobalId}; }
Value local_id() { return {{Type::U64}, node::WorkItem::LocalId}; }
Value group_size() { return {{Type::U64}, node::WorkItem::GroupSize}; }

Value cast(const Value& value, Type type) {
  if (value.type() == type) return value;
  if (const auto number = small_integer(value)) return literal(type, *number);
  return {{type, value.width()}, Primitive::Cast, {value}};
}

Value widened(const Value& value, int width) {
  if (value.width() >= width) return value;
  return {{value.type(), width}, Primitive::Cast, {value}};
}

Value reinterpret(const Value& value, Type type) {
  if (value.type() == type) return value;
  const int bytes = value.width() * static_cast<int>(computed_size_of(value.type()));
  return {{type, bytes / static_cast<int>(computed_size_of(type))}, Primitive::Reinterpret, {value}};
}

Value to_mask(const Value& test) { return {{Type::Bool, test.width()}, Primitive::Mask, {test}}; }

Value choose(const Value& test, const Value& if_true, const Value& if_false) {
  const ValueType type = common_type(if_true, if_false);
  if (const auto known = small_integer(test))
    return widened(cast(*known != 0 ? if_true : if_false, type.element), type.width);
  return {{type.element, std::max(type.width, test.width())}, Primitive::Choice, {test, if_true, if_false}};
}

Value compose(std::vector<Value> parts) {
  ValueType type{parts[0].type(), 0};
  for (const Value& part : parts) type.width += part.width();
  return {type, Primitive::Compose, std::move(parts)};
}

Value lane_numbers(Type type, int width) {
  std::vector<Value> numbers;
  numbers.reserve(static_cast<std::size_t>(width));
  for (int lane = 0; lane < width; ++lane) numbers.push_back(literal(type, lane));
  return compose(std::move(numbers));
}

Value lane_of(const Value& vector, int lane) { return {{vector.type()}, node::Select{lane}, {vector}}; }
Value even_lanes(const Value& vector) { return {{vector.type(), vector.width() / 2}, Primitive::EvenLanes, {vector}}; }
Value odd_lanes(const Value& vector) { return {{vector.type(), vector.width() / 2}, Primitive::OddLanes, {vector}}; }

Value minimum(const Value& a, const Value& b) {
  if (const auto known = known_integers(a, b))
    return literal(common_type(a, b).element, std::min(known->first, known->second));
  return same(a, b) ? a : built_in_call("min", common_type(a, b), {a, b});
}

Value maximum(const Value& a, const Value& b) {
  if (const auto known = known_integers(a, b))
    return literal(common_type(a, b).element, std::max(known->first, known->second));
  return same(a, b) ? a : built_in_call("max", common_type(a, b), {a, b});
}

Value clamp_between(const Value& value, const Value& low, const Value& high) {
  return built_in_call("clamp", value.full_type(), {value, low, high});
}

Value count_bits(const Value& value) { return built_in_call("popcount", value.full_type(), {value}); }

Value usually(const Value& test) { return built_in_call("__builtin_expect", test.full_type(), {test, 1}); }

Value apply_function(const Function& function, Type domain, std::span<const Value> operands, bool fast) {
  const int width = std::ranges::max(operands, {}, &Value::width).width();
  return {{function.on(domain).result, width},
          node::Apply{&function, domain, fast},
          std::vector<Value>(operands.begin(), operands.end())};
}

Value call_helper(std::string name, ValueType instance, ValueType result, std::vector<Value> arguments) {
  return {result, node::Call{std::move(name), instance}, std::move(arguments)};
}

Value any_lane(const Value& test) { return call_helper("any", test.full_type(), {Type::I32}, {test}); }

}  // namespace steep::detail::jit
