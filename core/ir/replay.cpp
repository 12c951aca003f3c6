// Turns a loop's body into a trace of its own.
#include "core/ir/replay.hpp"

#include "core/ir/rewriter.hpp"

namespace steep::detail {
namespace {

/// Copies just what a loop's mask needs, and gives whether that holds anywhere.
Id copy_test(Rewriter& rewriter, Id test) {
  const Program& body = rewriter.from.program;
  const std::vector<bool> needed = needed_by_test(body, test);
  for (Id id = 0; id < body.size(); ++id) {
    if (needed[id]) rewriter.copy(id);
  }
  TraceBuilder& out = rewriter.out();
  const Id mask = rewriter[test];
  return out.shape(mask).size() == 1 ? mask : out.reduce(Reducer::Max, mask, kAllAxes, {});
}

}  // namespace

Trace replayed_body(const Trace& trace, Id loop) {
  const Trace body = trace.body(loop);
  TraceBuilder out(body.program.size() + 1);
  Rewriter rewriter(body, out);
  for (Id id = 0; id < body.program.size(); ++id) {
    const Operation& op = body.program[id].op;
    if (op.is<prim::Parameter>()) rewriter[id] = out.input(op.type, body.shape(id), op.as<prim::Parameter>().position);
  }
  const Id test = LoopView(trace.program, loop).test;
  const Id holds_anywhere = test == kNone ? kNone : copy_test(rewriter, test);
  rewriter.copy_rest();
  Trace alone = rewriter.finish();
  if (test != kNone) alone.program.outputs.back() = holds_anywhere;
  return alone;
}

std::int64_t most_passes(const Trace& trace, Id loop) {
  const InstructionView at{trace, loop};
  if (at.op().as<prim::Loop>().has_test()) return INT64_MAX;
  if (const std::optional<std::int64_t> passes = at.number(at.arity() - 1)) return *passes;
  throw_unexpected(at.op());
}

void set_pass(Trace& trace, std::int64_t pass) {
  if (!trace.program.contains<prim::Counter>()) return;
  for (Id id = 0; id < trace.program.size(); ++id) {
    if (trace.program[id].op.is<prim::Counter>()) trace.bindings.values[id] = to_bits(pass);
  }
}

}  // namespace steep::detail
