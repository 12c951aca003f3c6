// Takes the reductions over all paths out of a loop, if no path needs their results. The paths are then independent.
//
//     %2 = loop %x %means                  %3 = loop %x %rows                 rows(pass) = subtrees of x
//       x = x + draw                ->     %5 = sum %rows along X             by 64s, so as a plain tree
//       means(pass) = sum(x) / n           %7 = loop %means %5                means(pass) = %5(pass) / n
//
// Neighbouring work items can make the small subtrees together, and the order stays that of core/ir/order.hpp.
#include <algorithm>
#include <map>

#include "core/ir/loops.hpp"
#include "core/ir/replay.hpp"
#include "core/passes/fission.hpp"
#include "core/passes/passes.hpp"
#include "core/passes/replayed_bodies.hpp"

namespace steep::detail::passes {
namespace {

// As much as an unevaluated trace may pin.
constexpr double kMostBytes = 256 << 20;

bool is_over_paths(const InstructionView& at) {
  if (!at.op().is<prim::Reduce>() || is_narrow(at.type())) return false;
  const auto reduce = at.op().as<prim::Reduce>();
  const Shape& source = at.shape(0);
  return reduce.reducer <= Reducer::Max && source.width >= order::kChunk && source.batch == 1 &&
         (long_axes(source) & reduce.axes) == only(Axis::X);
}

std::vector<bool> find_after_reductions(const Trace& body, std::size_t carries) {
  return find_late(body, carries, [&](Id id) { return is_over_paths({body, id}); });
}

/// The reductions to take out. None if what follows them needs the paths again.
std::vector<Id> find_deferred(const Trace& body, const std::vector<bool>& is_late) {
  std::vector<Id> reductions;
  for (Id id = 0; id < body.program.size(); ++id) {
    if (is_over_paths({body, id})) reductions.push_back(id);
  }
  for (const Id reduction : reductions) {
    const Id source = body.program.operand(reduction, 0);
    if (is_late[source]) return {};
    for (Id id = 0; id < body.program.size(); ++id) {
      if (!is_late[id] || std::ranges::count(reductions, id) != 0) continue;
      const auto has_paths = [&](Id from) { return body.shape(from).width == body.shape(source).width; };
      if (std::ranges::any_of(body.program.operands(id), has_paths)) return {};
    }
  }
  return reductions;
}

double bytes_of_rows(const Trace& body, std::span<const Id> reductions, std::int64_t passes) {
  std::size_t each = 0;
  for (const Id id : reductions)
    each += prim::Subtrees::shape_for(body.shape(body.program.operand(id, 0))).size() * size_of(body.type(id));
  return static_cast<double>(each) * static_cast<double>(passes);
}

void defer_in(Rewriter& outer, Id loop, const Trace& body, const std::vector<bool>& is_late,
              std::span<const Id> reductions) {
  TraceBuilder& out = outer.out();
  const auto passes = static_cast<std::size_t>(most_passes(outer.from, loop));
  const auto reducer_of = [&](Id id) { return body.program[id].op.as<prim::Reduce>().reducer; };

  LoopRewriter paths(outer, loop);
  const Id early_pass = paths.builder.body.add({prim::Counter{}, Type::I64}, {});
  paths.inside.copy_rest();
  paths.builder.take_outputs(paths.inside);
  for (const Id id : reductions) {
    TraceBuilder& pass = paths.builder.body;
    const Id source = paths.inside[body.program.operand(id, 0)];
    const Type type = body.type(id);
    const Shape row = prim::Subtrees::shape_for(pass.shape(source));
    const Shape all(padded_for_tree(row.width), row.height, row.depth, passes);
    const Id rows = paths.builder.carry(out.constant(prim::identity_of(reducer_of(id), type), all));
    const Id subtrees = pass.add({prim::Subtrees{reducer_of(id)}, type}, row, {source});
    const auto update = prim::Update::of(Combine::Replace, only(Axis::X) | only(Axis::Batch), row, all);
    paths.builder.set_next(rows,
                           pass.add({update, type}, all, {rows, subtrees, pass.constant(std::int64_t{0}), early_pass}));
  }
  std::vector<Id> results = paths.builder.finish();
  const std::size_t carries = results.size() - reductions.size();

  std::vector<Id> totals;
  for (const Id id : reductions)
    totals.push_back(joined_as_tree(out, reducer_of(id), results[carries + totals.size()]));
  LoopRewriter rest(outer, loop);
  const Id late_pass = rest.builder.body.add({prim::Counter{}, Type::I64}, {});
  for (std::size_t k = 0; k < reductions.size(); ++k) {
    TraceBuilder& pass = rest.builder.body;
    const Id all = rest.builder.capture(totals[k]);
    const Id own = pass.add({prim::Slice{Axis::Batch, false}, pass.type(all)},
                            with_extent(pass.shape(all), Axis::Batch, 1), {all, late_pass});
    rest.inside[reductions[k]] = pass.reshape(own, body.shape(reductions[k]));
  }
  rest.inside.copy_rest();
  rest.builder.take_outputs(rest.inside);
  const std::vector<Id> late_results = rest.builder.finish();
  for (std::size_t k = 0; k < carries; ++k) {
    if (is_late[body.program.outputs[k]]) results[k] = late_results[k];
  }
  outer.bind_results(loop, results);
}

/// A loop with an Input for each operand, and all its Results as outputs.
Trace alone(const Trace& trace, Id loop) {
  TraceBuilder out;
  Rewriter rewriter(trace, out);
  for (const Id operand : trace.program.operands(loop)) {
    if (trace.program[operand].op.is<prim::Constant>()) rewriter.copy(operand);
    if (rewriter[operand] == kNone) rewriter[operand] = out.input(trace.type(operand), trace.shape(operand), operand);
  }
  out.trace.program.outputs = out.add_results(rewriter.copy(loop));
  return std::move(out.trace);
}

std::optional<Trace> deferred_where(const Trace& trace, const std::function<bool(Id loop)>& is_wanted) {
  std::map<Id, std::vector<Id>> deferred;
  for (Id id = 0; id < trace.program.size() && !trace.program.bodies.empty(); ++id) {
    const InstructionView at{trace, id};
    // With fewer passes, a row would be no small part of them all.
    if (!is_replayed_loop(at.op()) || at.op().as<prim::Loop>().has_test() ||
        !at.trace.program.body(id).contains<prim::Reduce>() ||
        at.number(at.arity() - 1).value_or(0) < std::int64_t{prim::kLeastPatchShare})
      continue;
    const Trace body = trace.body(id);
    std::vector<Id> reductions = find_deferred(body, find_after_reductions(body, at.op().as<prim::Loop>().carries));
    if (!reductions.empty() && bytes_of_rows(body, reductions, most_passes(trace, id)) <= kMostBytes && is_wanted(id))
      deferred.emplace(id, std::move(reductions));
  }
  if (deferred.empty()) return {};
  return applied(prune, rewritten(trace, [&](Rewriter& rewriter, Id id) {
                   if (!deferred.contains(id)) return;
                   const Trace body = trace.body(id);
                   const std::size_t carries = trace.program[id].op.as<prim::Loop>().carries;
                   defer_in(rewriter, id, body, find_after_reductions(body, carries), deferred.at(id));
                 }));
}

std::optional<Trace> deferred_if_that_helps(const Trace& trace, const LoopJudge& judge) {
  return deferred_where(trace, [&](Id loop) {
    const Trace own = alone(trace, loop);
    return !judge(own) && judge(deferred_where(own, [](Id) { return true; }).value_or(own));
  });
}

}  // namespace

std::optional<Trace> defer_reductions(const Trace& trace, const LoopJudge& judge) {
  // A replayed body is a trace like any other, as when it runs a block of paths.
  const std::optional<Trace> inner_first = with_replayed_bodies_changed(trace, [&](Id loop) -> std::optional<Trace> {
    if (!has_replayed_loop(trace.program.body(loop))) return {};
    return defer_reductions(trace.body(loop), judge);
  });
  if (!inner_first) return deferred_if_that_helps(trace, judge);
  return deferred_if_that_helps(*inner_first, judge).value_or(*inner_first);
}

}  // namespace steep::detail::passes
