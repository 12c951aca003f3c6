// A scan that reads each element of a long line once, on a GPU whose work-groups may wait for each other.
#pragma once

#include <vector>

#include "core/ir/program.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

struct KernelWriter;
struct Nest;

/// Whether a stage with one of Ways::long_scans suits it. The lines must lie along the fastest axis.
bool can_scan_in_tiles(const Nest&, Id stage, const Target&);
void write_scan_in_tiles(KernelWriter&, const Workload&);

struct ScanLaunches {
  std::vector<Geometry> geometries;
  std::size_t scratch_bytes = 0;
};
ScanLaunches launches_of_scan_in_tiles(const Split& lines, Type, const Target&);

}  // namespace steep::detail::jit
