// Copies the work of a trace for one block of its paths.
#pragma once

#include "core/ir/rewriter.hpp"
#include "core/passes/derivatives/paths.hpp"

namespace steep::detail::passes {

struct Block {
  std::size_t paths;  ///< of all blocks
  std::size_t count;
  Id first;  ///< a single I64
};

/// For an instruction whose Share is not Whole. What stands for an operand that is by path must be that block of it,
/// and for any other all of it.
void write_for_block(Rewriter&, const std::vector<Share>&, Id, const Block&);

}  // namespace steep::detail::passes
