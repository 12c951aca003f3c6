// The interpreter's entry for each view.
#pragma once

#include "core/ir/primitives.hpp"
#include "interp/chunk.hpp"

namespace steep::detail::interp {

void entry(prim::Reshape, const Chunk&);
void entry(prim::Swap, const Chunk&);
void entry(prim::Slice, const Chunk&);
void entry(prim::Wrap, const Chunk&);
void entry(prim::Clamp, const Chunk&);
void entry(prim::Gather, const Chunk&);
void entry(prim::Unstack, const Chunk&);
void entry(prim::Stack, const Chunk&);

}  // namespace steep::detail::interp
