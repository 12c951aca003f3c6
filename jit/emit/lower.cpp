// Evaluates instructions on demand. The walk has its own stack, and recurses only from loop to loop.
#include "jit/emit/lower.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

#include "jit/emit/draw.hpp"
#include "jit/kernel/contract.hpp"

namespace steep::detail::jit {

Lowering::Lowering(KernelWriter& kernel, Lanes lanes, const Position& domain, bool aligned_rows)
    : kernel_(kernel),
      program_(kernel.program),
      code_(kernel.code),
      lanes_(std::move(lanes)),
      locator_(program_, code_, kernel.signature, lanes_, domain, aligned_rows),
      body_(code_.current()) {
  number_of(domain);
}

void Lowering::write(Id id) {
  const Value result = value(id);
  const Index at = locator_.flat(positions_[0]);
  code_.store(kernel_.signature.array(id, true), at, lanes_, result);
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

Lowering::Request Lowering::operand(Request reader, std::size_t k) {
  const Id id = program_[reader.first].in[k];
  if (program_.axes(id) == program_.axes(reader.first)) return {id, reader.second};
  return {id, number_of(locator_.broadcast(positions_[reader.second], program_.axes(id)))};
}

Lowering::Request Lowering::at_domain(Id id) {
  return {id, number_of(locator_.broadcast(positions_[0], program_.axes(id)))};
}

Value Lowering::value(Request request) {
  for (std::vector<Request> pending{request}; !pending.empty();) {
    const Request top = pending.back();
    if (known(top) == nullptr) {
      auto result = attempt(top, pending);
      if (!result) continue;
      known_[top] = std::move(*result);
    }
    pending.pop_back();
  }
  return known_[request];
}

std::optional<Value> Lowering::attempt(Request request, std::vector<Request>& pending) {
  const auto [id, position] = request;
  const Instruction& instruction = program_[id];
  const Kind kind = instruction.op.kind;
  if (kernel_.fusion.loads(program_, kernel_.stage_number, id)) {
    const Index at = locator_.flat(positions_[position]);
    return code_.let(load(kernel_.signature.array(id, false), at, lanes_, position == 0));
  }
  if (kind == Kind::Loop) return loops_.at(id).pass;
  if (kind == Kind::Exit) return run_loop(request);
  if (kind == Kind::Sparse) return multiply_rows(request);

  std::vector<Value> operands;
  const auto take = [&](Request needed) {
    const Value* const found = known(needed);
    if (found == nullptr) pending.push_back(needed);
    if (found != nullptr) operands.push_back(*found);
    return found != nullptr;
  };
  if (instruction.op.is_affine()) {
    const Id source = instruction.in[0];
    const Index at = index(operand(request, 1));
    return take({source, number_of({program_, source, {{kAllAxes, at}}})}) ? std::optional(operands[0]) : std::nullopt;
  }
  // A view's other operands say where its source is needed. A variable's first operand is its loop.
  for (std::size_t k = is_view(kind) || kind == Kind::Carry ? 1 : 0; k < instruction.op.arity; ++k) {
    if (!take(operand(request, k))) return {};
  }
  if (!is_view(kind)) return compute(request, operands);
  if (!take({instruction.in[0], number_of(locator_.in_source(id, positions_[position], operands))})) return {};
  return operands.back();
}

Value Lowering::compute(Request request, std::span<const Value> operands) {
  const Operation& op = program_[request.first].op;
  const Position& position = positions_[request.second];
  switch (op.kind) {
    case Kind::Constant:
      return kernel_.signature.number(request.first);
    case Kind::Iota:
      return code_.convert(locator_.indexer().values(locator_.coordinate(position, op.axis())), op.type);
    case Kind::Random: {
      Index at = locator_.flat(position);
      if (op.arity == 3 && program_.splits_blocks && at.is_ramp()) at.pattern = Index::Pattern::Adjacent;
      return draw(code_, lanes_, op, operands, at);
    }
    case Kind::Function:
      return call(op, operands);
    case Kind::Table:
      return kernel_.signature.table(op.type, operands[0]);
    case Kind::Carry:
      return start_variable(request, operands[0]);
    case Kind::Next:
      return operands[1];
    default:
      throw Error(fmt::format("internal error: a kernel cannot compute {}", name_of(op)));
  }
}

Value Lowering::call(const Operation& op, std::span<const Value> operands) {
  static const Function& copy = find_function("copy");
  if (&op.function() == &copy) return operands[0];
  if (op.fast && is_real(op.type)) return apply_contracted(code_, op.function(), op.domain, operands);
  return code_.apply(op.function(), op.domain, operands);
}

Index Lowering::index(Request request) {
  static const Function &add = find_function("add"), &mad24 = find_function("mad24");
  const Operation& op = program_[request.first].op;
  Indexer& indexer = locator_.indexer();
  const auto number = [&](Request of) { return code_.convert(value(of), code_.index_type()); };
  const bool computed = !kernel_.fusion.loads(program_, kernel_.stage_number, request.first);
  if (computed && op.kind == Kind::Iota) return locator_.coordinate(positions_[request.second], op.axis());
  const Function* const function = computed && op.kind == Kind::Function ? &op.function() : nullptr;
  if (function != &add && function != &mad24) return indexer.from_values(number(request), Index::Pattern::Scattered);
  const Index rest = index(operand(request, op.arity - 1U)), coordinate = index(operand(request, 0));
  return indexer.add(function == &add ? coordinate : indexer.multiply(coordinate, number(operand(request, 1))), rest);
}

}  // namespace steep::detail::jit
