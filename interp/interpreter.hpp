// The reference engine: plain loops over a trace, a chunk at a time.
#pragma once

#include <span>
#include <vector>

#include "core/ir/program.hpp"
#include "core/support/host_memory.hpp"

namespace steep::detail::interp {

/// Gives one array for each output. The trace is as it was recorded; only the JIT rolls host loops.
std::vector<HostMemory> run(const Trace&, std::span<const HostMemory> inputs);

}  // namespace steep::detail::interp
