// Keeps the stack of bodies, their nodes and their aliases.
#include "lib/trace/body.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

// An inner loop has a higher scope than those around it.
std::atomic<std::uint64_t> next_scope{1};

void point_at(Node& alias, Node& target) {
  hold(target, Node::kEdge);
  if (target.fault != nullptr) hold(*target.fault, Node::kEdge);
  const NodeRef old_target(std::exchange(alias.in[0], &target)), old_fault(std::exchange(alias.fault, target.fault));
  alias.shape = target.shape;
}

}  // namespace

Body::Body(std::string_view name, bool is_loop)
    : name_(name),
      outer_(current_),
      outermost_(outer_ != nullptr ? outer_->outermost_ : this),
      scope_(is_loop ? next_scope++ : outer_scope()),
      outermost_loop_(outer_scope() != 0 ? outer_->outermost_loop_ : this) {
  current_ = this;
}

Body::~Body() {
  for (const std::size_t number : own_) {
    Assignment& assignment = outermost_->assignments_[number];
    if (assignment.owner != this) continue;
    if (assignment.alias->handles() > 0) {
      const Writes earlier = writes_of(assignment.before);
      hand_on(handle_of(*assignment.alias), assignment.before);
      assignment.writes = earlier;
    } else {
      assignment.before = Value(Type::Bool);
    }
  }
  current_ = outer_;
}

void Body::require_open(const Node& node) {
  if (node.scope == 0) return;
  for (const Body* body = current_; body != nullptr; body = body->outer_) {
    if (body->scope_ == node.scope) return;
  }
  throw ArgumentError(
      "this array was computed inside a for_range or a while_loop, and only their state may leave them");
}

void Body::admit(Node& node) {
  node.each_operand(require_open);
  const Kind kind = node.op.kind;
  if (!can_stand_in_loop(kind) || (is_view(kind) && node.in[0] != nullptr && node.in[0]->scope != 0)) {
    throw LeavesKernel(fmt::format(
        "{}: each element runs the loop by itself, but {} needs other elements of a value that changes in it; "
        "use a host loop for that",
        current_->name_, name_of(node.op)));
  }
  current_->outermost_loop_->nodes_.push_back(ref_of(node));
}

Body::Assignment* Body::assignment_of(const Value& value) {
  const Node& node = value.node();
  return node.op.kind == Kind::Alias ? &outermost_->assignments_[node.numbers[0]] : nullptr;
}

Body::Writes Body::writes_of(const Value& value) {
  const Assignment* const assignment = current_ != nullptr ? current_->assignment_of(value) : nullptr;
  return assignment != nullptr ? assignment->writes : Writes();
}

Value Body::alias(const Value& variable, const Value& next, Writes writes) {
  Value value(new Node, next.type());
  Node& node = value.node();
  node.op = {.kind = Kind::Alias, .type = next.type(), .arity = 1};
  point_at(node, seen_through(next.node()));
  node.numbers[0] = own_.emplace_back(outermost_->assignments_.size());
  const Assignment* const earlier = assignment_of(variable);
  Value before = earlier != nullptr && earlier->owner == this ? earlier->before : variable;
  outermost_->assignments_.push_back({ref_of(node), std::move(before), writes, this});
  return value;
}

std::vector<Value> Body::assigned() const {
  std::vector<Value> variables;
  for (const std::size_t number : own_) {
    Node& alias = *outermost_->assignments_[number].alias;
    if (alias.handles() > 0) variables.push_back(handle_of(alias));
  }
  return variables;
}

void Body::hand_on(const Value& alias, Value result) {
  Assignment& assignment = *assignment_of(alias);
  point_at(alias.node(), seen_through(result.node()));
  result = Value(result.type());
  assignment.writes.reset();
  assignment.owner = outer_;
  if (outer_ == nullptr) return release_alias(alias.node());
  outer_->own_.push_back(alias.node().numbers[0]);
  const Assignment* const earlier = assignment_of(assignment.before);
  if (earlier != nullptr && earlier->owner == outer_) assignment.before = earlier->before;
}

Value Body::record(const Operation& op, const Shape& shape, std::initializer_list<const Value*> operands) {
  Value value = record_in_scope(scope_, op, shape, operands);
  outermost_loop_->nodes_.push_back(ref_of(value.node()));
  return value;
}

void Body::end_loop() {
  if (outermost_loop_ != this) return;
  // Scopes have done their job, and now rank nodes of equal order.
  std::uint64_t rank = next_scope.fetch_add(nodes_.size());
  for (const NodeRef& node : nodes_) {
    node->order = nodes_.back()->order;
    node->scope = rank++;
  }
}

Value Body::record_exit(const Value& carry, const Value& end) {
  Value exit =
      record_in_scope(outer_scope(), {.kind = Kind::Exit, .type = carry.type()}, carry.shape(), {&carry, &end});
  if (outermost_loop_ != this) outermost_loop_->nodes_.push_back(ref_of(exit.node()));
  return exit;
}

}  // namespace steep::detail
