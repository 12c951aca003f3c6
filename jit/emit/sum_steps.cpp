// Chooses a scatter's steps and its launch. No choice here changes a result, unless Math::Fast allows that.
#include "jit/emit/sum_steps.hpp"

#include <algorithm>

#include "core/ir/fixed_point.hpp"
#include "core/ir/primitives.hpp"

namespace steep::detail::jit {
namespace {

std::size_t groups_on_gpu(const Geometry& g, std::size_t values, const Target& target) {
  // One group takes so many values through all steps in about the time of the launches that it saves.
  constexpr std::size_t kMostForOneGroup = 1024;
  // A group passes on each of its bins, so it should have far more values than that, unless the device would be idle.
  constexpr std::size_t kValuesForEachBin = 16;
  // With several groups for each place on the device, the last ones to finish leave it idle only briefly.
  // On an H200, 32 of them made the short steps up to three times slower.
  constexpr std::size_t kWaves = 4;
  if (values <= kMostForOneGroup && g.step != kAddPlainly) return 1;
  const std::size_t resident = divide_up(target.compute_units * target.tuning.items_per_unit, g.local);
  const std::size_t busy = divide_up(g.tasks, g.local);
  if (g.bins == 0) return std::min(std::max(busy, g.slots / g.local), (target.fills_groups ? 1 : kWaves) * resident);
  const std::size_t worthwhile = values / (kValuesForEachBin * std::max(g.bins, g.local));
  return std::min({std::max(worthwhile, target.compute_units), busy, resident});
}

}  // namespace

bool sums_in_steps(const Operation& op, const Target& target) {
  if (!op.is<prim::Scatter>()) return false;
  const auto scatter = op.as<prim::Scatter>();
  // A GPU adds real numbers in local memory by a loop of exchanges, which is slower than these steps.
  return scatter.addition == Addition::FixedPoint || (scatter.addition == Addition::Fast && target.gpu);
}

bool may_add_plainly(const Operation& op, const Target& target) {
  constexpr unsigned kFirstWithDoubles = 60;
  return op.as<prim::Scatter>().addition == Addition::Fast && target.nvidia_capability >= kFirstWithDoubles;
}

Geometry with_sum_steps(Geometry g, const Workload& work, std::size_t values, const Target& target, std::size_t group) {
  // A guess takes a sample and one more step, which pays only if each work item has some values.
  constexpr std::size_t kLeastToGuess = 4096, kValuesForEachItem = 4;
  const bool is_plain = work.may_add_plainly && g.bins == 0;
  g.slots = is_plain ? 0 : fixed_point::slots_for(g.targets, values);
  g.step = is_plain ? kAddPlainly : kClear;
  g.end_step = 1 + (is_plain ? kAddPlainly : kFinish);
  if (target.gpu) {
    g.local = group;
    g.global = groups_on_gpu(g, values, target) * group;
  } else if (g.bins > 0) {
    g.global = std::min(g.global, target.compute_units);
  }
  const std::size_t resident = target.compute_units * target.tuning.items_per_unit;
  g.guesses = !is_plain && g.bins == 0 && values >= std::max(kLeastToGuess, kValuesForEachItem * resident) ? 1 : 0;
  return g;
}

std::size_t sum_bytes(Type type, const Geometry& g) {
  // After a guess, each work item notes which of its tasks it has to walk again.
  return fixed_point::table_bytes(type, g.targets, g.slots) + g.guesses * g.global * sizeof(std::uint32_t);
}

}  // namespace steep::detail::jit
