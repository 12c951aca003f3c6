// Compiles xxHash from its header, so that users link nothing for it.
#include "core/support/hash.hpp"

#define XXH_INLINE_ALL
// GCC cannot inline at -Og what the header would force it to, and the sanitizers build at that level.
#define XXH_NO_INLINE_HINTS 1
#include <xxhash.h>

namespace steep::detail {

std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data, size, seed);
}

}  // namespace steep::detail
