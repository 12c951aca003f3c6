// Compares a result in tiles with the interpreter's.
#pragma once

#include "tests/support/engines.hpp"

namespace steep::test {

class InTiles : public OnJit {
 protected:
  ~InTiles() override { init(); }

  template <class Compute>
  static void expect_same_bits_in_tiles(Compute compute) {
    const std::vector<std::uint64_t> expected = bits_on(Engine::Interpreter, compute);
    Options options;
    options.memory_limit = 256 << 10;
    init(options);
    reset_stats();
    EXPECT_EQ(bits_on(Engine::Jit, compute), expected);
    EXPECT_LE(stats().peak_device_bytes, options.memory_limit);
    EXPECT_GT(stats().launches, 4U);
  }
};

}  // namespace steep::test
