// Runs a job on the engine that was chosen for it, or in the next best way if that fails.
#pragma once

#include "lib/runtime/evaluate.hpp"
#include "lib/runtime/placement.hpp"
#include "lib/runtime/schedule.hpp"

namespace steep::detail {

/// Tries the whole job on the device, then tiles, and then tiles with the device to itself. The interpreter takes over
/// what the JIT was only preferred for, and turns out to be unable to run. The job is made anew from its roots if an
/// attempt has used it up.
Results run_job(const Decision&, Job&, std::span<Node* const> roots, Destination);

}  // namespace steep::detail
