// Evaluates instructions on demand. The walk has its own stack, and recurses only from loop to loop.
#include "jit/emit/lower.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

#include "jit/emit/access.hpp"
#include "jit/source/prelude.hpp"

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
  const Term term = value(id);
  store(code_, lanes_, term, kernel_.signature.array(id, true), locator_.flat(positions_[0]));
}

const Term* Lowering::known(Request request) const {
  const auto found = known_.find(request);
  return found != known_.end() && found->second.in_scope() ? &found->second : nullptr;
}

std::size_t Lowering::number_of(Position position) {
  const auto [entry, added] = position_numbers_.try_emplace(position.key(), positions_.size());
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

Term Lowering::value(Request request) {
  for (std::vector<Request> pending{request}; !pending.empty();) {
    const Request top = pending.back();
    if (known(top) == nullptr) {
      auto term = attempt(top, pending);
      if (!term) continue;
      known_[top] = std::move(*term);
    }
    pending.pop_back();
  }
  return known_[request];
}

std::optional<Term> Lowering::attempt(Request request, std::vector<Request>& pending) {
  const auto [id, position] = request;
  const Instruction& instruction = program_[id];
  const Kind kind = instruction.op.kind;
  if (kernel_.fusion.loads(program_, kernel_.stage_number, id)) {
    return load(code_, lanes_, instruction.op.type, kernel_.signature.array(id, false),
                locator_.flat(positions_[position]), position == 0);
  }
  if (kind == Kind::Loop) return loops_.at(id).pass;
  if (kind == Kind::Exit) return run_loop(request);
  if (kind == Kind::Sparse) return multiply_rows(request);

  std::vector<Term> operands;
  const auto take = [&](Request needed) {
    const Term* const term = known(needed);
    if (term == nullptr) pending.push_back(needed);
    if (term != nullptr) operands.push_back(*term);
    return term != nullptr;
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

Term Lowering::compute(Request request, std::span<const Term> operands) {
  const Operation& op = program_[request.first].op;
  const Position& position = positions_[request.second];
  switch (op.kind) {
    case Kind::Constant:
      return kernel_.signature.number(request.first);
    case Kind::Iota: {
      const Term along = locator_.indexer().values(locator_.coordinate(position, op.axis()));
      return code_.convert(along.text == "0" ? code_.let(along.type, 1, "0", {}) : along, op.type);
    }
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

Term Lowering::call(const Operation& op, std::span<const Term> operands) {
  const std::string_view name = op.function().name;
  if (name == "copy") return operands[0];
  if (!op.fast || !is_real(op.type)) return code_.apply(op.function(), op.domain, operands);

  // Contraction is off for the whole program, so Math::Fast contracts its own operations here.
  for (std::size_t k = 0; k < 2 && (name == "add" || name == "subtract"); ++k) {
    const auto product = fast_products_.find(operands[k].text);
    if (product == fast_products_.end()) continue;
    std::array terms{product->second.first, product->second.second, operands[1 - k]};
    Term& subtracted = terms[k == 0 ? 2 : 0];
    if (name == "subtract") subtracted = code_.apply("negate", {subtracted});
    return code_.apply(find_function("fma"), op.type, terms);
  }
  Term result = code_.apply(op.function(), op.domain, operands, true);
  if (name == "multiply") fast_products_[result.text] = {operands[0], operands[1]};
  return result;
}

Index Lowering::index(Request request) {
  const Operation& op = program_[request.first].op;
  Indexer& indexer = locator_.indexer();
  const auto number = [&](Request of) { return code_.convert(value(of), code_.index_type()); };
  const bool computed = !kernel_.fusion.loads(program_, kernel_.stage_number, request.first);
  if (computed && op.kind == Kind::Iota) return locator_.coordinate(positions_[request.second], op.axis());
  const std::string_view name = computed && op.kind == Kind::Function ? op.function().name : "";
  if (name != "add" && name != "mad24") return indexer.from_values(number(request), Index::Pattern::Scattered);
  const Index rest = index(operand(request, op.arity - 1U)), coordinate = index(operand(request, 0));
  return indexer.add(name == "add" ? coordinate : indexer.multiply(coordinate, number(operand(request, 1))), rest);
}

}  // namespace steep::detail::jit
