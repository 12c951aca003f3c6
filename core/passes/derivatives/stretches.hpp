// Cuts a body into stretches, such that what the backward phase needs of any one of them fits a budget.
#pragma once

#include <map>
#include <vector>

#include "core/passes/derivatives/reversed_loop.hpp"

namespace steep::detail::passes {

struct Stretches {
  std::vector<Id> starts;  ///< and then the end of the last
  std::size_t checkpoints = 1;
  std::size_t bytes = 0;                            ///< that they keep
  std::map<Id, std::size_t> budgets_of_loops = {};  ///< for those that have a limit
};

/// The active loops of a body, by their Ids.
using ReversedLoops = std::map<Id, ReversedLoop>;

/// For each instruction, the bytes that keeping its value would take. That is 0 for what is in memory anyway, or would
/// sooner be computed again.
std::vector<std::size_t> bytes_if_kept(const Trace&);

/// `weights` are the bytes that each instruction would keep.
Stretches cut_into_stretches(const Trace& body, std::vector<std::size_t> weights, const ReversedLoops&,
                             std::size_t budget);

}  // namespace steep::detail::passes
