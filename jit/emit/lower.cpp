// Evaluates instructions on demand. The walk has its own stack, and recurses only from loop to loop.
#include "jit/emit/lower.hpp"

#include "jit/emit/element.hpp"

namespace steep::detail::jit {

Lowering::Lowering(KernelWriter& kernel, Lanes lanes, const Position& domain, bool aligned_rows,
                   Assumptions* assumptions)
    : kernel_(kernel),
      program_(kernel.program),
      code_(kernel.code),
      lanes_(std::move(lanes)),
      assumptions_(assumptions),
      locator_(program_, code_, kernel.signature, lanes_, domain, aligned_rows, assumptions),
      body_(code_.current()) {
  number_of(domain);
}

void Lowering::write(std::span<const Id> ids, bool streams) {
  for (const Id id : ids) value(id);
  for (const Id id : ids) {
    const Index at = locator_.flat(positions_[0]);
    const std::size_t most_cached = code_.target().cache_bytes / size_of(program_[id].op.type);
    const Value array = kernel_.signature.array(id, true);
    code_.store(array, at, lanes_, value(id), streams ? kernel_.signature.size("length") > most_cached : Value{});
  }
}

const Value* Lowering::known(Request request) const {
  const auto found = known_.find(request);
  return found != known_.end() && found->second.in_scope() ? &found->second : nullptr;
}

std::size_t Lowering::number_of(Position position) {
  const auto [entry, added] = position_numbers_.try_emplace(position, positions_.size());
  if (added) positions_.push_back(std::move(position));
  return entry->second;
}

Lowering::Request Lowering::broadcast(Id id, Request reader) {
  if (program_.axes(id) == program_.axes(reader.first)) return {id, reader.second};
  return {id, number_of(locator_.broadcast(positions_[reader.second], program_.axes(id)))};
}

Lowering::Request Lowering::at_domain(Id id) {
  return {id, number_of(locator_.broadcast(positions_[0], program_.axes(id)))};
}

Value Lowering::ask(Request request) {
  if (const Value* const found = known(request)) return *found;
  pending_.push_back(request);
  return {};
}

Value Lowering::value(Request request) {
  const std::size_t waiting = pending_.size();
  for (pending_.push_back(request); pending_.size() > waiting;) {
    const Request top = pending_.back();
    if (known(top) == nullptr) {
      Value result = attempt(top);
      if (result.empty()) continue;
      known_[top] = std::move(result);
    }
    pending_.pop_back();
  }
  return known_[request];
}

Value Lowering::attempt(Request request) {
  const Id id = request.first;
  if (kernel_.loads(id)) return loaded(request);
  if (program_[id].op.is<prim::Parameter>()) return start_variable(request);
  if (program_[id].op.is<prim::Result>()) return run_loop(request);
  return compute({*this, request});
}

}  // namespace steep::detail::jit
