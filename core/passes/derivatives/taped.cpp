// A linear step needs nothing. A wave needs only its Laplacian, which is no larger than the field that it comes from. A
// sweep that reads one row of its state in each pass keeps that row, so that its tape grows with the passes and not
// with their square.
#include "core/passes/derivatives/taped.hpp"

#include <algorithm>

#include "core/passes/liveness.hpp"

namespace steep::detail::passes {
namespace {

/// The carries, and the first values that are much smaller than a carry from which they follow. Of what follows from
/// the carries that are `taped`, only those that would take a launch to compute again.
std::vector<Id> find_candidates(const Trace& body, std::size_t carries, const std::vector<Id>& taped) {
  const Program& program = body.program;
  std::vector<Id> candidates;
  std::vector<std::size_t> any_source(program.size()), untaped_source(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    for (const Id operand : program.operands(id)) {
      any_source[id] = std::max(any_source[id], any_source[operand]);
      untaped_source[id] = std::max(untaped_source[id], untaped_source[operand]);
    }
    const std::size_t size = body.shape(id).size();
    const std::size_t source = program[id].op.role() == Role::Reduction ? any_source[id] : untaped_source[id];
    if (is_carry(program[id].op, carries)) {
      candidates.push_back(id);
      any_source[id] = size;
      untaped_source[id] = std::ranges::count(taped, id) == 0 ? size : 0;
    } else if (!program[id].has_body() && size <= source / prim::kLeastPatchShare) {
      candidates.push_back(id);
      any_source[id] = untaped_source[id] = 0;
    }
  }
  return candidates;
}

/// The carries, and all that follows from them and is read on the way back.
std::vector<Id> find_read_state(const Trace& body, std::size_t carries, const Pullback& pullback) {
  const Program& program = body.program;
  const std::vector<bool> is_read = pullback.find_read_going_back();
  std::vector<bool> follows(program.size());
  std::vector<Id> read;
  for (Id id = 0; id < program.size(); ++id) {
    const bool is_own = is_carry(program[id].op, carries);
    follows[id] = is_own || std::ranges::any_of(program.operands(id), [&](Id from) { return bool{follows[from]}; });
    if (is_own || (follows[id] && !program[id].has_body() && is_read[id])) read.push_back(id);
  }
  return read;
}

std::vector<Id> those_needed(std::vector<Id> candidates, const Trace& body, const Pullback& pullback) {
  const Program& program = pullback.trace.program;
  std::vector<bool> is_known(program.size());
  for (const Id id : candidates) is_known[pullback.values[id]] = true;
  const std::vector<bool> live =
      find_live(program, std::span(program.outputs).subspan(body.program.outputs.size()), is_known);
  std::erase_if(candidates, [&](Id id) { return !live[pullback.values[id]]; });
  return candidates;
}

}  // namespace

std::vector<Id> choose_taped(const Trace& body, std::size_t carries, const Pullback& pullback) {
  const std::vector<Id> needed_anyway = those_needed(find_candidates(body, carries, {}), body, pullback);
  std::vector<Id> state = those_needed(find_candidates(body, carries, needed_anyway), body, pullback);
  std::vector<Id> read = those_needed(find_read_state(body, carries, pullback), body, pullback);
  return body.bytes(read) <= body.bytes(state) ? std::move(read) : std::move(state);
}

std::size_t checkpoint_bytes(const Trace& body, std::size_t carries, std::vector<Id> taped) {
  const Program& program = body.program;
  std::vector<bool> is_counted(carries);
  std::size_t bytes = 0;
  for (std::size_t before = 0; before != taped.size();) {
    before = taped.size();
    const std::vector<bool> live = find_live(program, taped);
    for (Id id = 0; id < program.size(); ++id) {
      if (!live[id] || !is_carry(program[id].op, carries)) continue;
      const std::size_t k = program[id].op.as<prim::Parameter>().position;
      if (is_counted[k]) continue;
      is_counted[k] = true;
      bytes += body.bytes(id);
      taped.push_back(program.outputs[k]);
    }
  }
  return bytes;
}

}  // namespace steep::detail::passes
