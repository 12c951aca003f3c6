// Finds the unrolled passes of the host loops that a kernel can run, for core/passes/roll.cpp.
#pragma once

#include <functional>
#include <vector>

#include "core/passes/periods.hpp"

namespace steep::detail::passes {

/// Repetitions that do not overlap, in order, whose passes differ only in their numbers.
/// Of nested ones, it gives the inner. `last_use` is from last_uses().
/// Without `is_wanted`, it finds those that can run by element. With it, it finds those whose passes need whole arrays,
/// and offers the first few passes of each.
std::vector<Repetition> find_repetitions(const Trace&, const std::vector<Id>& last_use,
                                         const std::function<bool(const Repetition&)>& is_wanted = {});

/// The same for all loops that are too long for one kernel, whatever their bodies do.
std::vector<Repetition> find_long_repetitions(const Trace&, const std::vector<Id>& last_use);

}  // namespace steep::detail::passes
