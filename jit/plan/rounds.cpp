// Proves a guess of core/passes/periods.hpp, and chooses where in the period a pass begins.
//
//     %5 = slice %u0, at 0      %9 = slice %7, at 1       %13 = slice %11, at 2        the starts are bindings
//     %6 = sum %5               %10 = sum %9              %14 = sum %13                so is what each slice reads
//     %7 = add %u0 %6           %11 = add %7 %10          %15 = add %11 %14            a pass ends with what is stored
//
// Passes that wait for each other would take kernels of their own anyway, so each is one piece. Others could fuse. They
// stay together if they fit one piece, and otherwise go in groups.
#include "jit/plan/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"

namespace steep::detail::jit {
namespace {

using passes::Guess;
using passes::is_within_loop;
using passes::kFewestPasses;

// Beyond this, a larger group saves little of the traffic to memory between groups.
constexpr Id kLargestGroupOfPasses = 8;

/// Compares stretches of a program with one of them.
class Model {
 public:
  Model(const Program& program, Id begin, Id length)
      : program_(program), begin_(begin), length_(length), first_slot_(program[begin].first_operand) {
    std::unordered_map<Id, Id> first_slots, numbers;
    const auto number_of = [&](Id id) { return numbers.try_emplace(program[id].shape, numbers.size()).first->second; };
    for (Id id = begin; id < begin + length; ++id) {
      shapes_.push_back(number_of(id));
      for (const Id operand : program.operands(id))
        slots_.push_back({first_slots.try_emplace(operand, slots_.size()).first->second, number_of(operand)});
    }
    images_.resize(numbers.size());
  }

  bool matches(Id other) {
    if (other + length_ > program_.size() || is_within_loop(program_, other + length_)) return false;
    std::ranges::fill(images_, kNone);
    for (Id k = 0; k < length_; ++k) {
      const Instruction &own = program_[begin_ + k], &theirs = program_[other + k];
      if (own.op != theirs.op || own.arity != theirs.arity || !maps_shape(shapes_[k], own, theirs)) return false;
      if (own.has_body() && program_.body(begin_ + k) != program_.body(other + k)) return false;
    }
    const Id* const own = &program_.all_operands[first_slot_];
    const Id* const theirs = program_.all_operands.data() + program_[other].first_operand;
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      const Id from = own[slot], to = theirs[slot];
      if (from >= begin_) {
        if (to != other + (from - begin_)) return false;
      } else if (to >= other || to != theirs[slots_[slot].first] || program_[to].op.type != program_[from].op.type ||
                 !maps_shape(slots_[slot].shape, program_[from], program_[to])) {
        return false;
      }
    }
    return true;
  }

 private:
  struct Slot {
    Id first;  // with the same operand
    Id shape;
  };

  bool maps_shape(Id number, const Instruction& own, const Instruction& theirs) {
    if (images_[number] != kNone) return images_[number] == theirs.shape;
    images_[number] = theirs.shape;
    return program_.shape_axes[own.shape] == program_.shape_axes[theirs.shape];
  }

  const Program& program_;
  Id begin_, length_, first_slot_;
  std::vector<Slot> slots_;
  std::vector<Id> shapes_;  // numbered within the model
  std::vector<Id> images_;  // what each of those is in the other stretch
};

class RoundFinder {
 public:
  RoundFinder(const Trace& trace, const std::vector<Id>& last_use, unsigned most_weight)
      : trace_(trace),
        program_(trace.program),
        last_use_(last_use),
        most_weight_(most_weight),
        patches_(find_patches(program_)) {}

  std::vector<Repetition> find() {
    passes::scan_for_periods(program_, [&](const Guess& shortest) -> std::optional<Repetition> {
      for (const Guess& guess : shortest.multiples(program_)) {
        if (const auto repetition = prove(guess)) return repetition;
      }
      return {};
    });
    return std::move(rounds_);
  }

 private:
  std::optional<Repetition> prove(const Guess& guess) {
    Repetition alike = guess.extent(program_, passes::kPassesToSettle);
    if (alike.passes < kFewestPasses) return {};
    const Id period = guess.period, steady = alike.end() - 2 * period;
    const bool is_serial = passes::is_serial(program_, patches_, alike);
    const unsigned weight = weight_of_pass(steady, period);
    if (weight == 0) return {};
    const Id fewest = is_serial ? kFewestPasses : std::max(kFewestPasses, most_weight_ / weight + 1);
    if (guess.extent(program_, fewest).passes < fewest) return {};

    // The first passes may differ, as when they broadcast a starting value.
    const Id first = alike.start + best_phase(steady, period);
    for (Id start = first; start <= first + 2 * period && start + 2 * period <= program_.size(); start += period) {
      const Repetition repetition{start, period, count_passes(start, period)};
      if (repetition.passes + (first == alike.start ? 0 : 1) < fewest) continue;
      add(repetition, is_serial ? 1 : std::min(kLargestGroupOfPasses, most_weight_ / 2 / weight));
      return repetition;
    }
    return {};
  }

  /// Some passes always run singly, so that any number of passes builds the same kernels.
  void add(Repetition repetition, Id group) {
    const Id period = group * repetition.period;
    const Id groups = group > 1 ? count_passes(repetition.start, period, (repetition.passes - 2) / group) : 0;
    if (groups > 0) rounds_.push_back({repetition.start, period, groups});
    const Repetition rest{repetition.start + groups * period, repetition.period, repetition.passes - groups * group};
    rounds_.push_back(rest);
    // The rest has another model, which may be less general.
    if (groups > 0 && rest.passes > 1 && count_passes(rest.start, rest.period, rest.passes) != rest.passes)
      rounds_.pop_back();
  }

  /// 0 if it computes nothing.
  unsigned weight_of_pass(Id begin, Id period) const {
    unsigned weight = 0;
    bool computes = false;
    for (Id id = begin; id < begin + period; ++id) {
      weight += weight_of(program_, id, last_use_[id] - id > 2 * period, most_weight_);
      computes |= program_[id].arity > 0;
      for (const Id operand : program_.operands(id)) {
        const bool is_read_once = operand + period < begin && last_use_[operand] < begin + period;
        if (is_read_once && !program_[operand].op.is<prim::Constant>()) weight += kArrayWeight;
      }
    }
    return computes ? weight : 0;
  }

  /// The offset within the period at which a cut stores the fewest bytes that would not be stored anyway.
  Id best_phase(Id begin, Id period) const {
    std::vector<bool> is_viewed(period);
    for (Id id = begin; id < begin + 2 * period; ++id) {
      each_read(program_, id, [&](Id operand, Access access) {
        const bool views = access != Access::InPlace && access != Access::Reduced;
        if (views && operand - begin < period) is_viewed[operand - begin] = true;
      });
    }
    std::vector<double> crossing(2 * std::size_t{period} + 1);
    for (Id k = 0; k < period; ++k) {
      const Id id = begin + k, life = std::min(last_use_[id] - id, period);
      const Nature nature = program_[id].op.traits().nature;
      const bool is_stored = nature == Nature::Memory || patches_[id] || (is_viewed[k] && nature >= Nature::Arithmetic);
      const double price = is_stored ? 1 : kArrayWeight * static_cast<double>(trace_.bytes(id));
      crossing[k + 1] += price;
      crossing[k + 1 + life] -= price;
    }
    std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
    const auto price = [&](Id phase) {
      return std::pair(is_within_loop(program_, begin + phase), crossing[phase] + crossing[phase + period]);
    };
    Id best = 0;
    for (Id phase = 1; phase < period; ++phase) {
      if (price(phase) < price(best)) best = phase;
    }
    return best;
  }

  Id count_passes(Id start, Id period, Id most = kNone) const {
    if (most < 2) return most;
    Model model(program_, start + period, period);
    Id passes = 0;
    while (passes < most && model.matches(start + passes * period)) ++passes;
    return most == kNone && passes > kFewestPasses && keeps_more_at_end({start, period, passes}) ? passes - 1 : passes;
  }

  /// Whether only the last pass has to store some value. The others would then store it for nothing.
  bool keeps_more_at_end(const Repetition& repetition) const {
    const Id period = repetition.period, last = repetition.end() - period;
    for (Id id = last; id < repetition.end(); ++id) {
      const bool is_free = program_[id].op.is<prim::Constant>() || is_materialised(program_[id].op);
      if (!is_free && last_use_[id] >= repetition.end() && last_use_[id - period] < last) return true;
    }
    return false;
  }

  const Trace& trace_;
  const Program& program_;
  const std::vector<Id>& last_use_;
  unsigned most_weight_;
  std::vector<bool> patches_;
  std::vector<Repetition> rounds_;
};

}  // namespace

unsigned weight_of(const Program& program, Id id, bool is_output, unsigned most_weight) {
  const Operation& op = program[id].op;
  if (program[id].arity == 0 && !is_output) return 0;
  const unsigned code = is_replayed_loop(op) ? 0 : code_size(program, id);
  // A loop is never cut, so its size must not part it from what comes before and after.
  return (program[id].has_body() ? std::min(code, most_weight / 4) : code) +
         (is_materialised(op) || is_output ? kArrayWeight : 0);
}

std::vector<Repetition> find_rounds(const Trace& trace, const std::vector<Id>& last_use, unsigned most_weight) {
  return RoundFinder(trace, last_use, most_weight).find();
}

}  // namespace steep::detail::jit
