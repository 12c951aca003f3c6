// Finds the instructions that some values need. A loop needs only the operands that reach its live results.
#pragma once

#include <span>
#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::passes {

/// An instruction that `is_known` may be live, but needs nothing. That list may be empty.
std::vector<bool> find_live(const Program&, std::span<const Id> roots, const std::vector<bool>& is_known = {});
inline std::vector<bool> find_live(const Program& program) { return find_live(program, program.outputs); }

/// The Results of a loop that are live and not known.
std::vector<Id> live_results(const Program&, Id loop, const std::vector<bool>& live,
                             const std::vector<bool>& is_known = {});

}  // namespace steep::detail::passes
