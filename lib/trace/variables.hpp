// What this thread has recorded lately and may read later: a host loop's state, and the results kept from its passes.
#pragma once

#include <span>
#include <vector>

#include "lib/trace/node.hpp"

namespace steep::detail {

/// Keeps nothing alive.
void note_assigned(Node&);
/// Those that a user still holds and that are not stored, oldest first.
std::vector<NodeRef> pending_variables();

/// For a view or a reduction that is much smaller than its source. It keeps nothing alive either.
void note_small_read(Node&);
/// Those whose orders lie in a range, oldest first. Some may be stored or dead. It is valid until the next note.
std::span<const Watch> small_reads(std::uint64_t earliest, std::uint64_t latest);

}  // namespace steep::detail
