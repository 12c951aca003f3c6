// What a kernel does for a patch or a scatter. It walks the values, and writes each to the memory of the base.
#pragma once

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

/// Where an element of a patch's values goes, and the test of whether the patch lies inside its base.
struct PatchPlace {
  Position position;
  Value is_inside;
};
PatchPlace place_of_patch(KernelWriter&, Lowering&);

/// Gives false if the lanes of a patch do not lie side by side, so that it needs a body of single elements.
bool write_in_place(KernelWriter&, Lowering&);

/// These stand around all the tasks of a scatter that adds. With few targets, a work-group first adds up its own
/// values.
void open_bins(KernelWriter&);
void close_bins(KernelWriter&);

}  // namespace steep::detail::jit
