// Computes a chunk of any primitive that fuses.
#pragma once

#include "interp/chunk.hpp"

namespace steep::detail::interp {

void compute(const Chunk&);

}  // namespace steep::detail::interp
