// Makes nodes, and works out what each inherits from its operands.
#include "lib/trace/record.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/support/profile.hpp"
#include "lib/trace/body.hpp"
#include "lib/trace/small_reads.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
// Smaller arrays weigh about as much as the nodes around them, which the limit on depth bounds.
constexpr std::size_t kLeastPinned = 1024;

thread_local std::uint64_t last_order = 0;

/// The bytes are those of the deepest unevaluated operand, plus the newest large array below any operand, if that is
/// not counted yet. An exact sum would need a walk, because operands share what lies below them.
void estimate_backlog(Node& node) {
  std::uint32_t depth = 0;
  std::uint64_t pinned = 0, counted_up_to = 0, newest_order = 0, newest_bytes = 0;
  for (const Node* operand : node.operands()) {
    if (operand == nullptr) continue;
    const bool stored = operand->is_stored();
    if (stored && operand->bytes() < kLeastPinned) continue;
    const Backlog& own = operand->backlog;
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
  node.backlog.depth.store(depth + 1, kRelaxed);
  node.backlog.pinned_bytes.store(pinned + (newest_order > counted_up_to ? newest_bytes : 0), kRelaxed);
  node.backlog.newest_order.store(newest_order, kRelaxed);
  node.backlog.newest_bytes.store(newest_bytes, kRelaxed);
}

bool is_small_read(const Node& node) {
  constexpr std::size_t kLeastShrinking = 8;
  const Node* const source = node.arity > 0 ? node.operands()[0] : nullptr;
  if (source == nullptr || source->shape == node.shape) return false;
  return source->bytes() >= std::max(kLeastPinned, kLeastShrinking * node.bytes()) && node.op.role() != Role::Control;
}

Value make_node(const Operation& op, const Shape& shape, std::span<const Value* const> operands) {
  Value value(new Node, op.type);
  Node& node = value.node();
  node.op = op;
  node.shape = shape;
  const bool has_inline_operands = operands.size() <= Node::kInlineOperands;
  if (!has_inline_operands) node.extras().operands.resize(operands.size());
  node.arity = static_cast<std::uint32_t>(operands.size());

  std::uint64_t order = last_order;
  for (std::size_t k = 0, numbers = 0; k < operands.size(); ++k) {
    Node& operand = operands[k]->node();
    // A single number is copied into the node, and leaves a null among its operands.
    if (operand.op.is<prim::Constant>() && operand.shape == Shape() && has_inline_operands &&
        numbers < node.numbers.size()) {
      node.number_types[numbers] = operand.op.type;
      node.numbers[numbers++] = operand.numbers[0];
      continue;
    }
    if (operand.scope != 0) Body::require_open(operand);
    hold(operand, Node::kEdge);
    node.operands()[k] = &operand;
    order = std::max(order, operand.order);
    node.scope = std::max(node.scope, operand.scope);
    node.checks_indices |= operand.may_have_fault();
  }
  if (op.is<prim::Check>() || op.is<prim::WithFault>()) node.checks_indices = true;
  if (op.is<prim::FaultOf>()) node.checks_indices = false;
  node.order = last_order = order + 1;
  if (!operands.empty()) estimate_backlog(node);
  if (node.scope == 0 && is_small_read(node)) note_small_read(node);
  if (profile::enabled()) profile::note_recording();
  return value;
}

std::vector<const Value*> addresses_of(std::span<const Value> values) {
  std::vector<const Value*> addresses;
  addresses.reserve(values.size());
  for (const Value& value : values) addresses.push_back(&value);
  return addresses;
}

/// The code of an array that may have a fault.
Value fault_of(const Value& array) {
  if (!array.node().is_stored()) return record({prim::FaultOf{}, Type::U64}, {}, {&array});
  return array.node().fault != nullptr ? handle_of(*array.node().fault) : record_constant(std::uint64_t{0});
}

}  // namespace

Value record(const Operation& op, const Shape& shape, std::span<const Value* const> operands, Writer writer) {
  if (shape.size() == 0) return record_stored(op.type, shape, nullptr, operands);
  Value value = make_node(op, shape, operands);
  Tape::note(value.node());
  return rewritten(std::move(value), writer);
}

Value record(const Operation& op, const Shape& shape, std::span<const Value> operands) {
  return record(op, shape, addresses_of(operands));
}

std::vector<Value> record_with_body(const Operation& op, std::span<const Value> operands, Trace body) {
  const auto own = std::make_shared<const Trace>(std::move(body));
  std::vector<Id> outputs(count_results(op, own->program));
  for (std::size_t k = 0; k < outputs.size(); ++k) outputs[k] = output_of_result(op, own->program, k);
  // It has the shape of its largest result, so that the graph passes on to that what it knows of arrays so large.
  const Shape largest = own->shape(std::ranges::max(outputs, {}, [&](Id output) { return own->shape(output).size(); }));
  const Value source = make_node(op, largest, addresses_of(operands));
  Node& node = source.node();
  node.extras().body = own;
  node.has_body = true;
  node.checks_indices |= own->program.contains<prim::Check, prim::WithFault>();
  Tape::note(node);

  std::vector<Value> results;
  node.extras().results.reserve(outputs.size());
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    results.push_back(record(result_operation(op, k, own->type(outputs[k])), own->shape(outputs[k]), {&source}));
    node.extras().results.push_back(watch(results.back().node()));
  }
  return results;
}

Value record_constant(Number number, const Shape& shape) {
  if (shape.size() == 0) return record_stored(number.type, shape, nullptr);
  Value value = make_node({prim::Constant{}, number.type}, shape, {});
  value.node().numbers[0] = number.bits;
  return value;
}

Value record_stored(Type type, const Shape& shape, std::shared_ptr<Storage> storage,
                    std::span<const Value* const> computed_from) {
  std::optional<Value> fault;
  for (const Value* source : computed_from) {
    // A stored array outlives any loop, so it cannot refer to a value in one.
    if (!source->node().may_have_fault() || source->node().scope != 0) continue;
    const Value code = fault_of(*source);
    const bool is_another = fault && &fault->node() != &code.node();
    fault = is_another ? record(function_operation(fn::max, Type::U64), {}, {&*fault, &code}) : code;
  }
  Value value = make_node({prim::Input{}, type}, shape, {});
  value.node().storage = std::move(storage);
  if (fault) value.node().fault = ref_of(fault->node()).release();
  value.node().stored = true;
  return value;
}

Value record_parameter(std::uint64_t scope, Type type, const Shape& shape) {
  Value value = make_node({prim::Parameter{}, type}, shape, {});
  value.node().scope = scope;
  return value;
}

Value record_counter(std::uint64_t scope, std::uint64_t passes) {
  Value value = make_node({prim::Counter{}, Type::I64}, {}, {});
  value.node().scope = scope;
  value.node().numbers[0] = passes;
  return value;
}

Value with_faults_of(const Value& value, const Value& source) {
  if (!source.node().may_have_fault()) return value;
  if (value.shape().size() == 0)
    return record_stored(value.type(), value.shape(), nullptr, std::array{&value, &source});
  const Value code = fault_of(source);
  return record({prim::WithFault{}, value.type()}, value.shape(), {&value, &code});
}

std::optional<Value> untransposed(const Value& value) {
  if (value.node().op != Operation(prim::Swap{Axis::X, Axis::Y}, value.type())) return {};
  const auto operands = first_operands_of(value.node());
  return operands ? std::optional(handle_of(*(*operands)[0])) : std::nullopt;
}

void compute_with_siblings(const Value& result, const Value& source) {
  std::shared_ptr<Siblings> siblings;
  {
    const std::lock_guard lock(source.node().storing);
    std::shared_ptr<Siblings>& shared = source.node().extras().siblings;
    if (!shared) shared = std::make_shared<Siblings>();
    siblings = shared;
  }
  result.node().extras().siblings = siblings;
  const std::lock_guard lock(siblings->mutex);
  std::erase_if(siblings->nodes, is_stored_or_dead);
  siblings->nodes.push_back(watch(result.node()));
}

}  // namespace steep::detail
