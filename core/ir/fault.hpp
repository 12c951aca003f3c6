// The code that says which index was outside an array. core/passes/lower_faults.cpp computes it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/ir/attributes.hpp"

namespace steep::detail {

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
