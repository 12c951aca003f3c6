// Removes the definitions that no statement needs, and the branches that are never taken.
//
//     v0 = a * b;  v1 = v0 + c;  out[i] = c;      becomes      out[i] = c;
#pragma once

#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

/// The last step before printing. No statement may be added afterwards.
void remove_unused_code(Code&);

}  // namespace steep::detail::jit
