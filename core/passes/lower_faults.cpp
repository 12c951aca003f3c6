// Makes an index outside an array reach the read that must throw.
//
// A checked operation runs with clamped or skipped indices, so it never touches other memory. This pass adds ordinary
// operations that compute a code for each index, which is 0 for a good one (core/ir/fault.hpp). A value's fault is the
// largest code among all that it is computed from. So every engine checks the same indices, whatever it fuses or skips.
//
//     %2 = gather %a %i                    %2 = gather %a %i
//     %3 = check %2 %i %inside             %4 = cond %inside 0 code(%i)
//     %4 = add %3 %b              ->       %5 = max of %4
//     %5 = fault_of %4                     %6 = add %2 %b            outputs: %6 and %5
//
// For plain checks, it reduces the indices themselves, and works out one code from the largest.
//
// Codes stay one for each element while they flow into work of their own shape, so that a host loop with a checked
// index still rolls. Every result of a body has all the faults of that body. A loop carries them as further state. If
// it runs by element, they stay one code for each element until it has ended. Otherwise a fault ends a while_loop.
#include <algorithm>
#include <unordered_map>

#include "core/ir/fault.hpp"
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// Arrays of codes.
using Codes = std::vector<Id>;

bool has_faults(const Program& program) { return program.contains<prim::Check, prim::FaultOf, prim::WithFault>(); }

/// `low_bits` are those of the indices, as a u32.
Id codes_of(TraceBuilder& out, Id is_good, Id low_bits, Id prefix) {
  const Id code = out.call(fn::bit_or, {out.convert(low_bits, Type::U64), prefix});
  return out.call(fn::cond, {is_good, out.constant(Type::U64, 0), code});
}

Id codes_of_check(Rewriter& rewriter, Id id) {
  TraceBuilder& out = rewriter.out();
  const InstructionView at{rewriter.from, id};
  const auto check = at.op().as<prim::Check>();
  const auto extent = static_cast<std::uint64_t>(at.number(3).value_or(0));
  Id index = rewriter[at.operand(1)], is_good = rewriter[at.operand(2)];
  if (out.op(index) != function_operation(cast_function(Type::I64), Type::I32))
    index = out.call(fn::clamp, {index, out.constant(Type::I64, INT32_MIN), out.constant(Type::I64, INT32_MAX)});
  const Id low_bits = out.convert(index, Type::U32);
  if (check.is_plain && extent <= INT32_MAX)
    is_good = out.call(fn::isless, {low_bits, out.constant(Type::U32, extent)});
  return codes_of(out, is_good, low_bits, out.constant(FaultCode::prefix(check.what, extent)));
}

/// Whether they are the codes of a few plain checks, such as one for each axis. Each then rises with its low bits.
bool are_plain(const Program& program, Id codes, std::size_t depth = kAxes.size()) {
  const auto operand = [&](std::size_t k) { return program.operand(codes, k); };
  if (program[codes].op.is(fn::max))
    return depth > 1 && are_plain(program, operand(0), depth - 1) && are_plain(program, operand(1), depth - 1);
  return program[codes].op.is(fn::cond) && program[operand(0)].op == function_operation(fn::isless, Type::U32) &&
         program[operand(2)].op.is(fn::bit_or);
}

Id largest(TraceBuilder& out, Id codes) {
  const Program& program = out.trace.program;
  if (out.shape(codes).size() == 1) return codes;
  if (!are_plain(program, codes)) return out.reduce(Reducer::Max, codes, kAllAxes, {});
  if (program[codes].op.is(fn::max))
    return out.call(fn::max, {largest(out, program.operand(codes, 0)), largest(out, program.operand(codes, 1))});
  // The largest code is that of the largest bits, which are far cheaper to reduce.
  const Id test = program.operand(codes, 0), prefix = program.operand(program.operand(codes, 2), 1);
  const Id low_bits = out.reduce(Reducer::Max, program.operand(test, 0), kAllAxes, {});
  return codes_of(out, out.call(fn::isless, {low_bits, program.operand(test, 1)}), low_bits, prefix);
}

/// The larger of two codes of one shape, either of which may be kNone.
Id either(TraceBuilder& out, Id a, Id b) {
  const auto includes = [&](Id whole, Id part) {
    if (whole == part || part == kNone) return true;
    return whole != kNone && out.op(whole).is(fn::max) &&
           std::ranges::count(out.trace.program.operands(whole), part) != 0;
  };
  if (includes(a, b)) return a;
  return includes(b, a) ? b : out.call(fn::max, {a, b});
}

Codes lower_instruction(Rewriter&, Id, bool by_element);

/// Gives all of a body's codes, as one array for each shape. Unless its elements run alone, that is a single code.
Codes lower_body(Rewriter& body, bool by_element) {
  TraceBuilder& out = body.out();
  Codes all;
  for (Id id = 0; id < body.from.program.size(); ++id) {
    // Whatever fault this one would give is among the body's already.
    if (body.from.program[id].op.is<prim::FaultOf>()) body[id] = out.constant(Type::U64, 0);
    for (Id codes : lower_instruction(body, id, by_element)) {
      if (!by_element) codes = largest(out, codes);
      const auto alike = std::ranges::find(all, out.shape(codes), [&](Id other) { return out.shape(other); });
      if (alike == all.end()) {
        all.push_back(codes);
      } else {
        *alike = out.call(fn::max, {*alike, codes});
      }
    }
  }
  return all;
}

Codes lower_loop(Rewriter& outer, Id id) {
  LoopRewriter loop(outer, id);
  TraceBuilder& body = loop.builder.body;
  const bool by_element = !loop.attributes.is_replayed();
  for (Id codes : lower_body(loop.inside, by_element)) {
    // The pass in which an element leaves is cut short if all its neighbours leave too, so it counts for none. That
    // also lets a test guard its own index, as `i < n && a[i] > 0` does.
    if (by_element && loop.attributes.has_test())
      codes = body.call(fn::cond, {loop.inside[loop.body.program.outputs.back()], codes, body.constant(Type::U64, 0)});
    const Id so_far = loop.builder.carry(outer.out().constant(Type::U64, 0, body.shape(codes)));
    loop.builder.set_next(so_far, body.call(fn::max, {so_far, codes}));
    // Its results will throw anyway, and the NaN after a failed pivot might never meet the test.
    if (!by_element && loop.attributes.has_test()) {
      Id& test = loop.inside[loop.body.program.outputs.back()];
      test = body.call(fn::bit_and, {test, body.call(fn::isequal, {so_far, body.constant(Type::U64, 0)})});
    }
  }
  return loop.finish();
}

/// For a body that is no loop's.
Codes lower_single_run(Rewriter& outer, Id id, bool by_element) {
  const Trace body = outer.from.body(id);
  TraceBuilder out(body.program.size());
  Rewriter inside(body, out);
  Codes codes = lower_body(inside, by_element);
  // The first solve has checked its matrix's indices already.
  if (outer.from.program[id].op.is<prim::Solve>()) codes.clear();
  Trace lowered = inside.finish();
  lowered.program.outputs.insert(lowered.program.outputs.end(), codes.begin(), codes.end());
  const std::vector<Id> results = outer.out().add_results(outer.copy_with_body(id, std::move(lowered)));
  outer.bind_results(id, results);
  return {results.end() - std::ssize(codes), results.end()};
}

/// Gives the codes that the instruction adds to those of its operands.
Codes lower_instruction(Rewriter& rewriter, Id id, bool by_element) {
  const Program& program = rewriter.from.program;
  const Operation& op = program[id].op;
  if (op.is<prim::Check>() || op.is<prim::WithFault>()) {
    rewriter[id] = rewriter.operands(id)[0];
    if (op.is<prim::Check>()) return {codes_of_check(rewriter, id)};
    const Id code = rewriter.operands(id)[1];
    return rewriter.out().op(code).is<prim::Constant>() ? Codes{} : Codes{code};
  }
  if (program[id].has_body() && has_faults(program.body(id)))
    return op.is<prim::Loop>() ? lower_loop(rewriter, id) : lower_single_run(rewriter, id, by_element);
  rewriter.copy(id);
  return {};
}

/// The faults of the values of a trace, outside its bodies.
class Faults {
 public:
  explicit Faults(const Trace& trace) : trace_(trace), faults_(trace.program.size()) {}

  void lower(Rewriter& rewriter, Id id) {
    TraceBuilder& out = rewriter.out();
    const Program& program = trace_.program;
    const std::span<const Id> operands = program.operands(id);
    if (program[id].op.is<prim::FaultOf>()) {
      const Fault& fault = faults_[operands[0]];
      const Id code = either(out, fault.single, single(out, fault.each));
      rewriter[id] = code != kNone ? code : out.constant(Type::U64, 0);
      return;
    }
    // Before the instruction, so that nothing comes between a body and its results.
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Fault& fault = faults_[operands[k]];
      add(out, id, fault.single, false);
      if (fault.each != kNone) add(out, id, fault.each, stays_in_place(id, k));
    }
    for (const Id codes : lower_instruction(rewriter, id, false)) add(out, id, codes, !program[id].has_body());
  }

 private:
  /// Either may be kNone. `each` has the shape of the value.
  struct Fault {
    Id single = kNone, each = kNone;
  };

  bool stays_in_place(Id id, std::size_t k) const {
    const Operation& op = trace_.program[id].op;
    return !is_materialised(op) && !trace_.program[id].has_body() && op.access(k) == Access::InPlace;
  }

  /// Each array of codes is reduced once.
  Id single(TraceBuilder& out, Id codes) {
    if (codes == kNone || out.shape(codes).size() == 1) return codes;
    const auto [entry, added] = reduced_.try_emplace(codes);
    if (added) entry->second = largest(out, codes);
    return entry->second;
  }

  void add(TraceBuilder& out, Id id, Id codes, bool in_place) {
    if (codes == kNone) return;
    Fault& fault = faults_[id];
    const Shape shape = out.shape(codes);
    if (in_place && shape == trace_.shape(id) && shape.size() > 1 && !reduced_.contains(codes)) {
      fault.each = either(out, fault.each, codes);
    } else {
      fault.single = either(out, fault.single, single(out, codes));
    }
  }

  const Trace& trace_;
  std::vector<Fault> faults_;
  std::unordered_map<Id, Id> reduced_;
};

}  // namespace

std::optional<Trace> lower_faults(const Trace& trace) {
  if (!has_faults(trace.program)) return {};
  Faults faults(trace);
  return rewritten(trace, [&](Rewriter& rewriter, Id id) { faults.lower(rewriter, id); });
}

}  // namespace steep::detail::passes
