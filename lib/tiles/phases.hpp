// Runs a trace whose arrays stay in host memory, because they do not fit the device or are hardly touched.
#pragma once

#include "jit/engine/engine.hpp"

namespace steep::detail::tiles {

/// Whether an instruction changes a few elements of a large Input, which is then better done on the host.
bool is_patch(const Trace&, Id);

/// Gives one array for each output. What cannot be tiled is interpreted, or throws OutOfMemory without `may_interpret`.
std::vector<HostMemory> run_in_phases(jit::Engine&, const Trace&, std::span<const HostMemory> inputs,
                                      bool may_interpret);

}  // namespace steep::detail::tiles
