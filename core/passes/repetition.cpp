// Guesses a host loop's period from hashes, and then proves it instruction by instruction.
//
// Each instruction has a token, which hashes what it and its operands do but not where they stand. From an anchor, a
// search reads twice its reach of tokens and takes the period of the longest stretch that repeats:
//
//     random multiply exp add  random multiply exp add  random multiply ...        a period of 4
//
// It then moves back to where the repetition begins, and picks the phase at which the fewest values cross into the next
// pass. The second pass is the model: each later one must equal it, with its operands moved on by one period.
#include "core/passes/repetition.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "core/support/hash.hpp"

namespace steep::detail::passes {
namespace {

// A search finds periods up to its reach, and each reach is some times the one before.
constexpr Id kShortestReach = 8, kLongestReach = 2048, kReachFactor = 4;
// Each reach of instructions has this many anchors, so the scan takes linear time for each reach.
constexpr Id kAnchorsInReach = 4;
// A longer search stays this many of its reaches behind. It reads two, so the shorter ones have seen all of that.
constexpr Id kLagInReaches = 3;
// A constant or a view is no good as a carry, and so counts as this many other values.
constexpr int kBadCarryWeight = 8;
// Short, cheap repetitions, such as a polynomial, run faster unrolled.
constexpr Id kFewestPasses = 4;
constexpr std::size_t kLeastCost = 64;
// A body may look like several copies of a shorter one, as when it updates two arrays alike.
constexpr Id kMostMultiple = 8;
// Each may become a kernel argument.
constexpr std::size_t kMostOuterArrays = 32;

bool has_same_shapes(const Bindings& a, const Bindings& b) {
  return a.shapes == b.shapes && std::ranges::equal(a.bodies, b.bodies, has_same_shapes);
}

/// For each operand, whether an instruction reads it at other positions.
std::vector<bool> viewed_operands(const Program& program, Id id) {
  std::vector<bool> viewed(program[id].arity);
  if (!program[id].has_body()) {
    for (std::size_t k = 0; k < viewed.size(); ++k) viewed[k] = program[id].op.access(k) != Access::InPlace;
    return viewed;
  }
  std::vector<Id> results(end_of_results(program, id) - id - 1);
  std::iota(results.begin(), results.end(), id + 1);
  const std::vector<Need> needs = needs_of_operands(program, id, results);
  for (std::size_t k = 0; k < viewed.size(); ++k) viewed[k] = needs[k] == Need::Elsewhere;
  return viewed;
}

class Finder {
 public:
  Finder(const Trace& trace, const std::vector<Id>& last_use)
      : trace_(trace), program_(trace.program), last_use_(last_use), tokens_(program_.size()) {}

  /// One scan looks for periods of every size. The search for longer ones lags behind, so that a loop
  /// inside their period is found first.
  std::vector<Repetition> find() {
    std::vector<Repetition> found;
    Id longest_useful = kShortestReach;
    while (longest_useful < kLongestReach && kReachFactor * longest_useful <= program_.size())
      longest_useful *= kReachFactor;
    const Id end = program_.size() + kLagInReaches * longest_useful;
    for (Id scanned = 0; floor_ + scanned < end; scanned += kShortestReach / kAnchorsInReach) {
      for (Id reach = kShortestReach; reach <= longest_useful && scanned % (reach / kAnchorsInReach) == 0;
           reach *= kReachFactor) {
        const Id lag = reach == kShortestReach ? 0 : kLagInReaches * reach;
        if (scanned < lag || floor_ + scanned - lag >= program_.size()) continue;
        if (const auto repetition = find_around(floor_ + scanned - lag, reach)) {
          found.push_back(*repetition);
          floor_ = repetition->end();
          scanned = 0;
          break;
        }
      }
    }
    return found;
  }

 private:
  bool same_but_for_operands(Id a, Id b) const {
    const Instruction &one = program_[a], &other = program_[b];
    if (one.op != other.op || one.shape != other.shape || one.arity != other.arity) return false;
    return !one.has_body() || (program_.body(a) == program_.body(b) &&
                               has_same_shapes(trace_.bindings.bodies[one.body], trace_.bindings.bodies[other.body]));
  }

  /// Whether a cut before this instruction would part a loop from its results.
  bool is_within_loop(Id id) const { return id < program_.size() && program_[id].op.is<prim::Result>(); }

  /// Equal for the same instruction in every pass but the first. Most of a long loop's are never needed.
  std::uint64_t token(Id id) {
    if (tokens_[id] != 0) return tokens_[id];
    words_.clear();
    const auto describe = [&](Id of) {
      const Instruction& instruction = program_[of];
      const std::uint64_t array = instruction.op.role() == Role::Given ? of + 1 : 0;
      words_.insert(words_.end(), {std::bit_cast<std::uint64_t>(instruction.op), array << 32 | instruction.shape});
    };
    describe(id);
    std::ranges::for_each(program_.operands(id), describe);
    return tokens_[id] = hash_bytes(words_.data(), words_.size() * sizeof(std::uint64_t));
  }

  /// The period of the longest stretch of tokens from `anchor` that repeats, or 0. This is Knuth,
  /// Morris and Pratt's failure function.
  Id guess_period(Id anchor, Id reach) {
    const Id window = std::min(2 * reach, program_.size() - anchor);
    border_.assign(window, 0);
    Id period = 0;
    for (Id i = 1, matched = 0; i < window; ++i) {
      while (matched > 0 && token(anchor + i) != token(anchor + matched)) matched = border_[matched - 1];
      if (token(anchor + i) == token(anchor + matched)) ++matched;
      border_[i] = matched;
      if (2 * matched > i) period = i + 1 - matched;
    }
    return period;
  }

  std::optional<Repetition> find_around(Id anchor, Id reach) {
    const Id guess = guess_period(anchor, reach);
    // Whatever the period, every pass would hold these instructions.
    if (guess == 0 || !can_be_body(anchor, guess)) return {};
    for (Id period = guess; period <= kMostMultiple * guess && anchor + 2 * period <= program_.size();
         period += guess) {
      const Id earliest = std::max(floor_, anchor - std::min(anchor, reach + 2 * period));
      Id first = anchor;
      while (first > earliest && same_but_for_operands(first - 1, first - 1 + period)) --first;
      // The first pass may differ, even in length, as when it broadcasts a starting value.
      for (Id skipped = 0; skipped <= 2 * period && anchor + skipped + period <= program_.size(); skipped += period) {
        const Id from = best_start(first + skipped, anchor + skipped, period);
        const Repetition repetition{from, period, count_passes(from, period)};
        if (is_worth_rolling(repetition)) return repetition;
      }
    }
    return {};
  }

  bool can_be_body(Id first, Id count) const {
    for (Id id = first; id < first + count; ++id) {
      const Operation& op = program_[id].op;
      if (is_materialised(op) || op.is<prim::Counter>()) return false;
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

  /// The second pass shows where each operand comes from: before the loop, the previous pass or this one.
  /// Checks that the first pass agrees, with one starting value for each carried one.
  bool first_pass_fits(Id start, Id period) const {
    const Id second = start + period;
    std::vector<Id> first_value(period, kNone), outer;
    for (Id k = 0; k < period; ++k) {
      if (!same_but_for_operands(start + k, second + k)) return false;
      for (std::size_t slot = 0; slot < program_[second + k].arity; ++slot) {
        const Id from = program_.operand(second + k, slot), was = program_.operand(start + k, slot);
        if (from >= second) {
          if (was + period != from) return false;
          continue;
        }
        if (from < start) {
          if (was != from) return false;
        } else {
          Id& value = first_value[from - start];
          if (was >= start || !can_start(was, from) || (value != kNone && value != was)) return false;
          value = was;
        }
        if (!program_[was].op.is<prim::Constant>() && std::ranges::count(outer, was) == 0) outer.push_back(was);
        if (outer.size() > kMostOuterArrays) return false;
      }
    }
    return true;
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

  bool repeats_second_pass(Id start, Id period, Id pass) const {
    const Id second = start + period, offset = (pass - 1) * period;
    for (Id id = second; id < second + period; ++id) {
      if (!same_but_for_operands(id, id + offset)) return false;
      for (std::size_t slot = 0; slot < program_[id].arity; ++slot) {
        const Id from = program_.operand(id, slot);
        if (program_.operand(id + offset, slot) != (from < start ? from : from + offset)) return false;
      }
    }
    return true;
  }

  Id count_passes(Id start, Id period) const {
    const Id room = (program_.size() - start) / period;
    if (room < kFewestPasses || is_within_loop(start) || is_within_loop(start + period) ||
        !can_be_body(start, period) || !first_pass_fits(start, period) || !keeps_to_own_elements(start, period)) {
      return 0;
    }
    Id passes = 1;
    for (; passes < room; ++passes) {
      // Only the last pass's values outlive the loop.
      const Id end = start + (passes + 1) * period;
      const Id* const previous = &last_use_[end - 2 * period];
      const bool escapes = std::any_of(previous, previous + period, [&](Id use) { return use >= end; });
      if (escapes || is_within_loop(end) || !repeats_second_pass(start, period, passes)) break;
    }
    return passes;
  }

  bool is_worth_rolling(const Repetition& repetition) const {
    if (repetition.passes < kFewestPasses) return false;
    std::size_t cost = 0;
    bool computes = false;
    for (Id id = repetition.start; id < repetition.start + repetition.period; ++id) {
      cost += program_[id].has_body() ? kLeastCost : cost_of(program_[id].op);
      computes |= program_[id].arity > 0;
    }
    return computes && cost * repetition.passes >= kLeastCost;
  }

  const Trace& trace_;
  const Program& program_;
  const std::vector<Id>& last_use_;
  std::vector<Id> border_;
  std::vector<std::uint64_t> words_;   // scratch for a token
  std::vector<std::uint64_t> tokens_;  // 0 until needed
  Id floor_ = 0;                       // the end of the last repetition found
};

}  // namespace

std::vector<Repetition> find_repetitions(const Trace& trace, const std::vector<Id>& last_use) {
  return Finder(trace, last_use).find();
}

}  // namespace steep::detail::passes
