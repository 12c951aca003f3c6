// Decides when the interpreter stands in for the JIT, because a job's kernels are not built yet.
//
// The scheduler has given the job to the JIT. This looks at caches and at a thread that builds, so it applies only
// under Engine::Auto, and to a job with the same bits on both engines.
#pragma once

#include <optional>
#include <string_view>

#include "lib/runtime/placement.hpp"
#include "lib/runtime/schedule.hpp"

namespace steep::detail {

/// A first test, which takes no time for each operation.
bool may_stand_in(const Decision&, const Job&);

/// For a job that would have to wait for a build. Interprets it, and has its kernels built meanwhile if that can pay.
/// It gives nothing if the job had better wait, and throws Interrupted if the kernels are ready first. `read` is the
/// node that the host waits for, or null.
std::optional<Results> stand_in(const JitPtr&, Job&, const Node* read);

/// The latest stand-in that any input of a job comes from; see Storage::last_stand_in.
std::uint64_t last_stand_in_of(const Job&);

/// Ends the builds in the background, and forgets which jobs have been seen.
void forget_stand_ins();

}  // namespace steep::detail
