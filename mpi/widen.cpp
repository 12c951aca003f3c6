// Copies a tape with other shapes, and without the marks of its global reductions.
#include "mpi/widen.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "mpi/gradient_tape.hpp"

namespace steep::detail::mpi {
namespace {

/// Looks at the widths that whole arrays have, or may get on the way back, and at the split draws.
struct Survey {
  const Layout& layout;
  bool is_total_free = true, shifts_draws = true;
  std::size_t widest = layout.total();

  void meet(std::size_t width) {
    is_total_free = is_total_free && width != layout.total();
    widest = std::max(widest, width);
  }

  void meet_all(const Bindings& bindings) {
    for (const Shape& shape : bindings.shapes) meet_up_to(shape.size());
    for (const Bindings& body : bindings.bodies) meet_all(body);
  }

  void meet_up_to(std::size_t width) {
    meet(std::min(width, layout.total()));
    meet(width);
  }

  void look_at(const Trace& trace, const SplitValues& values) {
    for (Id id = 0; id < trace.program.size(); ++id) {
      const InstructionView at{trace, id};
      if (at.op().is<prim::Loop>()) {
        look_at(trace.body(id), values.loops.at(id));
      } else if (trace.program[id].has_body()) {
        meet_all(trace.bindings.bodies[trace.program[id].body]);
      } else if (!values.is_split[id]) {
        look_at_whole(at, values.is_active[id]);
      } else if (at.op().is<prim::Random>()) {
        const bool starts_at_stretch =
            at.arity() > prim::Random::kFirstElement && at.number(prim::Random::kFirstElement) == layout.begin();
        shifts_draws = shifts_draws && starts_at_stretch;
      }
    }
  }

  /// A transpose may flatten its array. Some cut it anywhere, or go through the entries of a matrix.
  void look_at_whole(const InstructionView& at, bool is_active) {
    meet(at.shape().width);
    if (!is_active) return;
    meet(at.shape().size());
    if (at.op().is<prim::Clamp>() || at.op().is<prim::Update>()) meet_up_to(at.shape().width);
    if (at.op().is<prim::Sparse>()) meet_up_to(at.shape(1).size());
  }
};

class Widener {
 public:
  Widener(Rewriter& rewriter, const SplitValues& values, Widening widening, const Layout& layout)
      : rewriter_(rewriter), trace_(rewriter.from), values_(values), widening_(widening), layout_(layout) {}

  void run() {
    for (Id id = 0; id < trace_.program.size(); ++id) {
      if (rewriter_[id] != kNone) continue;
      const InstructionView at{trace_, id};
      if (marks_part(trace_, id)) {
        rewriter_[id] = rewriter_[at.operand(0)];
      } else if (at.op().is<prim::Loop>()) {
        LoopRewriter loop(rewriter_, id);
        Widener(loop.inside, values_.loops.at(id), widening_, layout_).run();
        loop.finish();
      } else if (at.op().is<prim::Reduce>() && marks_part(trace_, at.operand(0))) {
        rewriter_[id] = global_reduction(at);
      } else if (trace_.program[id].has_body()) {
        copy_with_body(at);
      } else if (keeps_columns(at)) {
        rewriter_[id] = out().add(at.op(), shape_of(id), operands_of(at), trace_.bindings.values[id]);
      } else {
        rewriter_[id] = wide_again(id, out().add(at.op(), at.shape(), operands_of(at)), at.op());
      }
    }
  }

 private:
  TraceBuilder& out() const { return rewriter_.out(); }
  Shape shape_of(Id id) const {
    return values_.is_split[id] ? with_extent(trace_.shape(id), Axis::X, widening_.width) : trace_.shape(id);
  }

  Id global_reduction(const InstructionView& at) {
    const Id part = rewriter_[at.operand(0)];
    if (at.op().as<prim::Reduce>().reducer != Reducer::SquaredDeviations || widening_.width == layout_.total())
      return out().add(at.op(), at.shape(), {part});
    // Its rule would take the width for the number of elements.
    const auto total_of = [&](Id terms) { return out().reduce(Reducer::Sum, terms, only(Axis::X), at.shape()); };
    const Id mean = out().call(fn::divide, {total_of(part), out().constant(at.type(), layout_.total())});
    const Id deviation = out().call(fn::subtract, {part, mean});
    return total_of(out().call(fn::multiply, {deviation, deviation}));
  }

  void copy_with_body(const InstructionView& at) {
    const std::vector<Id> results =
        out().add_results(rewriter_[at.id] = out().add_with_body(at.op(), operands_of(at), trace_.body(at.id)));
    for (Id id = at.id + 1, end = end_of_results(trace_.program, at.id); id < end; ++id)
      rewriter_[id] = wide_again(id, results[trace_.program[id].op.as<prim::Result>().index], at.op());
  }

  std::vector<Id> operands_of(const InstructionView& at) {
    const std::span<const Id> wide = rewriter_.operands(at.id);
    std::vector<Id> operands(wide.begin(), wide.end());
    if (at.op().is<prim::Random>() && values_.is_split[at.id] && widening_.shifts_draws) operands.pop_back();
    if (at.op().is<prim::Check>() || at.op().is<prim::FaultOf>()) return operands;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (!values_.is_split[at.operand(k)] || keeps_columns_of(at, k)) continue;
      if (values_.is_active[at.id] && values_.is_active[at.operand(k)]) refuse(at.op());
      operands[k] = out().reshape(operands[k], at.shape(k));
    }
    return operands;
  }

  Id wide_again(Id id, Id local, const Operation& source) {
    if (values_.is_split[id] && values_.is_active[id]) refuse(source);
    return out().reshape(local, shape_of(id));
  }

  [[noreturn]] static void refuse(const Operation& op) {
    throw ArgumentError(fmt::format(
        "it would go through '{}' on an array that is split along X, which each process does on its own part. Only "
        "the reductions that take the partition may join columns",
        name_of(op)));
  }

  Rewriter& rewriter_;
  const Trace& trace_;
  const SplitValues& values_;
  Widening widening_;
  const Layout& layout_;
};

}  // namespace

Widening choose_widening(const Trace& body, const SplitValues& values, const Layout& layout, const Exchange& exchange) {
  Survey survey{layout};
  survey.look_at(body, values);
  const bool is_total_free = exchange.least(survey.is_total_free ? 1 : 0) == 1;
  return {is_total_free ? layout.total() : exchange.greatest(survey.widest) + 1, survey.shifts_draws};
}

Trace widened(const Trace& body, const SplitValues& values, Widening widening, const Layout& layout) {
  TraceBuilder out(body.program.size());
  Rewriter rewriter(body, out);
  Widener(rewriter, values, widening, layout).run();
  return rewriter.finish();
}

}  // namespace steep::detail::mpi
