// Decides which values go to memory. All others are recomputed inside the kernels that need them.
#pragma once

#include <vector>

#include "core/ir/loops.hpp"
#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// Whether an instruction reads operand k only at its own position.
bool reads_in_place(const Program&, Id, std::size_t k);

/// For each instruction, whether it has a buffer. Inputs, outputs and collective results always do.
std::vector<bool> choose_stored(const Program&, const Loops&);

}  // namespace steep::detail::jit
