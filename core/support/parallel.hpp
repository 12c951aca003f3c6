// A few threads for moving large blocks of host memory, which one core cannot do at the memory's speed.
#pragma once

#include <cstddef>
#include <functional>

namespace steep::detail {

inline constexpr std::size_t kMostCopyThreads = 8;

/// How many threads are worth starting to move this many bytes.
std::size_t copy_threads(std::size_t bytes);
/// Runs `work(0)` to `work(count - 1)` at once, and rethrows the first exception.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);
void copy_bytes(void* to, const void* from, std::size_t bytes);

}  // namespace steep::detail
