// Along which axes the elements of a result are independent of each other.
#pragma once

#include "core/ir/rules.hpp"

namespace steep::detail {

/// The axes along which an instruction reads its operand k only at its own position.
AxisSet kept_axes(const InstructionView&, std::size_t k);

}  // namespace steep::detail
