// Finds the values of a process's tape that are its parts of arrays that are split along X.
//
// A width cannot tell, since a stretch may be as long as a parameter. So it starts from the operands of the global
// reductions, and spreads through each operation that keeps its operands' columns apart, in both directions.
#pragma once

#include <map>

#include "core/ir/primitives.hpp"
#include "core/passes/derivatives/activity.hpp"

namespace steep::detail::mpi {

/// For each instruction of a trace, and of its loops.
struct SplitValues {
  std::vector<bool> is_split, is_active;
  std::map<Id, SplitValues> loops;
};

SplitValues find_split_values(const Trace& body, const passes::Ends&);

/// Whether each column of the result needs only that column of the operands for which `keeps_columns_of` holds, and the
/// transpose does not depend on the width either.
bool keeps_columns(const InstructionView&);
bool keeps_columns_of(const InstructionView&, std::size_t operand);

}  // namespace steep::detail::mpi
