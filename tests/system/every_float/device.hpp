// Hashes of a function's results for every f32, by which a device is compared with the host.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace steep::test {

/// A block is so many numbers with consecutive bits.
inline constexpr std::uint32_t kBlock = 1 << 12, kBlocks = 1 << 20;

/// A block's hash is the sum of these, modulo 2^32. The factor is odd, so one wrong result always shows.
inline std::uint32_t hash_term(std::uint32_t argument_bits, std::uint32_t result_bits) {
  return result_bits * (2 * argument_bits + 1);
}
inline constexpr std::uint32_t kBitsOfAnyNan = 0x7fc00000;

/// The hash of every `stride`th block, from the JIT's helper of this name.
std::vector<std::uint32_t> hashes_on_device(std::string_view function, std::uint32_t stride);

}  // namespace steep::test
