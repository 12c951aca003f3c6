// Stages over one shape share their loops, so that a value goes from one to the next in a register. The axes of their
// scans and reductions are the innermost, and each keeps the order of core/ir/order.hpp:
//
//     for each row
//       for k along the row:   total += x[k];   y[k] *= exp(offset + total);   lane[k % 64] += y[k]
//       join the lanes as a tree
#include "jit/emit/sweep.hpp"

#include <algorithm>
#include <deque>

#include "core/ir/primitives.hpp"
#include "jit/emit/accumulator.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/scan_rule.hpp"
#include "jit/emit/writes.hpp"
#include "jit/plan/independent.hpp"

namespace steep::detail::jit {
namespace {

using Coordinates = std::array<Index, kAxes.size()>;

/// The long axes that a stage scans or reduces, or 0.
AxisSet line_axes(const Program& program, const Stage& stage) {
  if (stage.writer != kNone) return only(program[stage.writer].op.as<prim::Scan>().axis);
  if (stage.reductions.empty()) return 0;
  return program[stage.reductions[0]].op.as<prim::Reduce>().axes & program.axes(stage.domain);
}

bool runs_from_end(const Program& program, const Stage& stage) {
  return stage.scans(program) && program[stage.writer].op.as<prim::Scan>().is_from_end;
}

/// Loops over some axes of an instruction, which close with it. Those of a known extent are unrolled.
class AxisLoops {
 public:
  AxisLoops(KernelWriter& kernel, Id id, AxisSet axes, bool is_innermost, Coordinates& at, bool is_from_end = false) {
    Code& code = kernel.code;
    for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X}) {
      if (!has(axes, axis)) continue;
      const Value extent = kernel.signature.extent(id, axis), k = code.counter(code.new_name("at"), code.index_type());
      // A GPU then has several loads under way.
      const bool unrolls_some = code.target().gpu && is_innermost && axis == first_axis(axes);
      scopes_.emplace_front(code, For{k, 0, k < extent, k + 1,
                                      small_integer(extent) ? kUnrollFully
                                      : unrolls_some        ? unroll_by(4)
                                                            : kNeverUnroll});
      at[ordinal(axis)] = {is_from_end ? code.let(extent - 1 - k) : k};
    }
  }

 private:
  std::deque<Scope> scopes_;
};

class LiveOnly {
 public:
  LiveOnly(Code& code, const Column& column) {
    if (column.is_live.empty()) return;
    scope_.emplace(code, If{column.is_live});
    code.keep_within();
  }

 private:
  std::optional<Scope> scope_;
};

Position position_in(const Program& program, Id id, const Coordinates& at) {
  return {program,
          id,
          {{only(Axis::X), at[0]}, {only(Axis::Y), at[1]}, {only(Axis::Z), at[2]}, {only(Axis::Batch), at[3]}}};
}

Lowering lowering_at(KernelWriter& kernel, const Column& column, const Position& position) {
  const bool starts_with_lanes = !position.parts.empty() && position.parts[0].index.is_ramp();
  return {kernel, column.lanes, position, column.has_whole_vectors && starts_with_lanes};
}

class RunningScan {
 public:
  RunningScan(KernelWriter& kernel, int width)
      : code_(kernel.code),
        rule_(kernel),
        offset_(rule_.variable("offset", width)),
        total_(rule_.variable("total", width)) {}

  /// Gives the scan's own element. `k` counts those before it.
  Value add(Lowering& body, const Value& k) {
    const State element = rule_.element(body), total = rule_.combine(total_.get(), element);
    const State sum = rule_.combine(offset_.get(), total);
    total_.set(total);
    const Scope block_ends(code_, If{(k & (order::kScanBlock - 1)) == order::kScanBlock - 1});
    offset_.set(sum);
    total_.set(rule_.identity());
    return ScanRule::result(sum);
  }

 private:
  Code& code_;
  ScanRule rule_;
  StateVariable offset_, total_;
};

class RunningReduction {
 public:
  RunningReduction(KernelWriter& kernel, int width, const Value& length)
      : code_(kernel.code),
        accumulators_(kernel.program, kernel.stage().reductions, code_),
        most_lanes_(depends_on_order(kernel) ? order::kLanes : 1),
        is_tree_(most_lanes_ > 1 && small_integer(length).value_or(kLongestLine) <= std::int64_t{order::kLanes}),
        is_known_(small_integer(length) || most_lanes_ == 1),
        count_(is_known_ ? Value(std::min(static_cast<std::size_t>(small_integer(length).value_or(1)), most_lanes_))
                         : code_.let(minimum(length, most_lanes_))),
        lanes_(code_, accumulators_.identity(), width, "lane", most_lanes_) {
    const Value lane = code_.counter("lane", Type::I32);
    const Scope all(code_, For{lane, 0, lane < count_, lane + 1, unrolling()});
    lanes_.set(accumulators_.identity(), lane);
  }

  void add(std::span<const Value> elements, const Value& k) {
    const Value lane = most_lanes_ == 1 ? Value(0) : code_.let(k & (most_lanes_ - 1));
    lanes_.set(accumulators_.combine(lanes_.get(lane), accumulators_.lift(elements, k)), lane);
    for (std::size_t gap = 1; gap < most_lanes_ && is_tree_; gap *= 2) {
      const Scope complete(code_, If{((k + 1) & (2 * gap - 1)) == 0});
      join(k + 1 - 2 * gap, gap);
    }
  }

  std::vector<Value> results() {
    for (std::size_t gap = 1; gap < most_lanes_; gap *= 2) {
      const Value left = code_.counter("left", Type::I32);
      const Value first = is_tree_ ? count_ / (2 * gap) * (2 * gap) : Value(0);
      const Scope pairs(code_, For{left, first, left + gap < count_, left + 2 * gap, unrolling()});
      join(left, gap);
    }
    return accumulators_.results(lanes_.get(0));
  }

 private:
  static bool depends_on_order(const KernelWriter& kernel) {
    return std::ranges::any_of(kernel.stage().reductions, [&](Id id) {
      const Operation& op = kernel.program[id].op;
      const Reducer reducer = op.as<prim::Reduce>().reducer;
      return is_real(op.type) && reducer != Reducer::Min && reducer != Reducer::Max;
    });
  }

  void join(const Value& left, std::size_t gap) {
    const State first = lanes_.get(left);
    lanes_.set(accumulators_.combine(first, lanes_.get(left + gap)), left);
  }

  Unroll unrolling() const { return is_known_ ? kUnrollFully : kNeverUnroll; }

  Code& code_;
  Accumulators accumulators_;
  std::size_t most_lanes_;
  bool is_tree_;  // each lane has one element, so a subtree can be joined at once and frees its registers
  bool is_known_;
  Value count_;
  StateVariable lanes_;
};

class Sweep {
 public:
  Sweep(KernelWriter& kernel, const Column& column, Id first, Id end, const std::map<Id, Home>& homes)
      : kernel_(kernel),
        code_(kernel.code),
        column_(column),
        first_(first),
        end_(end),
        homes_(homes),
        domain_(kernel.fusion.stages[first].domain),
        at_(column.at) {
    for (const Stage& stage : std::span(kernel.fusion.stages).subspan(first, end - first)) {
      line_ |= line_axes(kernel.program, stage);
      is_from_end_ |= runs_from_end(kernel.program, stage);
    }
  }

  void write() {
    const AxisSet axes = kernel_.program.axes(domain_);
    const AxisLoops rows(kernel_, domain_, axes & ~column_.axes & ~line_, line_ == 0, at_);
    start_line(column_.has_lanes(axes) ? column_.lanes.width : 1);
    {
      const AxisLoops line(kernel_, domain_, line_, true, at_, is_from_end_);
      write_element();
    }
    for (auto& [number, reduction] : reductions_) write_results(number, reduction.results());
  }

 private:
  void start_line(int width) {
    Value length = 1;
    for (const Axis axis : kAxes) {
      if (has(line_, axis)) length = code_.let(length * kernel_.signature.extent(domain_, axis));
    }
    for (Id& number = kernel_.stage_number = first_; number < end_; ++number) {
      const Stage& stage = kernel_.stage();
      if (stage.writer != kNone) scans_.try_emplace(number, kernel_, width);
      if (!stage.reductions.empty()) reductions_.try_emplace(number, kernel_, width, length);
    }
  }

  /// It computes all before it stores any, since a result may have the home of an operand.
  void store(Lowering& body, std::span<const Id> ids) {
    for (const Id id : ids) body.value(id);
    for (const Id id : ids) {
      if (homes_.contains(id))
        homes_.at(id).store_at(code_, body.locator(), column_.lanes, body.domain(), body.value(id));
    }
  }

  void write_element() {
    Lowering body = lowering_at(kernel_, column_, position_in(kernel_.program, domain_, at_));
    Value k = body.locator().flat(body.locator().broadcast(body.domain(), line_)).base;
    if (is_from_end_) k = code_.let(kernel_.signature.extent(domain_, first_axis(line_)) - 1 - k);
    std::vector<Id> results;
    for (Id& number = kernel_.stage_number = first_; number < end_; ++number) {
      const Stage& stage = kernel_.stage();
      if (stage.writer != kNone) {
        body.define(stage.writer, scans_.at(number).add(body, k));
        results.push_back(stage.writer);
      }
      for (const Id id : stage.stores) body.value(results.emplace_back(id));
      std::vector<Value> elements;
      elements.reserve(stage.reductions.size());
      for (const Id id : stage.reductions) elements.push_back(body.value(kernel_.program.operand(id, 0)));
      if (!elements.empty()) reductions_.at(number).add(elements, k);
    }
    store(body, results);
  }

  void write_results(Id number, const std::vector<Value>& values) {
    kernel_.stage_number = number;
    const Stage& stage = kernel_.stage();
    Coordinates first = at_;
    for (const Axis axis : kAxes) {
      if (has(line_, axis)) first[ordinal(axis)] = {0};
    }
    Lowering row = lowering_at(kernel_, column_, position_in(kernel_.program, domain_, first));
    const Position outside = row.locator().broadcast(row.domain(), kAllAxes ^ line_);
    const auto kept = static_cast<AxisSet>(column_.axes & kernel_.program.axes(domain_));
    Lowering body = lowering_at(kernel_, column_, row.locator().reshaped(outside, stage.reductions[0], kept));
    for (std::size_t k = 0; k < values.size(); ++k) body.define(stage.reductions[k], values[k]);
    store(body, stage.reductions);
    store(body, stage.epilogue);
  }

  KernelWriter& kernel_;
  Code& code_;
  const Column& column_;
  Id first_, end_;
  const std::map<Id, Home>& homes_;
  Id domain_;
  AxisSet line_ = 0;
  bool is_from_end_ = false;
  Coordinates at_;
  std::map<Id, RunningScan> scans_;
  std::map<Id, RunningReduction> reductions_;
};

}  // namespace

Value open_own_tasks(KernelWriter& kernel) {
  Code& code = kernel.code;
  if (!code.target().gpu) return open_tasks(kernel);
  Value task = code.counter("task", code.index_type());
  code.open(For{task, global_id(), task < kernel.signature.size("tasks"), task + kernel.signature.size("items"),
                kNeverUnroll});
  return task;
}

void for_each_element(KernelWriter& kernel, const Column& column, Id id, const std::function<void(Lowering&)>& body) {
  const LiveOnly live(kernel.code, column);
  Coordinates at = column.at;
  const AxisLoops loops(kernel, id, kernel.program.axes(id) & ~column.axes, true, at);
  Lowering element = lowering_at(kernel, column, position_in(kernel.program, id, at));
  body(element);
}

Id end_of_sweep(const Nest& nest, Id first, Id end) {
  const Program& program = nest.program;
  const std::vector<Stage>& stages = nest.fusion.stages;
  AxisSet line = line_axes(program, stages[first]);
  Id last_with_line = first;
  for (Id number = first + 1; number < end; ++number) {
    const Stage& stage = stages[number];
    if (stage.whole != kNone || stage.changes_base(program)) return number;
    const AxisSet own_line = line_axes(program, stage);
    const auto is_too_early = [&](Id id) {
      const Id from = nest.fusion.stage_of[id];
      if (from < first || from >= number) return false;
      const bool is_element = id == stages[from].writer || std::ranges::count(stages[from].stores, id) != 0;
      return !is_element || stage.elsewhere.contains(id);
    };
    if (program[stage.domain].shape != program[stages[first].domain].shape ||
        (line != 0 && own_line != 0 && own_line != line) || std::ranges::any_of(stage.arrays, is_too_early))
      return number;
    if (own_line == 0) continue;
    // The maps since the last scan or reduction go with the other direction, which is what needs them.
    if (line != 0 && runs_from_end(program, stage) != runs_from_end(program, stages[last_with_line]))
      return last_with_line + 1;
    line = own_line;
    last_with_line = number;
  }
  return end;
}

void write_sweep(KernelWriter& kernel, const Column& column, Id first, Id end, const std::map<Id, Home>& homes) {
  const LiveOnly live(kernel.code, column);
  Sweep(kernel, column, first, end, homes).write();
}

void write_patch_in_home(KernelWriter& kernel, const Column& column, const Home& home) {
  Code& code = kernel.code;
  const Id id = kernel.stage().writer, values = kernel.stage().domain;
  const auto update = kernel.program[id].op.as<prim::Update>();
  for_each_element(kernel, column, values, [&](Lowering& body) {
    const PatchPlace place = place_of_patch(kernel, body);
    Value written = body.value(values);
    const Scope inside(code, If{place.is_inside});
    if (update.combine == Combine::Add)
      written = code.apply(fn::add, {home.load_at(code, body.locator(), column.lanes, place.position), written});
    home.store_at(code, body.locator(), column.lanes, place.position, written);
  });
}

}  // namespace steep::detail::jit
