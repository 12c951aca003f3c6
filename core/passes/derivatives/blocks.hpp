// Runs the independent paths of a gradient in blocks, so that its memory does not grow with their number.
#pragma once

#include "core/passes/derivatives/pullback.hpp"

namespace steep::detail::passes {

/// What a block may keep. A gather's gradient is added up block by block, so its bits depend on this number.
inline constexpr std::size_t kBlockBytes = std::size_t{1} << 30;

struct Blocks {
  std::size_t paths, each;
  Budget budget;  ///< for all paths, such that a block's share of it fits
};

/// Nothing if what a pullback keeps is small, or if its paths need each other. It must have no unused instructions.
std::optional<Blocks> choose_blocks(const Trace& pullback, const Kept&, Budget);
Trace in_blocks(const Trace& pullback, const Blocks&);

}  // namespace steep::detail::passes
