// A loop is by path if all in its body that has paths is, and what joins them only goes to a stack:
//
//     %3 = loop %x %total                  %4 = loop %x %stack             stack(pass) = sum(x)       by path
//       x = step(x)               ->       %7 = loop %total %stack         total += f(stack(pass))    whole
//       total += f(sum(x))
#include "core/passes/derivatives/paths.hpp"

#include <algorithm>

#include "core/ir/alignment.hpp"
#include "core/ir/stack.hpp"
#include "core/passes/fission.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// For an instruction without a body.
Share own_share(const InstructionView& at, std::size_t paths) {
  const Operation& op = at.op();
  const auto has_paths = [&](std::size_t k) { return at.shape(k).width == paths; };
  if (at.shape().width != paths) {
    if (op.is<prim::Reduce>() && has_paths(0)) {
      const auto [reducer, axes] = op.as<prim::Reduce>();
      if (reducer <= Reducer::Max && (long_axes(at.shape(0)) & axes) == only(Axis::X)) return Share::Reduced;
    }
    if (op.is<prim::Scatter>() && op.as<prim::Scatter>().combine == Combine::Add && has_paths(1)) return Share::Added;
    const bool multiplies_paths = is_product(op) && has_paths(0) && matrix_product(op).axis_of_terms(0) == Axis::X &&
                                  matrix_product(op).axis_of_terms(1) == Axis::X;
    return multiplies_paths ? Share::Added : Share::Whole;
  }
  // The elements of a draw are numbered in flat order, so a block of several rows is a slice of the whole.
  if (op.is<prim::Random>())
    return at.shape().size() == paths && at.knows_numbers(prim::Random::kFirstElement) ? Share::ByPath : Share::Whole;
  if (op.is<prim::Affine>()) return Share::Whole;
  for (std::size_t k = 0; k < at.arity(); ++k) {
    const bool is_shared_table = k == 0 && !has_paths(0) && (op.is<prim::Gather>() || is_product(op));
    const bool is_aligned = has(kept_axes(at, k), Axis::X) && (has_paths(k) || at.shape(k).width == 1);
    if (!is_shared_table && !is_aligned) return Share::Whole;
  }
  return Share::ByPath;
}

/// The value that a pass of a loop stacks in a carry that starts blank, if that is all it does with both. Or kNone.
Id stacked_in(const Program& around, Id loop, std::size_t carry) {
  const LoopView parts(around, loop);
  const Program& body = parts.body;
  const Id next = parts.nexts[carry];
  if (!around[parts.firsts[carry]].op.is<prim::Blank>() || !body[next].op.is<prim::Update>()) return kNone;
  const auto readers = [&](Id id) { return std::ranges::count(body.all_operands, id); };
  const Id stack = body.operand(next, 0), value = body.operand(next, 1);
  return readers(next) == 0 && readers(stack) == 1 && readers(value) == 1 ? value : kNone;
}

/// Those of the carries, if the loop is by path. Only the outermost loops may join paths.
std::optional<std::vector<Share>> shares_of_carries(const Trace& around, Id loop, std::size_t paths,
                                                    bool is_outermost) {
  const Trace body = around.body(loop);
  const LoopView parts(around.program, loop);
  std::vector<Share> inside = find_shares(body, paths, true), carries;
  for (std::size_t k = 0; k < parts.firsts.size(); ++k) {
    Share& share = carries.emplace_back(around.shape(parts.firsts[k]).width == paths ? Share::ByPath : Share::Whole);
    const Id stacked = share == Share::Whole && is_outermost ? stacked_in(around.program, loop, k) : kNone;
    if (stacked != kNone && joins_paths(inside[stacked])) share = std::exchange(inside[stacked], Share::ByPath);
  }
  for (Id id = 0; id < body.program.size(); ++id) {
    const auto has_paths = [&](Id from) { return inside[from] == Share::ByPath && body.shape(from).width == paths; };
    if (joins_paths(inside[id])) return {};
    if (inside[id] == Share::Whole && std::ranges::any_of(body.program.operands(id), has_paths)) return {};
  }
  return std::ranges::count(carries, Share::ByPath) > 0 ? std::optional(carries) : std::nullopt;
}

/// A copy of what joins the paths, in a shape of width 1 or on a base of zeros.
Id part_alone(Rewriter& values, Id id) {
  TraceBuilder& out = values.out();
  const InstructionView at{values.from, id};
  std::vector<Id> operands;
  for (const Id operand : values.from.program.operands(id)) operands.push_back(values[operand]);
  if (at.op().is<prim::Scatter>()) operands[0] = out.constant(at.type(), 0, at.shape());
  return out.add(at.op(), at.op().is<prim::Reduce>() ? with_extent(at.shape(0), Axis::X, 1) : at.shape(), operands);
}

Id completed(Rewriter& values, Id id, Id part) {
  if (!values.from.program[id].op.is<prim::Scatter>()) return values.out().reshape(part, values.from.shape(id));
  return values.out().call(fn::add, {values[values.from.program.operand(id, 0)], part});
}

void split_loop(Rewriter& outer, Id loop, std::size_t paths) {
  const InstructionView at{outer.from, loop};
  const Trace body = outer.from.body(loop);
  const std::size_t carries = at.op().as<prim::Loop>().carries;
  const auto has_paths = [&](Id id) { return body.shape(id).width == paths; };
  if (std::ranges::none_of(body.program.outputs, has_paths)) return;
  const std::vector<Share> shares = find_shares(body, paths, true);
  const std::vector<bool> is_late = find_late(body, carries, [&](Id id) { return joins_paths(shares[id]); });
  std::vector<Id> joins;
  for (Id id = 0; id < body.program.size(); ++id) {
    if (is_late[id] && has_paths(id)) return;
    if (joins_paths(shares[id])) joins.push_back(id);
  }
  const auto passes = at.op().as<prim::Loop>().has_test() ? std::nullopt : at.number(at.arity() - 1);
  if (!joins.empty() && !passes) return;

  LoopRewriter early(outer, loop);
  const Id early_pass = early.builder.body.add({prim::Counter{}, Type::I64}, {});
  early.inside.copy_rest();
  early.builder.take_outputs(early.inside);
  std::vector<Shape> shapes;
  for (const Id id : joins) {
    const Id part = part_alone(early.inside, id);
    const Shape all =
        stack_shape(shapes.emplace_back(early.builder.body.shape(part)), static_cast<std::size_t>(passes.value_or(0)));
    const Id stack = early.builder.carry(outer.out().add({prim::Blank{}, body.type(id)}, all));
    early.builder.set_next(stack, with_slot(early.builder.body, stack, early_pass, part));
  }
  std::vector<Id> results = early.builder.finish();

  LoopRewriter late(outer, loop);
  const Id late_pass = late.builder.body.add({prim::Counter{}, Type::I64}, {});
  for (Id id = 0, k = 0; id < body.program.size(); ++id) {
    if (joins_paths(shares[id])) {
      const Id part = in_slot(late.builder.body, late.builder.capture(results[carries + k]), late_pass, shapes[k]);
      late.inside[id] = completed(late.inside, id, part);
      ++k;
    }
    late.inside.copy(id);
  }
  late.builder.take_outputs(late.inside);
  const std::vector<Id> late_results = late.builder.finish();
  for (std::size_t k = 0; k < carries; ++k) {
    if (!has_paths(body.program.outputs[k])) results[k] = late_results[k];
  }
  outer.bind_results(loop, results);
}

}  // namespace

std::vector<Share> find_shares(const Trace& trace, std::size_t paths, bool is_body) {
  std::vector<Share> shares(trace.program.size());
  for (Id id = 0; id < shares.size(); ++id) {
    const InstructionView at{trace, id};
    if (at.op().is<prim::Parameter>()) {
      shares[id] = is_body && at.shape().width == paths ? Share::ByPath : Share::Whole;
    } else if (at.op().is<prim::Loop>()) {
      const std::optional<std::vector<Share>> carries = shares_of_carries(trace, id, paths, !is_body);
      const Id end = end_of_results(trace.program, id);
      for (Id result = id + 1; result < end && carries; ++result)
        shares[result] = (*carries)[trace.program[result].op.as<prim::Result>().index];
      // Outside the blocks, nothing could give its other results.
      const auto results = std::span(shares).subspan(id + 1, end - id - 1);
      if (carries && (is_body || std::ranges::count(results, Share::Whole) == 0)) {
        shares[id] = Share::ByPath;
      } else {
        std::ranges::fill(results, Share::Whole);
      }
    } else if (at.op().role() != Role::Control && at.op().role() != Role::Lowered) {
      shares[id] = own_share(at, paths);
    }
  }
  return shares;
}

Operation joining_operation(const Trace& trace, Id id) {
  const Program& program = trace.program;
  if (!program[id].op.is<prim::Result>()) return program[id].op;
  const Id loop = program.operand(id, 0);
  return program.body(loop)[stacked_in(program, loop, program[id].op.as<prim::Result>().index)].op;
}

Trace with_joins_apart(const Trace& trace, std::size_t paths) {
  const Trace apart = rewritten(trace, [&](Rewriter& rewriter, Id id) {
    const Operation& op = trace.program[id].op;
    if (op.is<prim::Loop>()) {
      split_loop(rewriter, id, paths);
    } else if ((op.is<prim::Reduce>() || op.is<prim::Scatter>()) && joins_paths(own_share({trace, id}, paths))) {
      rewriter[id] = completed(rewriter, id, part_alone(rewriter, id));
    }
  });
  // What an inner loop no longer needs shows only once that has been pruned.
  return applied(prune, applied(prune, apart));
}

}  // namespace steep::detail::passes
