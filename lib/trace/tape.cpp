// Appends each node to the open tapes, and picks out the instructions that a result needs.
#include "lib/trace/tape.hpp"

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/rewriter.hpp"
#include "lib/trace/append.hpp"
#include "lib/trace/body.hpp"
#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

/// Each thread numbers its nodes within a range of its own.
std::uint64_t& next_entry() {
  constexpr std::uint64_t kEntriesOfThread = std::uint64_t{1} << 40;
  static std::atomic<std::uint64_t> threads{0};
  thread_local std::uint64_t next = ++threads * kEntriesOfThread;
  return next;
}

}  // namespace

Tape::Tape(std::span<const Value> arrays) : scope_(Body::innermost_scope()) {
  const RewritePause pause;
  for (const Value& array : arrays) {
    if (array.shape().size() == 0) {
      parameters_.push_back(array);
      continue;
    }
    arrays_.push_back(array);
    parameters_.push_back(record(function_operation(fn::copy, array.type()), array.shape(), {&array}));
    add_parameter(parameters_.back().node());
  }
  moves_.assign(arrays_.size(), true);
  first_entry_ = next_entry();
  innermost_ = this;
  ++count_;
}

Id Tape::add_parameter(Node& node) {
  const prim::Parameter parameter{static_cast<std::uint32_t>(outside_.size())};
  outside_.push_back(ref_of(node));
  return ids_of_outside_[&node] = out_.add({parameter, node.op.type}, node.shape);
}

Id Tape::find(const Node& node) const {
  if (const std::uint64_t place = node.entry - first_entry_; place < ids_.size() && ids_[place] != kNone)
    return ids_[place];
  const auto found = ids_of_outside_.find(&node);
  return found == ids_of_outside_.end() ? kNone : found->second;
}

Id Tape::id_of(Node& node) {
  // The passes need to see these where they are used.
  if (node.op.is<prim::Constant>()) return out_.constant(Number(node.op.type, node.numbers[0]), node.shape);
  const Id known = find(node);
  if (known != kNone) return known;
  return node.op.is<prim::Iota>() ? out_.add(node.op, node.shape) : add_parameter(node);
}

void Tape::note_on_each(Node& node) {
  node.entry = next_entry()++;
  for (Tape* tape = innermost_; tape != nullptr; tape = tape->outer_) {
    if (node.scope <= tape->scope_) tape->write(node);
  }
}

void Tape::write(const Node& node) {
  const Id id = append(out_, node, node.operands(), scratch_, [&](Node& operand) { return id_of(operand); });
  ids_.resize(node.entry - first_entry_, kNone);
  ids_.push_back(id);
  const Program& program = out_.trace.program;
  for (auto added = static_cast<Id>(moves_.size()); added < program.size(); ++added) {
    const bool follows = std::ranges::any_of(program.operands(added), [&](Id from) { return bool{moves_[from]}; });
    moves_.push_back(follows && (program[added].has_body() || may_have_tangent(program[added].op)));
  }
}

bool Tape::moves(const Node& node) {
  for (const Tape* tape = innermost_; tape != nullptr; tape = tape->outer_) {
    if (tape->moves_here(node)) return true;
  }
  return false;
}

bool Tape::moves_here(const Node& node) const {
  const Id id = find(node);
  return id < moves_.size() && moves_[id];
}

void Tape::identify(const Value& array, const Value& recorded) {
  const Id id = id_of(recorded.node());
  outside_.push_back(ref_of(array.node()));
  ids_of_outside_[&array.node()] = id;
}

void Tape::refuse(const Value& array, std::span<const Value> sources, bool moves_unseen, const std::string& reason) {
  const bool on_all = moves_unseen && std::ranges::none_of(sources, [](const Value& one) { return moves(one.node()); });
  for (Tape* tape = innermost_; tape != nullptr; tape = tape->outer_) {
    const auto moves_on_tape = [tape](const Value& source) { return tape->moves_here(source.node()); };
    if (tape->find(array.node()) != kNone || !(on_all || std::ranges::any_of(sources, moves_on_tape))) continue;
    const Id id = tape->add_parameter(array.node());
    tape->moves_.resize(id, false);
    tape->moves_.push_back(true);
    tape->refusals_.emplace(id, reason);
  }
}

void Tape::note_opaque_call(const OpaqueCall& call, const std::string& reason) {
  refuse(call.result, call.operands, has_paused(), reason);
  for (Tape* tape = innermost_; tape != nullptr; tape = tape->outer_) {
    if (tape->moves_here(call.result.node())) tape->opaque_calls_.push_back(call);
  }
}

std::vector<OpaqueCall> Tape::take_opaque_calls() {
  for (const OpaqueCall& call : opaque_calls_) refusals_.erase(find(call.result.node()));
  return std::exchange(opaque_calls_, {});
}

void Tape::require_none_refused() const {
  const Program& program = out_.trace.program;
  std::vector<bool> is_reached(program.size());
  for (const Id output : program.outputs) is_reached[output] = true;
  for (auto id = static_cast<Id>(moves_.size()); id-- > 0;) {
    if (!is_reached[id] || !moves_[id]) continue;
    if (const auto refusal = refusals_.find(id); refusal != refusals_.end()) throw ArgumentError(refusal->second);
    for (const Id operand : program.operands(id)) is_reached[operand] = true;
  }
}

Captured Tape::history_of(std::span<const Value> results) {
  Program& program = out_.trace.program;
  program.outputs.clear();
  for (const Value& result : results) program.outputs.push_back(id_of(result.node()));
  if (!refusals_.empty()) require_none_refused();
  std::vector<bool> is_needed(program.size());
  std::fill_n(is_needed.begin(), arrays_.size(), true);
  for (const Id output : program.outputs) is_needed[output] = true;
  for (Id id = program.size(); id-- > 0;) {
    for (const Id operand : program.operands(id)) is_needed[operand] = is_needed[operand] || is_needed[id];
  }

  Captured history;
  TraceBuilder body(program.size());
  Rewriter rewriter(out_.trace, body);
  for (Id id = 0; id < program.size(); ++id) {
    if (!is_needed[id] || !program[id].op.is<prim::Parameter>()) continue;
    rewriter[id] = body.add({prim::Parameter{body.trace.program.size()}, program[id].op.type}, out_.shape(id));
    if (id >= arrays_.size())
      history.operands.push_back(handle_of(*outside_[program[id].op.as<prim::Parameter>().position]));
  }
  for (Id id = 0; id < program.size(); ++id) {
    // As in any recorded trace, all the results of a body follow it.
    if (is_needed[program[id].op.is<prim::Result>() ? program.operand(id, 0) : id]) rewriter.copy(id);
  }
  history.body = rewriter.finish();
  return history;
}

}  // namespace steep::detail
