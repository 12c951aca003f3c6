// How an index outside an array reaches the read that must throw.
//
// A checked operation runs with clamped or skipped indices, so it never touches other memory. Beside it,
// ordinary operations compute a code for each index, which is 0 for a good one. The largest code is the
// result's fault: a node of one element that everything computed from the result inherits. Faults are
// evaluated with their arrays, so every engine checks every index, whatever it fuses or skips.
#pragma once

#include <algorithm>
#include <cstdint>

namespace steep::detail {

enum class Checked : std::uint8_t { Gather = 1, Scatter, Width, Height, Depth, Batch, SobolDimension };

/// A code holds, from the top, 3 bits for what was checked, 29 for the extent and 32 for the index. The
/// numbers saturate; they serve only the message.
struct FaultCode {
  static constexpr std::uint64_t kLargestExtent = (1U << 29) - 1;

  /// The code without its index.
  static constexpr std::uint64_t prefix(Checked what, std::uint64_t extent) {
    return static_cast<std::uint64_t>(what) << 61 | std::min(extent, kLargestExtent) << 32;
  }

  Checked what() const { return static_cast<Checked>(bits >> 61); }
  std::uint64_t extent() const { return bits >> 32 & kLargestExtent; }
  std::int32_t index() const { return static_cast<std::int32_t>(bits); }

  std::uint64_t bits;
};

/// Throws the IndexError that a code other than 0 stands for.
[[noreturn]] void throw_fault(FaultCode);

}  // namespace steep::detail
