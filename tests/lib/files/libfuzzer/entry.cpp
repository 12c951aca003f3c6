// libFuzzer's entry point. Each fuzzer's build names its check in STEEP_FUZZ_CHECK.
#include <cstddef>
#include <cstdint>

#include "tests/lib/files/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  steep::test::STEEP_FUZZ_CHECK(std::string(data, data + size));
  return 0;
}
