// Chooses where a computation that does not fit its memory keeps its state, and what it computes again.
//
// It is cut into stretches that are short enough to be taped whole. Their order follows the binomial rule of Griewank
// and Walther (Algorithm 799, ACM TOMS 26, 2000), which repeats the fewest stretches for a number of checkpoints.
#pragma once

#include <cstddef>
#include <vector>

namespace steep::detail::passes {

struct Move {
  enum Kind {
    Advance,  ///< from the checkpoint before the stretch `first`, to a new one before `end`
    Reverse,  ///< tapes the stretch `first` from its checkpoint, which is then free, and goes back through it
  } kind;
  std::size_t first, end;
};

/// The first checkpoint is the starting state.
std::vector<Move> binomial_moves(std::size_t stretches, std::size_t checkpoints);
/// How many stretches those advance through.
std::size_t count_advances(std::size_t stretches, std::size_t checkpoints);

struct Checkpoints {
  std::size_t count;
  std::size_t stretch;  ///< in passes
};

/// What a loop would keep, in bytes.
struct LoopMemory {
  std::size_t passes;
  std::size_t tape;  ///< for each pass
  std::size_t checkpoint;
};

/// The choice that repeats the fewest passes within a budget. If none fits, one that takes little memory.
Checkpoints choose_checkpoints(const LoopMemory&, std::size_t budget, std::size_t longest_stretch);

}  // namespace steep::detail::passes
