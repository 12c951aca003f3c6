// Proves a guess of core/passes/periods.hpp instruction by instruction.
//
// It picks the phase at which the fewest values cross into the next pass. The second pass is the model, unless passes
// reach further back: each later one must equal it, with its operands moved on by one period.
#include "core/passes/repetition.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"

namespace steep::detail::passes {
namespace {

// A constant or a view is no good as a carry, and so counts as this many other values.
constexpr int kBadCarryWeight = 8;
// Short, cheap repetitions, such as a polynomial, run faster unrolled.
constexpr std::size_t kLeastCost = 64;
// So do the taps of a stencil, whose offsets a kernel then knows before it starts. This many cover 3 x 3 x 3 points.
constexpr Id kMostTaps = 32, kLongestStencil = 512;
// So many passes that cannot roll are no part of a body that can, since each needs an array or a carry of its own.
constexpr Id kPassesToSkip = 64;
// A time step may read the two or three states before it.
constexpr Id kLongestLag = 3;
// What a loop reads from before it takes registers, and an argument of its kernel if it is in memory.
constexpr std::size_t kMostOuterValues = 128, kMostOuterArrays = 32;
// A stack is one array. Larger results of each pass, such as whole fields, are better off in memory of their own.
constexpr std::size_t kMostStackedBytes = std::size_t{1} << 18;

/// For two instructions with one operation. A Select's ranks are the only numbers that a loop cannot vary.
bool has_same_ranks(const Program& program, Id a, const Bindings& of_a, Id b, const Bindings& of_b) {
  const auto is_same = [&](Id one, Id other) { return of_a.values[one] == of_b.values[other]; };
  return !program[a].op.is<prim::Select>() ||
         std::ranges::equal(program.operands(a).subspan(1), program.operands(b).subspan(1), is_same);
}

/// Whether one body can stand for two, given its numbers.
bool are_alike(const Program& body, const Bindings& a, const Bindings& b) {
  if (a.shapes != b.shapes) return false;
  for (Id id = 0; id < body.size(); ++id) {
    if (!has_same_ranks(body, id, a, id, b)) return false;
    if (body[id].has_body() && !are_alike(body.body(id), a.bodies[body[id].body], b.bodies[body[id].body]))
      return false;
  }
  return true;
}

/// For each operand, whether an instruction reads it at other positions.
std::vector<bool> viewed_operands(const Program& program, Id id) {
  std::vector<bool> viewed(program[id].arity);
  if (!program[id].has_body()) {
    for (std::size_t k = 0; k < viewed.size(); ++k) viewed[k] = program[id].op.access(k) != Access::InPlace;
    // Every element would pay for each of these writes.
    if (may_write_in_place(program, id)) viewed[0] = true;
    return viewed;
  }
  if (program[id].op.is<prim::OwnGradient>()) return viewed;
  std::vector<Id> results(end_of_results(program, id) - id - 1);
  std::iota(results.begin(), results.end(), id + 1);
  const std::vector<Need> needs = needs_of_operands(program, id, results);
  for (std::size_t k = 0; k < viewed.size(); ++k) viewed[k] = needs[k] == Need::Elsewhere;
  return viewed;
}

/// The loops that are looked for.
enum class Goal { ByElement, WholeArrays, Long };

class Finder {
 public:
  Finder(const Trace& trace, const std::vector<Id>& last_use, Goal goal,
         std::function<bool(const Repetition&)> is_wanted = {})
      : trace_(trace),
        program_(trace.program),
        last_use_(last_use),
        patches_(find_patches(program_)),
        goal_(goal),
        is_wanted_(std::move(is_wanted)) {}

  std::vector<Repetition> find() {
    std::vector<Repetition> found;
    scan_for_periods(program_, [&](const Guess& guess) {
      std::optional<Repetition> repetition = prove(guess);
      if (!repetition) return hopeless(guess);
      if (is_wanted_ && !is_wanted_(*repetition))
        return std::optional(Guess{repetition->start, repetition->period, repetition->start}.extent(program_, kNone));
      if (is_wanted_) repetition->passes = count_passes(repetition->start, repetition->period, repetition->lag);
      return std::optional(found.emplace_back(*repetition));
    });
    return found;
  }

 private:
  bool same_but_for_operands(Id a, Id b) const {
    const Instruction &one = program_[a], &other = program_[b];
    if (one.op != other.op || one.shape != other.shape || one.arity != other.arity) return false;
    if (!one.has_body()) return has_same_ranks(program_, a, trace_.bindings, b, trace_.bindings);
    return program_.body(a) == program_.body(b) &&
           are_alike(program_.body(a), trace_.bindings.bodies[one.body], trace_.bindings.bodies[other.body]);
  }

  bool is_within_loop(Id id) const { return passes::is_within_loop(program_, id); }

  std::optional<Repetition> prove(const Guess& shortest) const {
    // Whatever the period, every pass would hold these instructions.
    if (!can_be_body(shortest.anchor, shortest.period)) return {};
    if (is_wanted_ && !needs_whole_arrays(shortest.extent(program_, kFewestPasses))) return {};
    for (const auto& [anchor, period, earliest] : shortest.multiples(program_)) {
      if (Guess{anchor, period, earliest}.extent(program_, kFewestPasses).passes < kFewestPasses) return {};
      Id first = anchor;
      while (first > earliest && same_but_for_operands(first - 1, first - 1 + period)) --first;
      // The first pass may differ, even in length, as when it broadcasts a starting value.
      for (Id skipped = 0; skipped <= 2 * period && anchor + skipped + period <= program_.size(); skipped += period) {
        const Id from = best_start(first + skipped, anchor + skipped, period);
        for (Id lag = 1; lag <= (goal_ == Goal::ByElement ? 1 : kLongestLag); ++lag) {
          const Repetition repetition{from, period,
                                      count_passes(from, period, lag, is_wanted_ ? kPassesToSettle : kNone), lag};
          if (meets_goal(repetition)) return repetition;
        }
      }
    }
    return {};
  }

  /// A stretch that the scan may skip, because a loop around it is no more likely to roll than it is.
  std::optional<Repetition> hopeless(const Guess& guess) const {
    Repetition alike = guess.extent(program_, kPassesToSettle);
    if (alike.passes < kFewestPasses) return {};
    const bool needs_memory = !can_be_body(guess.anchor, guess.period) ||
                              (goal_ == Goal::WholeArrays && needs_whole_arrays(alike)) ||
                              (goal_ == Goal::ByElement && is_serial(program_, patches_, alike));
    alike = guess.extent(program_, needs_memory ? kNone : kPassesToSkip);
    return (needs_memory || alike.passes >= kPassesToSkip) && alike.end() > guess.anchor ? std::optional(alike)
                                                                                         : std::nullopt;
  }

  bool can_be_body(Id first, Id count) const {
    for (Id id = first; id < first + count; ++id) {
      const Operation& op = program_[id].op;
      if (op.role() == Role::Given || op.is<prim::Counter>()) return false;
      if (goal_ == Goal::Long && !op.is<prim::Solve>()) continue;
      if (op.role() == Role::Library || op.is<prim::MatMul>() || op.is<prim::Fourier>()) return false;
      if (goal_ == Goal::WholeArrays) continue;
      if (is_materialised(op)) return false;
      for (std::size_t k = 0; k < program_[id].arity && op.role() != Role::Control; ++k) {
        if (op.access(k) == Access::Whole) return false;
      }
    }
    return true;
  }

  /// The first position from `first` on where the fewest values pass from one period to the next.
  Id best_start(Id first, Id anchor, Id period) const {
    std::vector<int> crossing(2 * std::size_t{period} + 1);
    for (Id k = 0; k < period; ++k) {
      const Id life = std::min(last_use_[anchor + k] - (anchor + k), period);
      const Operation& op = program_[anchor + k].op;
      const int weight = op.is<prim::Constant>() || op.role() == Role::View ? kBadCarryWeight : 1;
      crossing[k + 1] += weight;
      crossing[k + 1 + life] -= weight;
    }
    std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
    const auto price = [&](Id start) {
      const Id phase = (start + period - anchor % period) % period;
      return std::pair(is_within_loop(start), crossing[phase] + crossing[phase + period]);
    };
    Id best = first;
    for (Id start = first; start < first + period; ++start) {
      if (price(start) < price(best)) best = start;
    }
    return best;
  }

  /// The model shows where each operand comes from: before the loop, an earlier pass or this one. Checks that the
  /// passes before it agree, with one starting value for each carried one.
  bool first_passes_fit(Id start, Id period, Id lag) const {
    const Id model = start + lag * period;
    std::map<Id, Id> first_values;  // by where they would stand if the loop had begun `lag` passes earlier
    std::set<Id> outer;
    for (Id id = start; id < model; ++id) {
      const Id ahead = (model - id + period - 1) / period * period;
      if (!same_but_for_operands(id, id + ahead)) return false;
      for (std::size_t slot = 0; slot < program_[id].arity; ++slot) {
        const Id from = program_.operand(id + ahead, slot), was = program_.operand(id, slot);
        if (from >= start + ahead) {
          if (was + ahead != from) return false;
          continue;
        }
        if (from < start) {
          if (was != from) return false;
        } else if (was >= start || !can_start(was, from) ||
                   first_values.try_emplace(from + lag * period - ahead, was).first->second != was) {
          return false;
        }
        if (!program_[was].op.is<prim::Constant>()) outer.insert(was);
        if (outer.size() > kMostOuterValues) return false;
      }
    }
    const auto is_in_memory = [&](Id id) { return is_materialised(program_[id].op); };
    return static_cast<std::size_t>(std::ranges::count_if(outer, is_in_memory)) <= kMostOuterArrays;
  }

  /// Whether the second pass reads at other positions only what came before the loop, or views of that.
  bool keeps_to_own_elements(Id start, Id period) const {
    const Id second = start + period;
    std::vector<bool> is_carried(period);
    for (Id k = 0; k < period; ++k) {
      const std::vector<bool> viewed = viewed_operands(program_, second + k);
      is_carried[k] = program_[second + k].has_body();
      for (std::size_t slot = 0; slot < viewed.size(); ++slot) {
        const Id from = program_.operand(second + k, slot);
        if (from < start) continue;
        const bool carried = from < second || is_carried[from - second];
        if (viewed[slot] && (carried || program_[from].op.role() != Role::View)) return false;
        is_carried[k] = is_carried[k] || carried;
      }
    }
    return true;
  }

  bool can_start(Id value, Id carried) const {
    return program_[value].op.type == program_[carried].op.type &&
           (program_[value].shape == program_[carried].shape || program_.axes(value) == 0);
  }

  bool repeats_model(Id start, Id period, Id lag, Id pass) const {
    const Id model = start + lag * period, offset = (pass - lag) * period;
    for (Id id = model; id < model + period; ++id) {
      if (!same_but_for_operands(id, id + offset)) return false;
      for (std::size_t slot = 0; slot < program_[id].arity; ++slot) {
        const Id from = program_.operand(id, slot);
        if (program_.operand(id + offset, slot) != (from < start ? from : from + offset)) return false;
      }
    }
    return true;
  }

  /// Whether the value of each pass may outlive the loop, and not only those of the last. One that a user keeps would
  /// need a launch to get memory of its own again.
  bool can_be_stacked(Id id) const {
    const bool is_small = goal_ == Goal::Long ? trace_.bytes(id) <= kMostStackedBytes : program_.axes(id) == 0;
    return goal_ != Goal::ByElement && is_small && last_use_[id] != kNone && program_[id].arity > 0;
  }

  Id count_passes(Id start, Id period, Id lag, Id most = kNone) const {
    const Id room = std::min(most, (program_.size() - start) / period);
    if (room < kFewestPasses || is_within_loop(start) || is_within_loop(start + period) ||
        !can_be_body(start, period) || !first_passes_fit(start, period, lag) ||
        (goal_ == Goal::ByElement && !keeps_to_own_elements(start, period))) {
      return 0;
    }
    Id passes = lag;
    for (; passes < room; ++passes) {
      const Id end = start + (passes + 1) * period;
      bool escapes = false;
      for (Id id = end - (lag + 1) * period; id < end - lag * period && !escapes; ++id)
        escapes = last_use_[id] >= end && !can_be_stacked(id);
      if (escapes || is_within_loop(end) || !repeats_model(start, period, lag, passes)) break;
    }
    return passes;
  }

  bool meets_goal(const Repetition& repetition) const {
    // With fewer passes, writing one pass's row of a stacked result would be no small patch.
    if (goal_ == Goal::Long)
      return repetition.passes >= prim::kLeastPatchShare && repetition.passes * repetition.period > kLongestStencil;
    return goal_ == Goal::WholeArrays ? needs_whole_arrays(repetition) : is_worth_rolling(repetition);
  }

  bool needs_whole_arrays(const Repetition& repetition) const {
    const auto pass = std::span(program_.code).subspan(repetition.start, repetition.passes > 0 ? repetition.period : 0);
    return repetition.passes >= kFewestPasses &&
           (std::ranges::any_of(pass, is_materialised, &Instruction::op) || is_serial(program_, patches_, repetition));
  }

  bool is_worth_rolling(const Repetition& repetition) const {
    if (repetition.passes < kFewestPasses) return false;
    std::size_t cost = 0;
    bool computes = false, shifts = false;
    for (Id id = repetition.start; id < repetition.start + repetition.period; ++id) {
      const Operation& op = program_[id].op;
      cost += program_[id].has_body() ? kLeastCost : cost_of(op);
      computes |= program_[id].arity > 0;
      shifts |= op.is<prim::Wrap>() || op.is<prim::Clamp>() || op.is<prim::Update>();
    }
    const bool is_stencil =
        shifts && repetition.passes * repetition.period <= kLongestStencil && repetition.passes <= kMostTaps;
    return computes && !is_stencil && cost * repetition.passes >= kLeastCost;
  }

  const Trace& trace_;
  const Program& program_;
  const std::vector<Id>& last_use_;
  std::vector<bool> patches_;
  Goal goal_;
  std::function<bool(const Repetition&)> is_wanted_;  // only for Goal::WholeArrays
};

}  // namespace

std::vector<Repetition> find_repetitions(const Trace& trace, const std::vector<Id>& last_use,
                                         const std::function<bool(const Repetition&)>& is_wanted) {
  return Finder(trace, last_use, is_wanted ? Goal::WholeArrays : Goal::ByElement, is_wanted).find();
}

std::vector<Repetition> find_long_repetitions(const Trace& trace, const std::vector<Id>& last_use) {
  return Finder(trace, last_use, Goal::Long).find();
}

}  // namespace steep::detail::passes
