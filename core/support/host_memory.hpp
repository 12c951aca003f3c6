// Host memory that a CPU device can use in place.
#pragma once

#include <cstddef>
#include <memory>

namespace steep::detail {

using HostMemory = std::shared_ptr<void>;

/// OpenCL's widest type, long16, needs this much.
inline constexpr std::size_t kHostAlignment = 128;

/// Aligned and not cleared. Throws OutOfMemory with the size.
HostMemory allocate_host(std::size_t bytes);

}  // namespace steep::detail
