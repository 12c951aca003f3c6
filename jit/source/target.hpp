// What emission needs to know about a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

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

/// How a kernel runs a loop that its elements cannot run alone. See jit/plan/ways.hpp.
enum class LoopWay : std::uint8_t { InWorkItem, InOneLaunch, Replayed };

/// For tests and benchmarks. None of these changes a result.
struct LoopSettings {
  std::optional<LoopWay> way = {};  ///< is taken wherever it can be, whatever the sizes, and no other but replay
  std::size_t groups = 0;           ///< if not 0, so many share each launch of several stages, even on a CPU
  std::size_t patience = 1 << 20;   ///< how often a work-group looks for the others before it gives up
  std::size_t passes = 0;           ///< if not 0, the most in one launch
};

struct Target {
  /// A GPU gets a few elements for each work item. A CPU gets explicit vectors over contiguous
  /// stretches, because CPU drivers do not vectorise kernels that loop or call functions.
  bool gpu = false;
  std::size_t compute_units = 1;
  bool has_device_fence = false;  ///< see DeviceFacts
  unsigned nvidia_capability = 0;
  Tuning tuning = Tuning::defaults(gpu);

  LoopSettings loops = {};
  std::size_t argument_bytes = 1024;          ///< that a kernel may take
  std::size_t local_memory = 32768;           ///< in bytes, for a work-group
  std::size_t cache_bytes = 1 << 25;          ///< of the last level
  std::size_t largest_group = kLargestGroup;  ///< that the device allows
  bool can_merge_launches = true;             ///< the driver can be trusted with barriers in loops
  bool fills_groups = false;  ///< all work-groups have the largest size, as the stages of one launch need

  /// Whether the work-groups of a launch may wait for each other. A CPU's would take each other's cores.
  bool lets_groups_meet() const { return has_device_fence && (loops.groups > 1 || (gpu && nvidia_capability != 0)); }
  /// Whether a scan's tiles may wait for earlier ones. A single work-group waits for nothing, so a test can ask for one
  /// on any device.
  bool lets_scans_look_back() const { return gpu && (lets_groups_meet() || loops.groups == 1); }
  int vector_width() const { return gpu ? 4 : 16; }
};

}  // namespace steep::detail::jit
