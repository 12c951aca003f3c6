// A stretch grows until it is full. What the fullest one leaves of the budget goes to checkpoints between them.
#include "core/passes/derivatives/stretches.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/ir/materialise.hpp"
#include "core/passes/periods.hpp"

namespace steep::detail::passes {
namespace {

/// The most bytes that are live across any of the cuts.
std::size_t largest_checkpoint(const Trace& body, std::span<const Id> starts) {
  const std::vector<std::size_t> bytes = bytes_if_kept(body);
  const std::vector<Id> last_use = last_uses(body.program);
  std::vector<std::size_t> live(bytes.size() + 1);
  for (Id id = 0; id < bytes.size(); ++id) {
    if (last_use[id] == kNone) continue;
    live[id + 1] += bytes[id];
    live[last_use[id] + 1] -= bytes[id];
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return live[std::ranges::max(starts, {}, [&](Id start) { return live[start]; })];
}

}  // namespace

std::vector<std::size_t> bytes_if_kept(const Trace& trace) {
  const std::vector<bool> stored = always_stored(trace.program);
  const std::vector<Recipe> recipes = recipes_of(trace.program, stored);
  std::vector<std::size_t> bytes(stored.size());
  for (Id id = 0; id < bytes.size(); ++id) {
    if (trace.program[id].op.role() != Role::Given &&
        (stored[id] || should_store(recipes[id], Reuse::InLaterPiece, false)))
      bytes[id] = trace.bytes(id);
  }
  return bytes;
}

Stretches cut_into_stretches(const Trace& body, std::vector<std::size_t> weights, const ReversedLoops& loops,
                             std::size_t budget) {
  // A loop that does not fit gets most of a stretch, and any stretch gets most of the budget.
  const auto most_of = [](std::size_t bytes) { return bytes - bytes / 4; };
  for (const auto& [id, loop] : loops) weights[id] = std::min(weights[id], most_of(most_of(budget)));
  const bool needs_cuts = std::reduce(weights.begin(), weights.end()) > budget;
  const std::size_t room = needs_cuts ? most_of(budget) : budget;

  Stretches stretches{{0}};
  std::size_t used = 0;
  const auto close = [&](Id end) {
    std::size_t spare = room - std::min(room, used);
    for (auto loop = loops.lower_bound(stretches.starts.back()); loop != loops.lower_bound(end); ++loop) {
      const std::size_t more = std::min(spare, loop->second.whole_bytes() - weights[loop->first]);
      stretches.budgets_of_loops[loop->first] = weights[loop->first] + more;
      spare -= more;
      used += more;
    }
    stretches.bytes = std::max(stretches.bytes, std::exchange(used, 0));
    stretches.starts.push_back(end);
  };
  for (Id id = 0; id < weights.size(); ++id) {
    if (used > 0 && weights[id] > 0 && used + weights[id] > room && !is_within_loop(body.program, id)) close(id);
    used += weights[id];
  }
  close(body.program.size());

  const std::size_t count = stretches.starts.size() - 1, checkpoint = largest_checkpoint(body, stretches.starts);
  const std::size_t fitting = (budget - std::min(budget, stretches.bytes)) / std::max<std::size_t>(checkpoint, 1);
  stretches.checkpoints = std::min(fitting > 0 ? 1 + fitting : static_cast<std::size_t>(std::bit_width(count)), count);
  stretches.bytes += (stretches.checkpoints - 1) * checkpoint;
  return stretches;
}

}  // namespace steep::detail::passes
