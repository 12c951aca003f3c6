// Lets a sweep compute along the axes of the array that it writes.
//
// In c(k, i) = 2 * c(k - 1, i), the index i lies along X but picks rows of c. So each pass reshapes a column to a
// vector and back, which hides from the JIT that no row needs another.
//
//     %1 = slice %c along X : [1 x 9]                 %1 = slice %c along X : [1 x 9]
//     %2 = reshape %1 : [9]                           %2 = multiply 2 %1 : [1 x 9]
//     %3 = multiply 2 %2 : [9]              ->        %3 = update %c %2
//     %4 = reshape %3 : [1 x 9]
//     %5 = update %c %4
//
// Such values are *turned*, and so are the carries of their shape. What a pass only takes in is reshaped instead.
#include <optional>
#include <vector>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// Puts the long axes of one shape in the places of another's, in their order.
struct Turn {
  Shape from, to;

  bool suits(const Shape& shape) const { return shape.size() != 1 && broadcasts_to(shape, from); }
  /// For a shape that broadcasts to `from`.
  Shape of(const Shape& shape) const {
    Shape turned;
    AxisSet free = long_axes(to);
    for (const Axis axis : kAxes) {
      if (from[axis] == 1) continue;
      turned[first_axis(free)] = shape[axis];
      free ^= only(first_axis(free));
    }
    return turned;
  }
};

/// That of the first Update whose values are turned for it.
std::optional<Turn> find_turn(const Trace& body) {
  const Program& program = body.program;
  for (Id id = 0; id < program.size(); ++id) {
    if (!program[id].op.is<prim::Update>()) continue;
    const Id values = program.operand(id, 1);
    if (!program[values].op.is<prim::Reshape>()) continue;
    const Turn turn{body.shape(program.operand(values, 0)), body.shape(values)};
    if (count_axes(long_axes(turn.from)) == count_axes(long_axes(turn.to)) && turn.of(turn.from) == turn.to)
      return turn;
  }
  return {};
}

/// Whether an instruction gives the same elements if the operands that it reads in place are turned.
bool can_turn(const InstructionView& at, const Turn& turn) {
  const bool looks_up = at.op().is<prim::Gather>() && at.arity() == 2 && at.shape(0) == Shape(at.shape(0).width);
  return (is_elementwise(at.op()) || looks_up) && turn.suits(at.shape());
}

/// Nothing if something in the body needs one of them as it is.
std::optional<std::vector<bool>> find_turned(const Trace& body, std::size_t carries, const Turn& turn) {
  std::vector<bool> turned(body.program.size());
  for (Id id = 0; id < body.program.size(); ++id) {
    const InstructionView at{body, id};
    if (at.op().is<prim::Parameter>()) {
      turned[id] = at.op().as<prim::Parameter>().position < carries && turn.suits(at.shape());
    } else if (at.op().is<prim::Reshape>()) {
      turned[id] = turn.suits(at.shape()) && at.shape(0) == turn.of(at.shape());
    } else {
      for (std::size_t k = 0; k < at.arity(); ++k) {
        if (!turned[at.operand(k)]) continue;
        if (!can_turn(at, turn) || at.op().access(k) != Access::InPlace) return {};
        turned[id] = true;
      }
    }
  }
  return turned;
}

void turn_loop(Rewriter& outer, Id id, const Trace& body, const Turn& turn, const std::vector<bool>& turned) {
  const LoopView parts(outer.from.program, id);
  TraceBuilder& out = outer.out();
  const auto as_carried = [&](Id first) {
    const Shape& shape = outer.from.shape(first);
    return turn.suits(shape) ? turn.of(shape) : shape;
  };
  LoopBuilder loop(out, passes_of(outer, id));
  std::vector<Id> parameters;
  for (const Id first : parts.firsts) parameters.push_back(loop.carry(out.reshape(outer[first], as_carried(first))));
  for (const Id capture : parts.captures) parameters.push_back(loop.capture(outer[capture]));

  Rewriter inside(body, loop.body);
  inside.bind_parameters(parameters);
  const auto as_turned = [&](Id value) { return loop.body.reshape(inside[value], turn.of(body.shape(value))); };
  for (Id inner = 0; inner < body.program.size(); ++inner) {
    const InstructionView at{body, inner};
    if (at.op().is<prim::Reshape>() && (turned[inner] || turned[at.operand(0)])) {
      inside[inner] = loop.body.reshape(inside[at.operand(0)], turned[inner] ? turn.of(at.shape()) : at.shape());
    } else if (turned[inner] && !at.op().is<prim::Parameter>()) {
      std::vector<Id> operands(at.arity());
      for (std::size_t k = 0; k < at.arity(); ++k)
        operands[k] = at.op().access(k) == Access::InPlace ? as_turned(at.operand(k)) : inside[at.operand(k)];
      inside[inner] = loop.body.add(at.op(), turn.of(at.shape()), operands);
    } else {
      inside.copy(inner);
    }
  }
  for (std::size_t k = 0; k < parts.firsts.size(); ++k)
    loop.set_next(parameters[k], loop.body.reshape(inside[body.program.outputs[k]], as_carried(parts.firsts[k])));
  if (parts.attributes.has_test()) loop.set_test(inside[body.program.outputs.back()]);

  std::vector<Id> results = loop.finish();
  for (std::size_t k = 0; k < results.size(); ++k)
    results[k] = out.reshape(results[k], outer.from.shape(parts.firsts[k]));
  outer.bind_results(id, results);
}

}  // namespace

std::optional<Trace> align_axes(const Trace& trace) {
  if (!has_replayed_loop(trace.program)) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    const Operation& op = trace.program[id].op;
    if (!is_replayed_loop(op)) return;
    const Trace body = applied(align_axes, trace.body(id));
    const std::optional<Turn> turn = find_turn(body);
    const auto turned = turn ? find_turned(body, op.as<prim::Loop>().carries, *turn) : std::nullopt;
    if (turn && turned) {
      turn_loop(rewriter, id, body, *turn, *turned);
    } else {
      rewriter.copy_with_body(id, body);
    }
  });
}

}  // namespace steep::detail::passes
