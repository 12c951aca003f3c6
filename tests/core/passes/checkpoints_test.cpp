// The order in which stretches are reversed, against a search of all orders.
#include "core/passes/derivatives/checkpoints.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>

namespace steep::detail::passes {
namespace {

constexpr std::size_t kManyStretches = 60, kManyCheckpoints = 7;

/// The fewest stretches to advance through, by checkpoints and then by stretches.
std::vector<std::vector<std::size_t>> fewest_advances() {
  std::vector fewest(kManyCheckpoints + 1, std::vector<std::size_t>(kManyStretches + 1, SIZE_MAX / 4));
  for (std::size_t checkpoints = 0; checkpoints <= kManyCheckpoints; ++checkpoints) {
    fewest[checkpoints][1] = 0;
    for (std::size_t stretches = 2; stretches <= kManyStretches && checkpoints > 0; ++stretches) {
      std::size_t& best = fewest[checkpoints][stretches];
      for (std::size_t first = 1; first < stretches; ++first)
        best = std::min(best, first + fewest[checkpoints - 1][stretches - first] + fewest[checkpoints][first]);
    }
  }
  return fewest;
}

/// Follows the moves, and gives the stretches that they advance through.
std::size_t follow_moves(std::size_t stretches, std::size_t checkpoints) {
  std::vector<std::size_t> held{0};
  std::size_t advances = 0, left = stretches;
  for (const Move& move : binomial_moves(stretches, checkpoints)) {
    EXPECT_EQ(move.first, held.at(held.size() - 1));
    if (move.kind == Move::Advance) {
      EXPECT_LE(held.size(), checkpoints);
      held.push_back(move.end);
      advances += move.end - move.first;
    } else {
      EXPECT_EQ(move.first, --left);
      held.pop_back();
    }
  }
  EXPECT_EQ(left, 0U);
  return advances;
}

TEST(BinomialMoves, ReverseEachStretchInTurnAndRepeatTheFewest) {
  const auto fewest = fewest_advances();
  for (std::size_t checkpoints = 1; checkpoints <= kManyCheckpoints; ++checkpoints) {
    for (std::size_t stretches = 1; stretches <= kManyStretches; ++stretches) {
      SCOPED_TRACE(testing::Message() << stretches << " stretches, " << checkpoints << " checkpoints");
      EXPECT_EQ(follow_moves(stretches, checkpoints), fewest[checkpoints][stretches]);
      EXPECT_EQ(count_advances(stretches, checkpoints), fewest[checkpoints][stretches]);
    }
  }
}

TEST(ChosenCheckpoints, FitTheirBudget) {
  const LoopMemory loop{.passes = 5000, .tape = 16, .checkpoint = 32};
  EXPECT_EQ(choose_checkpoints(loop, loop.passes * loop.tape, SIZE_MAX).stretch, loop.passes);
  for (std::size_t budget = 200; budget < loop.passes * loop.tape; budget *= 3) {
    const Checkpoints chosen = choose_checkpoints(loop, budget, SIZE_MAX);
    EXPECT_LE(chosen.count * loop.checkpoint + chosen.stretch * loop.tape, budget);
  }
}

}  // namespace
}  // namespace steep::detail::passes
