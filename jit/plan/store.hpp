// Decides which values go to memory. All others are recomputed inside the kernels that need them.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// For each instruction, whether it has a buffer.
std::vector<bool> choose_stored(const Program&);

}  // namespace steep::detail::jit
