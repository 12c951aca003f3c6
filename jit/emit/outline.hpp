// The steps of a plan before they have kernels: what each gives, and what becomes of its operands' memory.
#pragma once

#include <vector>

#include "jit/emit/plan.hpp"
#include "jit/plan/fuse.hpp"

namespace steep::detail::jit {

std::vector<Step> outline_steps(const Program&, const Fusion&);

/// The operands that a stage's stores may replace, if nothing needs them afterwards.
std::vector<Id> spare_operands(const Program&, const Stage&);

}  // namespace steep::detail::jit
