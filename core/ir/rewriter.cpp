// Copies instructions, and assembles loops from their parts.
#include "core/ir/rewriter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>

namespace steep::detail {

std::span<const Id> Rewriter::operands(Id id) {
  operands_.clear();
  for (const Id operand : from.program.operands(id)) operands_.push_back(ids_[operand]);
  return operands_;
}

Id Rewriter::copy(Id id) {
  if (ids_[id] != kNone) return ids_[id];
  const Operation& op = from.program[id].op;
  if (from.program[id].has_body()) return copy_with_body(id, from.body(id));
  if (op.is<prim::Result>()) return ids_[id] = out_->add_result(operands(id)[0], op.as<prim::Result>().index);
  return ids_[id] = out_->add(op, from.shape(id), operands(id), from.bindings.values[id]);
}

Id Rewriter::copy_with_body(Id id, Trace body) {
  return ids_[id] = out_->add_with_body(from.program[id].op, operands(id), std::move(body));
}

void Rewriter::copy_rest() {
  for (Id id = 0; id < from.program.size(); ++id) copy(id);
}

void Rewriter::bind_parameters(std::span<const Id> values) {
  for (Id id = 0; id < from.program.size(); ++id) {
    const Operation& op = from.program[id].op;
    if (op.is<prim::Parameter>()) ids_[id] = values[op.as<prim::Parameter>().position];
  }
}

void Rewriter::bind_results(Id source, std::span<const Id> values) {
  ids_[source] = kReplaced;
  for (Id id = source + 1, end = end_of_results(from.program, source); id < end; ++id)
    ids_[id] = values[from.program[id].op.as<prim::Result>().index];
}

Trace Rewriter::finish() {
  for (const Id output : from.program.outputs) out_->trace.program.outputs.push_back(ids_[output]);
  out_->trace.bindings.table = from.bindings.table;
  return std::move(out_->trace);
}

std::vector<Id> inlined(const Trace& body, TraceBuilder& out, std::span<const Id> parameters) {
  Rewriter inside(body, out);
  inside.bind_parameters(parameters);
  inside.copy_rest();
  std::vector<Id> outputs = body.program.outputs;
  for (Id& output : outputs) output = inside[output];
  return outputs;
}

std::vector<bool> has_parameters(const Program& body, std::size_t operands) {
  std::vector<bool> has(operands);
  for (const Instruction& each : body.code) {
    if (each.op.is<prim::Parameter>()) has[each.op.as<prim::Parameter>().position] = true;
  }
  return has;
}

Id LoopBuilder::add_parameter(Id outer) {
  return body.add({prim::Parameter{}, outer_.type(outer)}, outer_.shape(outer));
}

Id LoopBuilder::carry(Id first) { return carries_.emplace_back(Link{first, add_parameter(first)}).parameter; }

Id LoopBuilder::capture(Id outer) {
  const auto [entry, added] = parameter_of_.try_emplace(outer);
  if (added) entry->second = captured_.emplace_back(Link{outer, add_parameter(outer)}).parameter;
  return entry->second;
}

void LoopBuilder::set_next(Id carry, Id next) {
  std::ranges::lower_bound(carries_, carry, {}, &Link::parameter)->next = body.spread(next, body.shape(carry));
}

void LoopBuilder::take_outputs(Rewriter& other_body) {
  std::span<const Id> nexts = other_body.from.program.outputs;
  if (passes_ == kNone) {
    set_test(other_body[nexts.back()]);
    nexts = nexts.first(nexts.size() - 1);
  }
  for (std::size_t k = 0; k < nexts.size(); ++k) set_next(carries_[k].parameter, other_body[nexts[k]]);
}

Id LoopBuilder::add_loop() {
  if (carries_.size() > UINT16_MAX)
    throw ArgumentError(fmt::format("a loop has {} arrays of state, but may have {}", carries_.size(), UINT16_MAX));
  Program& program = body.trace.program;
  std::vector<Id> operands;
  for (const std::vector<Link>* links : {&carries_, &captured_}) {
    for (const Link& link : *links) {
      Operation& parameter = program.code[link.parameter].op;
      parameter = {prim::Parameter{static_cast<std::uint32_t>(operands.size())}, parameter.type};
      operands.push_back(link.outer);
    }
  }
  for (const Link& link : carries_) program.outputs.push_back(link.next);
  const bool has_test = passes_ == kNone;
  if (has_test) {
    program.outputs.push_back(test_);
  } else {
    operands.push_back(passes_);
  }
  const prim::Loop loop{static_cast<std::uint16_t>(carries_.size()), has_test ? Ending::Test : Ending::Count};
  return outer_.add_with_body({loop, Type{}}, operands, std::move(body.trace));
}

Id passes_of(Rewriter& rewriter, Id loop) {
  const Id passes = LoopView(rewriter.from.program, loop).passes;
  return passes == kNone ? kNone : rewriter[passes];
}

LoopRewriter::LoopRewriter(Rewriter& outer, Id loop)
    : body(outer.from.body(loop)),
      attributes(outer.from.program[loop].op.as<prim::Loop>()),
      builder(outer.out(), passes_of(outer, loop)),
      inside(body, builder.body),
      outer_(outer),
      loop_(loop) {
  const LoopView parts(outer.from.program, loop);
  for (const Id first : parts.firsts) parameters.push_back(builder.carry(outer[first]));
  for (const Id captured : parts.captures) parameters.push_back(builder.capture(outer[captured]));
  inside.bind_parameters(parameters);
}

std::vector<Id> LoopRewriter::finish() {
  builder.take_outputs(inside);
  const std::vector<Id> results = builder.finish();
  outer_.bind_results(loop_, results);
  return {results.begin() + attributes.carries, results.end()};
}

}  // namespace steep::detail
