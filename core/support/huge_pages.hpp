// Asks for huge pages, since first touches of small ones can cost more than the work that fills them.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace steep::detail {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// For memory that has not been touched yet. It is only a hint.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace steep::detail
