// Keeps each open loop's first values.
#include "lib/language/undo.hpp"

namespace steep::detail {

Undo::Undo(std::span<Value* const> variables) {
  for (Value* const variable : variables) variables_.emplace_back(variable, *variable);
  innermost_ = this;
}

Undo::~Undo() {
  innermost_ = outer_;
  if (std::uncaught_exceptions() == exceptions_) return;
  for (auto& [variable, before] : variables_) *variable = std::move(before);
  // `first` belongs to the draw that is under way.
  for (const auto& [stream, before] : streams_) *stream = {before.variant, before.seed, before.draw, stream->first};
}

void Undo::note(Stream& stream) {
  for (Undo* undo = innermost_; undo != nullptr; undo = undo->outer_) undo->streams_.try_emplace(&stream, stream);
}

void forget(Stream& stream) noexcept {
  for (Undo* undo = Undo::innermost_; undo != nullptr; undo = undo->outer_) undo->streams_.erase(&stream);
}

}  // namespace steep::detail
