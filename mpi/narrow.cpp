// Copies bodies, and works out again whatever follows from a shape.
#include "mpi/narrow.hpp"

#include <functional>

#include "core/ir/rewriter.hpp"
#include "lib/runtime/host_data.hpp"

namespace steep::detail::mpi {
namespace {

/// `table` gives the array for a type, in the trace that is being written.
void gather_from_table(Rewriter& rewriter, const std::function<Id(Type)>& table) {
  const Program& program = rewriter.from.program;
  for (Id id = 0; id < program.size(); ++id) {
    const Operation& op = program[id].op;
    if (op.is<prim::Table>()) {
      rewriter[id] = rewriter.out().gather(Bounds::Clamp, table(op.type), rewriter[program.operand(id, 0)], {});
    } else if (op.is<prim::Loop>()) {
      LoopRewriter loop(rewriter, id);
      gather_from_table(loop.inside, [&](Type type) { return loop.builder.capture(table(type)); });
      loop.finish();
    }
    rewriter.copy(id);
  }
}

}  // namespace

Operation Narrowing::operation(const InstructionView& at, const Shape& first) const {
  if (!is_product(at.op())) return at.op();
  const prim::MatrixProduct product = matrix_product(at.op());
  return product.operation_for(at.type(), (*this)(at.shape()), product.terms(first));
}

bool Narrowing::is_shifted_draw(const InstructionView& at) const {
  return widening.shifts_draws && at.op().is<prim::Random>() && is_split(at.shape());
}

Trace Narrowing::body(const Trace& wide) const {
  return rewritten(wide, [&](Rewriter& rewriter, Id id) {
    TraceBuilder& out = rewriter.out();
    const InstructionView at{wide, id};
    const std::span<const Id> own = rewriter.operands(id);
    std::vector<Id> operands(own.begin(), own.end());
    if (is_shifted_draw(at)) operands.push_back(out.constant(Type::U64, layout.begin()));
    if (wide.program[id].has_body()) {
      rewriter.copy_with_body(id, body(wide.body(id)));
    } else if (at.op().is<prim::Reshape>()) {
      rewriter[id] = out.reshape(operands[0], (*this)(at.shape()));
    } else if (!at.op().is<prim::Result>()) {
      const Operation op = operands.empty() ? at.op() : operation(at, out.shape(operands[0]));
      rewriter[id] = out.add(op, (*this)(at.shape()), operands, wide.bindings.values[id]);
    }
  });
}

Trace with_table_as_arrays(const Trace& trace, std::vector<Value>& arguments, const Narrowing& narrowing) {
  if (!trace.program.contains<prim::Table>()) return trace;
  std::vector<std::uint64_t> table = *trace.bindings.table;
  if (narrowing.is_split(table.size())) table.push_back(0);
  TraceBuilder out(trace.program.size());
  Rewriter rewriter(trace, out);
  std::map<Type, Id> arrays;
  gather_from_table(rewriter, [&](Type type) {
    const auto [entry, added] = arrays.try_emplace(type);
    if (added) {
      entry->second = out.add({prim::Parameter{static_cast<std::uint32_t>(arguments.size())}, type}, table.size());
      arguments.push_back(array_from_bits(type, table.size(), table));
    }
    return entry->second;
  });
  return rewriter.finish();
}

}  // namespace steep::detail::mpi
