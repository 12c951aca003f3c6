// Decides which values go to memory. All others are recomputed inside the kernels that need them.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// For each instruction, whether it has a buffer.
/// A work item that has one position along `independent` repeats nothing when it broadcasts along those axes.
std::vector<bool> choose_stored(const Program&, bool shares_kernel, AxisSet independent);

/// Whether it is a matrix product that has a kernel of its own. With `shares_kernel`, all the Program's
/// stages are meant for one kernel.
bool runs_in_tiles(const Operation&, bool shares_kernel);
/// Whether it is a scatter or a small update that is applied to the buffer of its base.
bool is_written_in_place(const Program&, const std::vector<bool>& stored, Id);

}  // namespace steep::detail::jit
