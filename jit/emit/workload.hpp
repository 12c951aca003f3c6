// Picks the frame that suits a stage.
#pragma once

#include "jit/emit/geometry.hpp"
#include "jit/plan/nest.hpp"

namespace steep::detail::jit {

/// As far as the stage tells by itself. What it shares with other stages or work items is the caller's to add.
Workload workload_of(const Nest&, Id stage, const Target&);

}  // namespace steep::detail::jit
