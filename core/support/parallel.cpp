// Starts threads for one copy at a time, so that none is left running at exit or across a fork.
#include "core/support/parallel.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

namespace steep::detail {

std::size_t copy_threads(std::size_t bytes) {
  constexpr std::size_t kLeastEach = std::size_t{4} << 20;
  if (bytes < 2 * kLeastEach) return 1;
  return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1,
                                 std::min(kMostCopyThreads, bytes / kLeastEach));
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  // Where no thread can be started, the work is deferred to this one.
  for (std::size_t k = 1; k < count; ++k)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, k));
  work(0);
  for (std::future<void>& other : others) other.get();
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  const std::size_t threads = copy_threads(bytes);
  if (threads == 1) {
    if (bytes != 0) std::memcpy(to, from, bytes);
    return;
  }
  in_parallel(threads, [&](std::size_t k) {
    const std::size_t begin = bytes / threads * k, end = k + 1 == threads ? bytes : begin + bytes / threads;
    std::memcpy(static_cast<std::byte*>(to) + begin, static_cast<const std::byte*>(from) + begin, end - begin);
  });
}

}  // namespace steep::detail
