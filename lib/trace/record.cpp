// Makes nodes, and works out what each inherits from its operands.
#include "lib/trace/record.hpp"

#include <algorithm>

#include "core/support/profile.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
// Smaller arrays weigh about as much as the nodes around them, which the limit on depth bounds.
constexpr std::size_t kLeastPinned = 1024;

thread_local std::uint64_t last_order = 0;

void inherit_burden(Node& node) {
  std::uint32_t depth = 0;
  std::uint64_t pinned = 0, counted_up_to = 0, newest_order = 0, newest_bytes = 0;
  for (const Node* operand : node.in) {
    if (operand == nullptr) continue;
    const bool stored = operand->is_stored();
    if (stored && operand->bytes() < kLeastPinned) continue;
    const Burden& own = operand->burden;
    const std::uint64_t order = stored ? operand->order : own.newest_order.load(kRelaxed);
    if (order > newest_order) {
      newest_order = order;
      newest_bytes = stored ? operand->bytes() : own.newest_bytes.load(kRelaxed);
    }
    if (stored || own.depth.load(kRelaxed) < depth) continue;
    depth = own.depth.load(kRelaxed);
    pinned = own.pinned_bytes.load(kRelaxed);
    counted_up_to = order;
  }
  node.burden.depth.store(depth + 1, kRelaxed);
  node.burden.pinned_bytes.store(pinned + (newest_order > counted_up_to ? newest_bytes : 0), kRelaxed);
  node.burden.newest_order.store(newest_order, kRelaxed);
  node.burden.newest_bytes.store(newest_bytes, kRelaxed);
}

Value make_node(const Operation& op, const Shape& shape, std::span<Node* const> operands) {
  Value value(new Node, op.type);
  Node& node = value.node();
  node.op = op;
  node.op.arity = static_cast<std::uint8_t>(operands.size());
  node.shape = shape;
  std::uint64_t order = last_order;
  for (std::size_t k = 0, numbers = 0; k < operands.size(); ++k) {
    Node& operand = *operands[k];
    if (operand.op.kind == Kind::Constant && operand.shape == Shape() && numbers < node.numbers.size()) {
      node.number_types[numbers] = operand.op.type;
      node.numbers[numbers++] = operand.numbers[0];
      continue;
    }
    hold(operand, Node::kEdge);
    node.in[k] = &operand;
    order = std::max(order, operand.order);
    node.scope = std::max(node.scope, operand.scope);
  }
  node.order = last_order = order + 1;
  if (!operands.empty()) inherit_burden(node);
  if (profile::enabled()) profile::note_recording();
  return value;
}

/// Only for a node that no other thread has seen yet.
void add_fault(Node& node, Node* fault) {
  if (fault == nullptr || fault == node.fault) return;
  NodeRef merged = ref_of(*fault);
  if (node.fault != nullptr) {
    static const Operation either = function_operation(find_function("max"), Type::U64);
    merged = ref_of(make_node(either, {}, std::array{node.fault, fault}).node());
    drop(node.fault, Node::kEdge);
  }
  node.fault = merged.release();
}

Operation copy_operation(Type type) {
  static const Function& copy = find_function("copy");
  return function_operation(copy, type);
}

Value record_with_faults(const Operation& op, const Shape& shape, std::span<const Value* const> operands) {
  std::array<Node*, kMostOperands> nodes{};
  for (std::size_t k = 0; k < operands.size(); ++k) nodes[k] = &seen_through(operands[k]->node());
  Value value = make_node(op, shape, {nodes.data(), operands.size()});
  for (std::size_t k = 0; k < operands.size(); ++k) add_fault(value.node(), nodes[k]->fault);
  return value;
}

Value copy_with_fault(const Value& value, Node* fault) {
  Value result = record(copy_operation(value.type()), value.shape(), {&value});
  add_fault(result.node(), fault);
  return result;
}

}  // namespace

Value record(Operation op, const Shape& shape, std::span<const Value* const> operands) {
  if (shape.size() == 0) return record_stored(op.type, shape, nullptr, operands);
  Value value = record_with_faults(op, shape, operands);
  if (value.node().scope != 0) Body::admit(value.node());
  if (Observer::current != nullptr) Observer::current->recorded(value, value.node().op, operands);
  return value;
}

Value record_in_scope(std::uint64_t scope, const Operation& op, const Shape& shape,
                      std::initializer_list<const Value*> operands) {
  Value value = record_with_faults(op, shape, {operands.begin(), operands.size()});
  if (op.kind != Kind::Exit) value.node().each_operand(Body::require_open);
  value.node().scope = scope;
  return value;
}

void release_alias(Node& alias) {
  alias.op = copy_operation(alias.op.type);
  // A copy of a collective would take a launch of its own, so the alias replaces one that nothing else holds.
  if (Node& target = *alias.in[0];
      is_collective(target.op.kind) && target.owners == Node::kEdge && !target.is_stored()) {
    const NodeRef replaced(&target);
    alias.op = target.op;
    alias.in = std::exchange(target.in, {});
    alias.number_types = target.number_types;
    alias.numbers = target.numbers;
    alias.order = target.order;
    return inherit_burden(alias);
  }
  alias.order = last_order = std::max(last_order, alias.in[0]->order) + 1;
  inherit_burden(alias);
  if (alias.shape.size() == 0) set_storage(alias, nullptr);
}

Value record_constant(Number number, const Shape& shape) {
  if (shape.size() == 0) return record_stored(number.type, shape, nullptr);
  Value value = make_node({.kind = Kind::Constant, .type = number.type}, shape, {});
  value.node().numbers[0] = number.bits;
  return value;
}

Value record_stored(Type type, const Shape& shape, std::shared_ptr<Storage> storage,
                    std::span<const Value* const> computed_from) {
  Value value = make_node({.type = type}, shape, {});
  value.node().storage = std::move(storage);
  value.node().stored = true;
  for (const Value* source : computed_from) add_fault(value.node(), source->node().fault);
  return value;
}

Value with_fault(const Value& value, const Value& codes) {
  if (codes.shape().size() == 0) return value;
  const Operation worst{
      .kind = Kind::Reduce, .type = Type::U64, .axes = kAllAxes, .detail = static_cast<std::uint8_t>(Reducer::Max)};
  const bool single = codes.shape().size() == 1;
  const Value fault = make_node(single ? copy_operation(Type::U64) : worst, {}, std::array{&codes.node()});
  return copy_with_fault(value, &fault.node());
}

Value with_faults_of(const Value& value, const Value& source) {
  return source.node().fault == nullptr ? value : copy_with_fault(value, source.node().fault);
}

std::optional<Value> untransposed(const Value& value) {
  Node& node = value.node();
  if (node.op.kind != Kind::Swap || node.op.axes != (only(Axis::X) | only(Axis::Y))) return {};
  const auto operands = operands_of(node);
  return operands ? std::optional(handle_of(*(*operands)[0])) : std::nullopt;
}

}  // namespace steep::detail
