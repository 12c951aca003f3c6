// The small results that this thread has taken from large arrays, such as a row from each pass of a time loop.
// lib/trace/keep.cpp computes them along with their sources, which they would otherwise keep alive.
#pragma once

#include <span>

#include "lib/trace/node.hpp"

namespace steep::detail {

/// For a view or a reduction that is much smaller than its source. It keeps nothing alive.
void note_small_read(Node&);
/// Those whose orders lie in a range, oldest first. Some may be stored or dead. It is valid until the next note.
std::span<const Watch> small_reads(std::uint64_t earliest, std::uint64_t latest);

}  // namespace steep::detail
