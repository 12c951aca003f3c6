// Keeps the stack of bodies, and what each has seen change.
#include "lib/trace/body.hpp"

#include <algorithm>
#include <steep/error.hpp>

namespace steep::detail {
namespace {

// An inner loop has a higher scope than those around it.
std::atomic<std::uint64_t> next_scope{1};

}  // namespace

Body::Body(std::string_view name, Kind kind)
    : name_(name),
      outer_(innermost_),
      scope_(kind == Kind::Loop ? next_scope++ : 0),
      records_(kind != Kind::Undoable || recording() != nullptr) {
  innermost_ = this;
}

Body::~Body() {
  innermost_ = outer_;
  for (auto& [variable, before] : assignments_) *variable = std::move(before);
  // `first` belongs to the draw that is under way.
  for (const auto& [stream, before] : streams_) *stream = {before.variant, before.seed, before.draw, stream->first};
}

std::uint64_t Body::innermost_scope() {
  const Body* body = innermost_;
  while (body != nullptr && body->scope_ == 0) body = body->outer_;
  return body == nullptr ? 0 : body->scope_;
}

void Body::require_open(const Node& node) {
  if (node.scope == 0) return;
  for (const Body* body = innermost_; body != nullptr; body = body->outer_) {
    if (body->scope_ == node.scope) return;
  }
  throw ArgumentError(
      "this array was computed inside a for_range or a while_loop, and only their state may leave them");
}

void Body::add(Value& variable, const Value& before) {
  if (std::ranges::count(assignments_, &variable, &Assignment::variable) != 0) return;
  assignments_.push_back({&variable, before});
  variable.tell_at_end_of_life();
}

void Body::note(Stream& stream) {
  if (innermost_ != nullptr) innermost_->streams_.try_emplace(&stream, stream);
}

void Body::forget(const Value& variable) noexcept {
  for (Body* body = innermost_; body != nullptr; body = body->outer_)
    std::erase_if(body->assignments_, [&](const Assignment& each) { return each.variable == &variable; });
}

void Body::forget(Stream& stream) noexcept {
  for (Body* body = innermost_; body != nullptr; body = body->outer_) body->streams_.erase(&stream);
}

std::vector<Value*> Body::assigned() const {
  std::vector<Value*> variables(assignments_.size());
  std::ranges::transform(assignments_, variables.begin(), &Assignment::variable);
  return variables;
}

void Body::keep_changes() {
  if (outer_ != nullptr) {
    for (const auto& [variable, before] : assignments_) outer_->add(*variable, before);
    outer_->streams_.merge(streams_);
  }
  assignments_.clear();
  streams_.clear();
}

void Value::end_life() const noexcept { Body::forget(*this); }
void forget(Stream& stream) noexcept { Body::forget(stream); }

}  // namespace steep::detail
