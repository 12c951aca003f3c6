// A hint is an attribute of the Constant that is a view's start. The Constant keeps its binding.
#include "jit/plan/hints.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/ir/primitives.hpp"

namespace steep::detail::jit {
namespace {

// The offsets of a stencil of order 16, when it is written with slices.
constexpr std::int64_t kLargestHint = 16;

/// The operand that moves a view or a large update along X, or kNone.
Id start_along_x(const InstructionView& at) {
  const Operation& op = at.op();
  if (at.shape().width == 1) return kNone;
  if (op.is<prim::Update>()) {
    const auto update = op.as<prim::Update>();
    return update.reads_about_once && has(update.axes, Axis::X) ? at.operand(update.start_operand(Axis::X)) : kNone;
  }
  const bool shifts = op == Operation(prim::Slice{Axis::X, false}, op.type) ||
                      op == Operation(prim::Wrap{Axis::X}, op.type) ||
                      op == Operation(prim::Clamp{Axis::X, true}, op.type);
  return shifts ? at.operand(1) : kNone;
}

struct Offset {
  Id view, start;
  std::int64_t value = 0;
};

std::int64_t value_of(const Trace& trace, const Offset& offset) {
  const std::int64_t start = as_integer({trace.type(offset.start), trace.bindings.values[offset.start]});
  const auto width = static_cast<std::int64_t>(trace.shape(offset.view).width);
  const bool wraps_back =
      trace.program[offset.view].op.is<prim::Wrap>() && width - start <= kLargestHint && 2 * start > width;
  return wraps_back ? start - width : start;
}

std::vector<Offset> find_small(const Trace& trace) {
  std::vector<Offset> offsets;
  for (Id id = 0; id < trace.program.size(); ++id) {
    Offset offset{id, start_along_x({trace, id})};
    if (offset.start == kNone || !trace.program[offset.start].op.is<prim::Constant>()) continue;
    offset.value = value_of(trace, offset);
    if (std::abs(offset.value) <= kLargestHint) offsets.push_back(offset);
  }
  return offsets;
}

/// Those that are small, and the same in all passes.
std::vector<Offset> steady_offsets(Piece& piece, const Trace& whole) {
  const Trace& trace = piece.trace;
  piece.bind(whole, 0);
  std::vector<Offset> offsets = find_small(trace);
  for (Id pass = 1; pass < piece.stretch.passes && !offsets.empty(); ++pass) {
    piece.bind(whole, pass);
    std::erase_if(offsets, [&](const Offset& offset) { return value_of(trace, offset) != offset.value; });
  }
  return offsets;
}

Operation hinted(const Trace& trace, const Offset& offset) {
  return {prim::Constant{true, static_cast<std::int8_t>(offset.value)}, trace.type(offset.start)};
}

}  // namespace

std::vector<Id> small_offsets(const Trace& body) {
  std::vector<Id> starts;
  for (const Offset& offset : find_small(body)) {
    // One that wraps back depends on the width.
    if (offset.value == as_integer({body.type(offset.start), body.bindings.values[offset.start]}))
      starts.push_back(offset.start);
  }
  return starts;
}

void add_hints(Piece& piece, const Trace& whole) {
  for (const Offset& offset : steady_offsets(piece, whole))
    piece.trace.program.code[offset.start].op = hinted(piece.trace, offset);
}

bool hints_hold(Piece& piece, const Trace& whole) {
  const Program& program = piece.trace.program;
  const auto has_hint = [](const Instruction& each) {
    return each.op.is<prim::Constant>() && each.op.as<prim::Constant>().has_hint;
  };
  const auto hints = program.repeats ? std::ranges::count_if(program.code, has_hint) : 0;
  const auto holds = [&](const Offset& offset) { return program[offset.start].op == hinted(piece.trace, offset); };
  return hints == 0 || std::ranges::count_if(steady_offsets(piece, whole), holds) >= hints;
}

}  // namespace steep::detail::jit
