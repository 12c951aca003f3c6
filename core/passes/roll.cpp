// Turns the unrolled passes of a host loop back into a loop, whose number of passes is a binding.
//
//     %1 = random seed 0
//     %2 = add %x %1                       %1 = loop %x, 100 passes
//     %3 = random seed 1           ->        %1.2 = random seed counter
//     %4 = add %2 %3                         next 0 = add carry %1.2
//     ... 98 more times                    %2 = result 0 of %1
//
// A value that the next pass reads becomes a carry, and so does a stack of the single numbers that are kept from each.
// An integer that steps evenly becomes arithmetic on the counter, and any other number that varies becomes an entry of
// the trace's table. Inner loops roll first. Their counts and their places in the table are plain numbers, which an
// outer loop can vary in turn.
#include <algorithm>
#include <functional>
#include <unordered_map>

#include "core/ir/rewriter.hpp"
#include "core/ir/stack.hpp"
#include "core/passes/passes.hpp"
#include "core/passes/repetition.hpp"
#include "core/passes/replayed_bodies.hpp"

namespace steep::detail::passes {
namespace {

/// A Constant's bits in each pass.
using Series = std::vector<std::uint64_t>;
/// Gives the instruction for a number that varies, in the body that is being written.
using NumberSource = std::function<Id(Type, const Series&)>;

/// Copies an instruction of the repetition, or of a loop inside it. `in_pass` gives its Bindings and its Id in a pass.
template <class InPass>
void copy_varying(Rewriter&, Id, std::size_t passes, InPass in_pass, const NumberSource&);

/// `bodies` has the body's bindings in each pass.
void copy_body(Rewriter& inside, const std::vector<const Bindings*>& bodies, const NumberSource& number) {
  for (Id inner = 0; inner < inside.from.program.size(); ++inner) {
    const auto in_pass = [&](std::size_t pass) { return std::pair(bodies[pass], inner); };
    copy_varying(inside, inner, bodies.size(), in_pass, number);
  }
}

/// The numbers in an inner loop's body may vary with the outer pass, and then become operands of that loop.
void copy_inner_loop(Rewriter& outer, Id id, const std::vector<const Bindings*>& bodies, const NumberSource& number) {
  LoopRewriter loop(outer, id);
  copy_body(loop.inside, bodies,
            [&](Type type, const Series& series) { return loop.builder.capture(number(type, series)); });
  loop.finish();
}

/// Likewise for the body of a user's pullback.
void copy_pullback(Rewriter& outer, Id id, const std::vector<const Bindings*>& bodies, const NumberSource& number) {
  const Trace body = outer.from.body(id);
  const std::span<const Id> own = outer.operands(id);
  std::vector<Id> operands(own.begin(), own.end());
  TraceBuilder out(body.program.size());
  Rewriter inside(body, out);
  copy_body(inside, bodies, [&](Type type, const Series& series) {
    operands.push_back(number(type, series));
    return out.add({prim::Parameter{static_cast<std::uint32_t>(operands.size() - 1)}, type}, {});
  });
  outer[id] = outer.out().add_with_body(outer.from.program[id].op, operands, inside.finish());
}

template <class InPass>
void copy_varying(Rewriter& rewriter, Id id, std::size_t passes, InPass in_pass, const NumberSource& number) {
  const Program& program = rewriter.from.program;
  if (program[id].op.is<prim::Constant>()) {
    Series series(passes);
    for (std::size_t pass = 0; pass < passes; ++pass) series[pass] = in_pass(pass).first->values[in_pass(pass).second];
    if (std::ranges::adjacent_find(series, std::not_equal_to()) != series.end())
      rewriter[id] = rewriter.out().spread(number(program[id].op.type, series), rewriter.from.shape(id));
  } else if (program[id].has_body()) {
    std::vector<const Bindings*> bodies(passes);
    for (std::size_t pass = 0; pass < passes; ++pass)
      bodies[pass] = &in_pass(pass).first->bodies[program[in_pass(pass).second].body];
    if (program[id].op.is<prim::Loop>()) {
      copy_inner_loop(rewriter, id, bodies, number);
    } else {
      copy_pullback(rewriter, id, bodies, number);
    }
  }
  rewriter.copy(id);
}

class Roller {
 public:
  Roller(const Trace& trace, const std::vector<Id>& last_use, Table& table)
      : trace_(trace),
        program_(trace.program),
        last_use_(last_use),
        table_(table),
        outer_(trace, out_),
        inside_(trace, out_) {}

  Trace run(const std::vector<Repetition>& repetitions) {
    Id id = 0;
    for (const Repetition& repetition : repetitions) {
      for (; id < repetition.start; ++id) copy_outside(id);
      for (; id < repetition.model() + repetition.period; ++id) unstack_operands(id);
      write_loop(repetition);
      id = repetition.end();
    }
    for (; id < program_.size(); ++id) copy_outside(id);
    return outer_.finish();
  }

  /// A repetition as a loop by itself, with an Input for each array from before it. It may be called many times.
  Trace alone(const Repetition& repetition) {
    out_ = {};
    const Id start = repetition.start;
    for (Id id = start; id < repetition.end(); ++id) {
      outer_[id] = inside_[id] = kNone;
      for (const Id from : program_.operands(id)) outer_[from] = kNone;
    }
    for (Id id = start; id < repetition.model() + repetition.period; ++id) {
      for (const Id from : program_.operands(id)) {
        if (from >= start || outer_[from] != kNone) continue;
        const bool is_constant = program_[from].op.is<prim::Constant>();
        outer_[from] = is_constant ? outer_.copy(from) : out_.input(trace_.type(from), trace_.shape(from), from);
      }
    }
    write_loop(repetition);
    Program& program = out_.trace.program;
    for (Id id = 0; id < program.size(); ++id) {
      if (program[id].op.is<prim::Result>()) program.outputs.push_back(id);
    }
    return std::move(out_.trace);
  }

 private:
  /// A value that was kept from each pass is taken from its stack where it is needed. A host loop that needs one after
  /// another then repeats, and can roll in turn.
  void unstack_operands(Id reader) {
    for (const Id id : program_.operands(reader)) {
      const auto found = outer_[id] == kNone ? stacked_.find(id) : stacked_.end();
      if (found != stacked_.end()) {
        const std::size_t each = trace_.shape(id).batch;
        outer_[id] = out_.slice(found->second.first, Axis::Batch, found->second.second * each, each);
      }
    }
  }

  void copy_outside(Id id) {
    unstack_operands(id);
    outer_.copy(id);
  }

  /// The instructions of the period that are needed after the loop, from some pass that no carry holds.
  std::vector<Id> find_stacked(const Repetition& repetition) const {
    std::vector<Id> offsets;
    for (Id k = 0; k < repetition.period; ++k) {
      const Id last_passes = repetition.end() - repetition.lag * repetition.period;
      Id id = repetition.start + k;
      while (id < last_passes && last_use_[id] < repetition.end()) id += repetition.period;
      if (id < last_passes) offsets.push_back(k);
    }
    return offsets;
  }

  void add_stack(LoopBuilder& loop, Id counter, Id value, Id passes) {
    const Id stack = loop.carry(out_.constant({loop.body.type(value), 0}, stack_shape(loop.body.shape(value), passes)));
    loop.set_next(stack, with_slot(loop.body, stack, counter, value));
  }

  /// For each instruction of the passes before the model that the loop must carry, its first value. kNone for the
  /// others. At the end, the carries stand for as many last passes.
  std::vector<Id> first_values(const Repetition& repetition) {
    const Id start = repetition.start, period = repetition.period, length = repetition.model() - start;
    std::vector<Id> firsts(length, kNone);
    for (Id id = start; id < start + length; ++id) {
      const Id passes_done = (id - start) / period, own = id - passes_done * period + length;
      for (std::size_t slot = 0; slot < program_[id].arity; ++slot) {
        const Id from = program_.operand(own, slot), was = program_.operand(id, slot);
        if (from >= start && was < start) firsts[from - start + passes_done * period] = outer_[was];
      }
    }
    for (Id k = 0, last = repetition.end() - length; k < length; ++k) {
      const bool is_result = last_use_[last + k] >= repetition.end() && !program_[last + k].op.is<prim::Constant>();
      const bool feeds_older = k >= period && firsts[k - period] != kNone;
      if (firsts[k] == kNone && (is_result || feeds_older)) firsts[k] = out_.constant({trace_.type(last + k), 0});
      if (firsts[k] != kNone) firsts[k] = out_.spread(firsts[k], trace_.shape(last + k));
    }
    return firsts;
  }

  /// The body is written from the model, where the values of earlier passes are told apart from those before the loop.
  void write_loop(const Repetition& repetition) {
    const Id start = repetition.start, period = repetition.period, model = repetition.model();
    const Id length = model - start, last = repetition.end() - length;
    const std::vector<Id> firsts = first_values(repetition);

    LoopBuilder loop(out_, out_.constant(std::int64_t{repetition.passes}));
    inside_.write_to(loop.body);
    const Id counter = loop.body.add({prim::Counter{}, Type::I64}, {});
    for (Id k = 0; k < length; ++k) {
      if (firsts[k] != kNone) inside_[start + k] = loop.carry(firsts[k]);
      for (const Id from : program_.operands(model + k % period)) {
        if (from < start) inside_[from] = loop.capture(outer_[from]);
      }
    }
    const NumberSource number = [&](Type type, const Series& series) {
      return varying(loop.body, counter, type, series);
    };
    for (Id k = 0; k < period; ++k) {
      const auto in_pass = [&](std::size_t pass) {
        return std::pair(&trace_.bindings, start + k + static_cast<Id>(pass) * period);
      };
      copy_varying(inside_, model + k, repetition.passes, in_pass, number);
    }
    for (Id k = 0; k < length; ++k) {
      if (firsts[k] != kNone) loop.set_next(inside_[start + k], inside_[start + k + period]);
    }

    const std::vector<Id> stacked = find_stacked(repetition);
    for (const Id k : stacked) add_stack(loop, counter, inside_[model + k], repetition.passes);
    const std::vector<Id> results = loop.finish();
    for (std::size_t n = 0; n < stacked.size(); ++n) {
      for (Id pass = 0; pass < repetition.passes; ++pass)
        stacked_[start + stacked[n] + pass * period] = {results[results.size() - stacked.size() + n], pass};
    }
    for (Id k = 0, carry = 0; k < length; ++k) {
      if (firsts[k] != kNone) outer_[last + k] = results[carry++];
      if (!program_[last + k].op.is<prim::Constant>() || last_use_[last + k] < repetition.end()) continue;
      outer_[last + k] = kNone;
      outer_.copy(last + k);
    }
  }

  Id varying(TraceBuilder& body, Id counter, Type type, const Series& series) {
    const std::uint64_t width_mask = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    const std::uint64_t step = (series[1] - series[0]) & width_mask;
    const auto steps_otherwise = [&](std::uint64_t a, std::uint64_t b) { return ((b - a) & width_mask) != step; };
    const bool is_integer = !is_real(type) && !is_narrow(type);
    if (is_integer && std::ranges::adjacent_find(series, steps_otherwise) == series.end()) {
      const Id offset = body.call(fn::multiply, {body.convert(counter, type), body.constant({type, step})});
      return body.call(fn::add, {offset, body.constant({type, series[0]})});
    }
    const Id position = body.call(fn::add, {counter, body.constant(Type::I64, table_.size())});
    table_.insert(table_.end(), series.begin(), series.end());
    return body.add({prim::Table{}, type}, {}, {position});
  }

  const Trace& trace_;
  const Program& program_;
  const std::vector<Id>& last_use_;
  Table& table_;
  TraceBuilder out_;
  Rewriter outer_, inside_;
  std::unordered_map<Id, std::pair<Id, Id>> stacked_;  // the stack of each such value, and its place there
};

/// Rolling leaves invariant work inside a loop, and numbers outside.
Trace tidied(Trace trace) { return applied(sink, applied(hoist, std::move(trace))); }

/// Without a judge, the repetitions that can run by element. With one, those that need whole arrays and that it
/// accepts.
std::vector<Repetition> find_wanted(const Trace& trace, const std::vector<Id>& last_use, const LoopJudge& judge) {
  if (!judge) return find_repetitions(trace, last_use);
  Table unused;
  std::optional<Roller> trials;
  std::vector<Repetition> found = find_repetitions(trace, last_use, [&](const Repetition& first_passes) {
    if (!trials) trials.emplace(trace, last_use, unused);
    const Trace loop = applied(align_axes, tidied(trials->alone(first_passes)));
    return judge(loop) || defer_reductions(loop, judge);
  });
  // A trace with a loop takes several more compiler passes. If much stays unrolled, those cost more than the launches.
  constexpr Id kMostLeftOver = 1 << 13;
  Id left = trace.program.size();
  for (const Repetition& each : found) left -= each.period * each.passes;
  if (left > std::max(kMostLeftOver, trace.program.size() / 2)) found.clear();
  return found;
}

/// Rolls the inner loops first: those in replayed bodies, and then one level of nesting after another.
std::optional<Trace> rolled(const Trace& trace, Table& table, const LoopJudge& judge) {
  std::optional<Trace> result =
      with_replayed_bodies_changed(trace, [&](Id loop) { return rolled(trace.body(loop), table, judge); });
  for (;;) {
    const Trace& now = result ? *result : trace;
    const std::vector<Id> last_use = last_uses(now.program);
    const std::vector<Repetition> repetitions = find_wanted(now, last_use, judge);
    if (repetitions.empty()) return result;
    result = Roller(now, last_use, table).run(repetitions);
  }
}

/// For the outermost trace, which has the table for all of its bodies.
std::optional<Trace> rolled_with_table(const Trace& trace, const LoopJudge& judge) {
  Table table = trace.bindings.table ? *trace.bindings.table : Table{};
  std::optional<Trace> result = rolled(trace, table, judge);
  if (result && judge) result = tidied(std::move(*result));
  if (result && !table.empty()) result->bindings.table = std::make_shared<const Table>(std::move(table));
  return result;
}

}  // namespace

Trace roll_for_gradient(Trace trace, Table& table) {
  for (;;) {
    const std::vector<Id> last_use = last_uses(trace.program);
    const std::vector<Repetition> repetitions = find_long_repetitions(trace, last_use);
    if (repetitions.empty()) return applied(hoist, std::move(trace));
    trace = Roller(trace, last_use, table).run(repetitions);
  }
}

std::optional<Trace> roll(const Trace& trace) { return rolled_with_table(trace, {}); }

std::optional<Trace> roll_whole_array_loops(const Trace& trace, const LoopJudge& judge) {
  return rolled_with_table(trace, judge);
}

}  // namespace steep::detail::passes
