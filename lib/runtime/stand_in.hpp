// Decides when the interpreter stands in for the JIT, because a job's kernels are not built yet.
//
// The scheduler has given the job to the JIT. This looks at caches and at a thread that builds, so it applies only
// under Engine::Auto, and to a job with the same bits on both engines.
#pragma once

#include <optional>

#include "lib/runtime/context.hpp"
#include "lib/runtime/placement.hpp"

namespace steep::detail {

/// Runs a job with its kernels if they are at hand. Otherwise it interprets the job, and has them built meanwhile if
/// that can pay. It gives nothing, and leaves the job as it was, if that had better go the plain way, and wait for any
/// build. `read` is the node that the host waits for, or null.
std::optional<Results> run_without_waiting(const JitPtr&, Job&, const Node* read);

/// The latest stand-in that any input of a job comes from; see Storage::last_stand_in.
std::uint64_t last_stand_in_of(const Job&);

/// Ends the builds in the background, and forgets which jobs have been seen.
void forget_stand_ins();

}  // namespace steep::detail
