// Works out on the host the single integers of a trace, so that a tile knows which part of an array it reads.
#pragma once

#include <span>

#include "core/ir/program.hpp"
#include "core/support/host_memory.hpp"

namespace steep::detail::tiles {

/// The trace with a Constant for each single integer that follows from its counter, constants and other such inputs.
Trace with_known_integers(const Trace&, std::span<const HostMemory> inputs);

}  // namespace steep::detail::tiles
