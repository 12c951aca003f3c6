// Chooses what a loop keeps of each pass for the way back. All else is computed again from that.
#pragma once

#include "core/passes/derivatives/pullback.hpp"

namespace steep::detail::passes {

/// Instructions of the body: what its slopes read, or if that is larger, the carries or parts of them that it follows
/// from.
std::vector<Id> choose_taped(const Trace& body, std::size_t carries, const Pullback&);
/// The bytes of the carries from which the loop can compute those values.
std::size_t checkpoint_bytes(const Trace& body, std::size_t carries, std::vector<Id> taped);

}  // namespace steep::detail::passes
