// With c checkpoints, and no stretch advanced through more than r times, (c + r)! / (c! r!) stretches can be reversed.
#include "core/passes/derivatives/checkpoints.hpp"

#include <algorithm>
#include <bit>

#include "core/ir/shape.hpp"

namespace steep::detail::passes {
namespace {

// Each stretch adds its own loops to the trace.
constexpr std::size_t kMostStretches = 4096;

/// It is only asked for results near the number of stretches.
std::size_t reach(std::size_t checkpoints, std::size_t repeats) {
  std::size_t stretches = 1;
  for (std::size_t k = 1; k <= repeats; ++k) stretches = stretches * (checkpoints + k) / k;
  return stretches;
}

std::size_t repeats_for(std::size_t stretches, std::size_t checkpoints) {
  std::size_t repeats = 0;
  for (std::size_t reached = 1; reached < stretches; reached = reached * (checkpoints + repeats) / repeats) ++repeats;
  return repeats;
}

void add_moves(std::vector<Move>& moves, std::size_t first, std::size_t end, std::size_t checkpoints) {
  while (end - first > 1) {
    const std::size_t fewer = repeats_for(end - first, checkpoints) - 1;
    const std::size_t middle = std::min(first + reach(checkpoints, fewer), end - reach(checkpoints - 1, fewer));
    moves.push_back({Move::Advance, first, middle});
    add_moves(moves, middle, end, checkpoints - 1);
    end = middle;
  }
  moves.push_back({Move::Reverse, first, end});
}

}  // namespace

std::vector<Move> binomial_moves(std::size_t stretches, std::size_t checkpoints) {
  std::vector<Move> moves;
  add_moves(moves, 0, stretches, checkpoints);
  return moves;
}

std::size_t count_advances(std::size_t stretches, std::size_t checkpoints) {
  const std::size_t repeats = repeats_for(stretches, checkpoints);
  return repeats == 0 ? 0 : repeats * stretches - reach(checkpoints + 1, repeats - 1);
}

Checkpoints choose_checkpoints(const LoopMemory& loop, std::size_t budget, std::size_t longest_stretch) {
  if (loop.tape == 0 || loop.passes <= std::min(budget / loop.tape, longest_stretch)) return {1, loop.passes};
  const std::size_t shortest = divide_up(loop.passes, kMostStretches);
  Checkpoints best{static_cast<std::size_t>(std::bit_width(loop.passes / shortest)), shortest};
  std::size_t least_repeated = SIZE_MAX;
  for (std::size_t count = 1; count * loop.checkpoint + shortest * loop.tape <= budget; ++count) {
    const std::size_t stretch =
        std::min((budget - count * loop.checkpoint) / loop.tape, std::max(longest_stretch, shortest));
    const std::size_t stretches = divide_up(loop.passes, stretch),
                      repeated = count_advances(stretches, count) * stretch;
    if (repeated < least_repeated) {
      least_repeated = repeated;
      best = {count, stretch};
    }
    if (count >= stretches) break;
  }
  return best;
}

}  // namespace steep::detail::passes
