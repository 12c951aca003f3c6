// The reference engine: plain loops over a trace, a chunk at a time.
#pragma once

#include <span>
#include <vector>

#include "core/ir/program.hpp"
#include "core/support/host_memory.hpp"

namespace steep::detail::interp {

/// Takes a lowered trace, and gives one array for each output. It may write over the inputs at the `lent` positions,
/// and puts their elements back if it throws.
std::vector<HostMemory> run(Trace, std::span<const HostMemory> inputs, std::span<const std::size_t> lent = {});

/// Reads a single truth value.
inline bool holds(const HostMemory& mask) { return *static_cast<const bool*>(mask.get()); }

}  // namespace steep::detail::interp
