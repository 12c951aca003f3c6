// Hashes bytes, for cache keys and checksums.
#pragma once

#include <cstddef>
#include <cstdint>

namespace steep::detail {

/// xxHash's XXH3, whose value is the same in every process and on every machine. It is not cryptographic.
/// To hash several parts, give the hash of each as the seed of the next.
std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed = 0);

}  // namespace steep::detail
