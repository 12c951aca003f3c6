// A scan that reads each element of a long line once, on a GPU whose work-groups may wait for each other.
#pragma once

#include <vector>

#include "core/ir/type.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

struct KernelWriter;

/// Whether the device and the current stage suit it. The lines must lie along the fastest axis.
bool can_scan_in_tiles(const KernelWriter&, const Workload&);
void write_scan_in_tiles(KernelWriter&, const Workload&);

struct ScanLaunches {
  std::vector<Geometry> geometries;  ///< none if the lines are too short, or the kernel allows only small groups
  std::size_t scratch_bytes = 0;
};
ScanLaunches launches_of_scan_in_tiles(const Split& lines, Type, const Target&, std::size_t largest_group);

}  // namespace steep::detail::jit
