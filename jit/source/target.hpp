// What emission needs to know about a device.
#pragma once

#include <cstddef>

namespace steep::detail::jit {

/// The most work items in a group.
inline constexpr std::size_t kLargestGroup = 256;

/// Launch shapes. They change no source and no result, so `steep-info --tune` may search them.
struct Tuning {
  static Tuning defaults(bool gpu) { return gpu ? Tuning{kLargestGroup, 2048, 32} : Tuning{1, 16, 2}; }

  std::size_t group;           ///< work items in a group, unless a team needs more
  std::size_t items_per_unit;  ///< work items that keep one compute unit busy
  std::size_t column_lanes;    ///< the most lanes of a long column that one work item reduces
};

struct Target {
  /// A GPU gets a few elements for each work item. A CPU gets explicit vectors over contiguous
  /// stretches, because CPU drivers do not vectorise kernels that loop or call functions.
  bool gpu = false;
  std::size_t compute_units = 1;
  bool has_device_fence = false;  ///< see DeviceFacts
  unsigned nvidia_capability = 0;
  Tuning tuning = Tuning::defaults(gpu);

  int vector_width() const { return gpu ? 4 : 16; }
};

}  // namespace steep::detail::jit
