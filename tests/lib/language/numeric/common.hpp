// What the tests of <steep/numeric.hpp> share.
#pragma once

#include <algorithm>
#include <steep/numeric.hpp>

#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {

inline constexpr std::array kEdges{Edge::Zero, Edge::Clamp, Edge::Wrap};

/// The position that an index reads along an axis of `length`, or -1 if it reads 0.
inline int position_read(int index, std::size_t length, Edge edge) {
  const auto n = static_cast<int>(length);
  if (edge == Edge::Wrap) return (index % n + n) % n;
  if (edge == Edge::Clamp) return std::clamp(index, 0, n - 1);
  return index >= 0 && index < n ? index : -1;
}

/// An array whose reads throw IndexError.
inline Arrayf32 faulty(const Shape& shape) { return spread(gather(ones_f32(2), make({2})), shape); }

inline void expect_fault(const auto& array) {
  expect_error<IndexError>([&] { return array.to_vector(); }, "the index 2 is outside");
}

/// On a device that is too small for its arrays, the JIT must give the interpreter's bits.
template <class Compute>
void expect_tiles_agree(Compute compute) {
  constexpr std::size_t kLimit = 256 << 10;
  const std::vector<std::uint64_t> expected = bits_on(Engine::Interpreter, compute);
  const MemoryLimit limit(kLimit);
  reset_stats();
  EXPECT_EQ(bits_on(Engine::Jit, compute), expected);
  EXPECT_LE(stats().peak_device_bytes, kLimit);
  EXPECT_GT(stats().launches, 2U);
}

}  // namespace steep::test
