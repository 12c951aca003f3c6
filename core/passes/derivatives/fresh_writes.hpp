// Finds where a loop only collects a result from each pass, as in `record(receivers, t) = ...`.
//
// Going back through such a write would clear its box in the cotangent, for the passes before it. None of them reads
// that box, so the way back can leave the cotangent as it is, and spare a launch in each pass.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::passes {

/// The Updates of a loop's body that replace another box in each pass, in a carry that the body does not read and whose
/// first value is not active.
std::vector<Id> find_fresh_writes(const Trace& around, Id loop, const Trace& body, const std::vector<bool>& active);

}  // namespace steep::detail::passes
