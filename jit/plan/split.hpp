// Cuts a trace into pieces, so that kernels and their argument lists stay bounded, and a host loop is planned once.
#pragma once

#include <cstddef>
#include <vector>

#include "jit/plan/piece.hpp"

namespace steep::detail::jit {

/// Some neighbouring pieces, which run in turn, `passes` times over. A replayed host loop is one round, with the pieces
/// of one pass. Any other piece is a round by itself, of one pass.
struct Round {
  std::size_t first_piece, end_piece;
  Id passes;
};

/// Arrays pass between the pieces under their Ids in the whole trace.
struct Pieces {
  Trace whole;
  std::vector<Piece> list;
  std::vector<Round> rounds;
  std::vector<std::uint32_t> readers;  ///< how often a piece takes each array, plus one for each output that it is
  bool is_uncut = false;               ///< its one piece is the whole trace, as it was
};

/// About 500 simple operations, or 40 arrays.
inline constexpr unsigned kPieceWeight = 512;

/// More, if a loop makes its kernel large anyway. The first passes, which often differ, can then stay with it.
unsigned piece_weight_for(const Program&);

struct SplitOptions {
  unsigned most_weight = kPieceWeight;
  // These three are for the body of a replayed loop.
  bool is_body = false;
  std::size_t carries = 0;  ///< its first arrays, which a pass may overwrite
  Id test = kNone;          ///< a piece ends with it
};

/// A trace that needs no cut stays as it is, unless it is a body.
Pieces split(Trace, const SplitOptions& = {});
Pieces in_one_piece(Trace);

}  // namespace steep::detail::jit
