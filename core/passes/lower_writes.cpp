// Turns the writes of a parallel_for, or of a scatter, into updates and scatters.
//
// A Write says what a serial loop over the iterations would leave in an array. This pass picks the cheapest
// way that gives the same. If no two iterations meet and they fill a large box, that is an Update, which fuses:
//
//     parallel_for(98, [&](auto i) { a[i + 1] = v[i]; })
//
//     %3 = affine 1                 ->     %4 = update %a %v, from 1 along X
//     %4 = write %a %3 %v %v false
//
// Other writes that cannot meet are one plain scatter, and additions one scatter that adds. In the general case, each
// element first learns the last iteration that names it, and then gathers that value.
#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

using AffineIndex = AffineForm<Id>;

/// Some of a Write's operands, in the new trace.
struct Statement {
  Id flat, values, afterwards;
  bool adds;
  std::optional<AffineIndex> affine;
};

/// Writes in a row to one index. An iteration sees its own, so they act as one.
using Run = std::vector<Statement>;

bool only_adds(const Run& run) { return std::ranges::all_of(run, &Statement::adds); }

bool has_same_index(const Statement& a, const Statement& b) {
  return a.flat == b.flat || (a.affine && a.affine == b.affine);
}

/// Whether no iteration of one writes where any iteration of the other does.
bool are_apart(const std::optional<AffineIndex>& a, const std::optional<AffineIndex>& b) {
  if (!a || !b) return false;
  if (a->high() < b->low() || b->high() < a->low()) return true;
  AffineIndex both = *a;
  both.terms.push_back({b->base - a->base, 2});
  return a->terms == b->terms && both.is_one_to_one();
}

bool may_collide(std::span<const Run> runs) {
  for (std::size_t k = 0; k < runs.size(); ++k) {
    const auto is_apart = [&](const Run& earlier) { return are_apart(runs[k][0].affine, earlier[0].affine); };
    if (!std::ranges::all_of(runs.first(k), is_apart)) return true;
  }
  return false;
}

/// The shape in which an array's axes have an index's strides, if the index then fills a box. The terms are by stride.
std::optional<Shape> shape_around_box(const AffineIndex& index, std::size_t size) {
  const std::vector<AffineIndex::Term>& terms = index.terms;
  const auto first = static_cast<std::size_t>(index.low());
  if (std::ranges::any_of(terms, [](const auto& term) { return term.counter.has_value(); })) return {};
  Shape shape;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const auto stride = static_cast<std::size_t>(std::abs(terms[k].stride));
    const std::size_t next = k + 1 < terms.size() ? static_cast<std::size_t>(std::abs(terms[k + 1].stride)) : size;
    shape[kAxes[k]] = next / stride;
    if (next % stride != 0 || first % next / stride + terms[k].count > next / stride) return {};
  }
  return shape.size() == size ? std::optional(shape) : std::nullopt;
}

class WriteLowering {
 public:
  /// `domain` is the shape of the loop.
  WriteLowering(TraceBuilder& out, const Shape& domain, bool fast) : out_(out), domain_(domain), fast_(fast) {}

  Id applied(Id array, const std::vector<Run>& runs) {
    if (std::ranges::none_of(runs, only_adds) && may_collide(runs)) return interleaved(array, runs);
    for (const Run& run : runs) array = applied(array, run);
    return array;
  }

 private:
  Id applied(Id base, const Run& run) {
    const Statement& last = run.back();
    if (last.affine && last.affine->is_unique_in(domain_)) return written_once(base, run, last.affine->by_stride());
    if (!only_adds(run)) return with_last_write(base, positions(last), final_values(run));
    for (const Statement& each : run) base = scattered(Combine::Add, base, positions(last), each.values);
    return base;
  }

  Id positions(const Statement& statement) { return out_.spread(out_.convert(statement.flat, Type::I64), domain_); }
  static Id final_values(const Run& run) { return run.back().adds ? run.back().afterwards : run.back().values; }
  Id sum(Id a, Id b) {
    const Type type = out_.type(a);
    return out_.convert(out_.call(fn::add, arithmetic_type(type), false, std::array{a, b}), type);
  }

  /// No two iterations meet.
  Id written_once(Id base, const Run& run, const AffineIndex& index) {
    const Shape shape = out_.shape(base);
    const std::optional<Shape> around = shape_around_box(index, shape.size());
    const bool fills_box = around && shape.size() <= prim::kLeastPatchShare * domain_.size();
    if (fills_box && only_adds(run) && !is_narrow(out_.type(base))) {
      for (const Statement& each : run) base = with_box(Combine::Add, base, *around, index, each.values);
      return base;
    }
    Id values = final_values(run);
    if (only_adds(run)) {
      values = out_.gather(Bounds::Inside, out_.reshape(base, shape.size()), run[0].flat, domain_);
      for (const Statement& each : run) values = sum(values, each.values);
    }
    if (fills_box) return with_box(Combine::Replace, base, *around, index, values);
    return scattered(Combine::Replace, base, positions(run[0]), values);
  }

  /// Turns the values so that term k runs forwards along axis k.
  Id aligned(Id values, std::vector<AffineIndex::Term> terms) {
    for (std::size_t k = 0; k < terms.size(); ++k) {
      if (terms[k].stride < 0) values = out_.slice(values, terms[k].axis, terms[k].count - 1, terms[k].count, -1);
      if (terms[k].axis != kAxes[k]) values = out_.swap_axes(values, terms[k].axis, kAxes[k]);
      for (AffineIndex::Term& later : std::span(terms).subspan(k + 1)) {
        if (later.axis == kAxes[k]) later.axis = terms[k].axis;
      }
    }
    return values;
  }

  Id with_box(Combine combine, Id base, const Shape& around, const AffineIndex& index, Id values) {
    const Id box = aligned(out_.spread(values, domain_), index.terms);
    AxisSet axes = 0;
    std::vector<std::int64_t> starts;
    for (const Axis axis : kAxes) {
      if (out_.shape(box)[axis] == around[axis]) continue;
      axes |= only(axis);
      starts.push_back(index.low() / static_cast<std::int64_t>(stride_of(around, axis)) %
                       static_cast<std::int64_t>(around[axis]));
    }
    const Shape shape = out_.shape(base);
    if (axes == 0 && combine == Combine::Replace) return out_.reshape(box, shape);
    const Id before = out_.reshape(base, around);
    return out_.reshape(axes == 0 ? sum(before, box) : out_.update(combine, before, box, axes, starts, around), shape);
  }

  Id scattered(Combine combine, Id base, Id flat, Id values) {
    const Type type = out_.type(base);
    if (out_.shape(values).size() != 1) values = out_.spread(values, out_.shape(flat));
    if (combine != Combine::Add) return out_.scatter(combine, base, flat, values);
    if (is_narrow(type)) return added_to_narrow(base, flat, values);
    return out_.add({prim::Scatter::adding(type, out_.shape(flat).size() == 1, fast_), type}, out_.shape(base),
                    {base, flat, values});
  }

  static bool are_few(const Shape& writes, const Shape& array) {
    return writes.size() <= array.size() / prim::kLeastPatchShare;
  }

  /// A vector that has 0 at some positions, and is undefined elsewhere.
  Id cleared_at(Id flat, Type type, std::size_t size) {
    return out_.scatter(Combine::Fill, out_.add({prim::Blank{}, type}, size), flat, out_.constant(type, 0));
  }

  /// The engines add only in a wider type. A few values are added up apart, so that the array is not converted.
  Id added_to_narrow(Id base, Id flat, Id values) {
    const Shape shape = out_.shape(base), writes = out_.shape(flat);
    // An integer wraps anyway, but a mask must not.
    const Type type = out_.type(base), wide = type == Type::Bool ? Type::I64 : Type::I32;
    Id totals = out_.convert(values, wide);
    if (!are_few(writes, shape))
      return out_.convert(scattered(Combine::Add, out_.convert(base, wide), flat, totals), type);
    if (writes.size() > 1) {
      const Id all = scattered(Combine::Add, cleared_at(flat, wide, shape.size()), flat, totals);
      totals = out_.gather(Bounds::Clamp, all, flat, writes);
    }
    const Id before = out_.gather(Bounds::Clamp, out_.reshape(base, shape.size()), flat, writes);
    return with_last_write(base, flat, out_.convert(out_.call(fn::add, {out_.convert(before, wide), totals}), type));
  }

  /// As with_last_write, for a few writes, in time that does not grow with the array. Only the elements that they name
  /// hold a turn.
  Id patched_by_last_write(Id base, Id flat, Id values, Id turns) {
    if (out_.shape(values).size() == 1 && !is_narrow(out_.type(base)))
      return scattered(Combine::Fill, base, flat, values);
    const Id cleared = cleared_at(flat, out_.type(turns), out_.shape(base).size());
    const Id last =
        out_.gather(Bounds::Clamp, out_.scatter(Combine::Max, cleared, flat, turns), flat, out_.shape(flat));
    const Id winners = out_.call(fn::cond, {out_.call(fn::isequal, {last, turns}), flat, out_.constant(Type::I64, -1)});
    return scattered(Combine::Replace, base, winners, values);
  }

  /// Of several writes to one element, the last in flat order wins.
  Id with_last_write(Id base, Id flat, Id values) {
    const Shape shape = out_.shape(base), writes = out_.shape(flat);
    if (writes.size() == 1) return scattered(Combine::Replace, base, flat, values);
    const Type type = writes.size() <= INT32_MAX ? Type::I32 : Type::I64;
    const Id turns = out_.reshape(out_.iota(type, Axis::X, writes.size()), writes);
    if (are_few(writes, shape)) return patched_by_last_write(base, flat, values, turns);
    const Id last = out_.scatter(Combine::Max, out_.constant(type, -1, shape), flat, turns);
    if (out_.shape(values).size() != 1)
      values = out_.gather(Bounds::Clamp, out_.reshape(out_.spread(values, writes), writes.size()), last, shape);
    return out_.call(fn::cond, {out_.call(fn::isless, {last, out_.constant(type, 0)}), base, values});
  }

  /// A row for each iteration and a column for each run puts the writes in the order of a serial loop.
  Id interleaved(Id base, const std::vector<Run>& runs) {
    const Shape table(runs.size(), domain_.size());
    Id flat = kNone, values = kNone;
    const auto with_column = [&](Id so_far, std::size_t k, Id array) {
      const Id column = out_.reshape(out_.spread(array, domain_), {1, domain_.size()});
      if (k == 0) return column;
      return out_.update(Combine::Replace, so_far, column, only(Axis::X), std::array{static_cast<std::int64_t>(k)},
                         table);
    };
    for (std::size_t k = 0; k < runs.size(); ++k) {
      flat = with_column(flat, k, positions(runs[k].back()));
      values = with_column(values, k, final_values(runs[k]));
    }
    return with_last_write(base, flat, values);
  }

  TraceBuilder& out_;
  Shape domain_;
  bool fast_;
};

Id lower_write(Rewriter& rewriter, Id id) {
  using Write = prim::Write;
  const InstructionView at{rewriter.from, id};
  const std::span<const Id> operands = rewriter.operands(id);
  std::vector<Run> runs;
  for (std::size_t k = 1; k < operands.size(); k += Write::kOperandsEach) {
    const Statement statement{operands[k + Write::kFlat], operands[k + Write::kValues],
                              operands[k + Write::kAfterwards], at.number(k + Write::kAdds) == 1,
                              at.affine(k + Write::kFlat)};
    if (runs.empty() || !has_same_index(runs.back().back(), statement)) runs.emplace_back();
    runs.back().push_back(statement);
  }
  return WriteLowering(rewriter.out(), Write::domain(at), at.op().as<Write>().fast).applied(operands[0], runs);
}

}  // namespace

std::optional<Trace> lower_writes(const Trace& trace) {
  if (!trace.program.contains<prim::Write>()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    const Instruction& instruction = trace.program[id];
    if (instruction.has_body()) {
      rewriter.copy_with_body(id, applied(lower_writes, trace.body(id)));
    } else if (instruction.op.is<prim::Write>()) {
      rewriter[id] = lower_write(rewriter, id);
    }
  });
}

}  // namespace steep::detail::passes
