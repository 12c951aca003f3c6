// Runs tiles on a device one after another, and moves the next one's inputs and the last one's outputs meanwhile.
#pragma once

#include "jit/engine/engine.hpp"
#include "lib/tiles/tiling.hpp"

namespace steep::detail::tiles {

/// A region as one stretch of host memory, which is a copy unless it lies so in `memory`.
HostMemory packed(const Region&, const HostMemory& memory);

/// Runs a part on the host. Its regions name positions in `arrays`.
std::vector<HostMemory> interpret(const Part&, std::span<const HostMemory> arrays);

/// `arrays` has host memory for each instruction that is in it. Gives one array for each of a tile's targets, with
/// `results` elements for each segment.
std::vector<HostMemory> stream(jit::Engine&, const Tiling&, std::span<const HostMemory> arrays, std::size_t results);

}  // namespace steep::detail::tiles
