// The arrays that this thread has assigned to variables lately, such as the state of a host loop.
#pragma once

#include <vector>

#include "lib/trace/node.hpp"

namespace steep::detail {

/// Keeps nothing alive.
void note_assigned(Node&);
/// Those that a user still holds and that are not stored, oldest first.
std::vector<NodeRef> pending_variables();

}  // namespace steep::detail
