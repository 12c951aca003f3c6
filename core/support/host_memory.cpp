// Allocates aligned host memory.
#include "core/support/host_memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <steep/detail/value.hpp>
#include <steep/error.hpp>

#include "core/support/huge_pages.hpp"

namespace steep::detail {
namespace {

/// The system may promise more than it has, and kill the process when that is touched.
std::size_t physical_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

[[noreturn]] void refuse(std::size_t bytes) {
  throw OutOfMemory(
      fmt::format("out of host memory: {} bytes were needed, and the machine has {}", bytes, physical_bytes()));
}

}  // namespace

void with_host_memory(std::size_t bytes, void (*allocate)(void*), void* state) {
  if (bytes > physical_bytes()) refuse(bytes);
  try {
    allocate(state);
  } catch (const std::bad_alloc&) {
    refuse(bytes);
  }
}

HostMemory allocate_host(std::size_t bytes) {
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (bytes > physical_bytes() ||
      posix_memalign(&memory, huge ? kHugePage : kHostAlignment, std::max<std::size_t>(bytes, 1)) != 0) {
    refuse(bytes);
  }
  // First touches, and later TLB misses, dominate a pass over a large array in small pages.
  if (huge) prefer_huge_pages(memory, bytes);
  return {memory, [](void* block) { std::free(block); }};
}

}  // namespace steep::detail
