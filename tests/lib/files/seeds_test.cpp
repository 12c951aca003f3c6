// Replays the fuzzers' seeds, whole and damaged, without a fuzzer.
#include <gtest/gtest.h>

#include "tests/lib/files/properties.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

void replay(const std::string& folder, bool (*check)(const std::string&)) {
  int seeds = 0;
  for (const auto& file : std::filesystem::directory_iterator(STEEP_SEEDS "/" + folder)) {
    SCOPED_TRACE(file.path());
    const std::string seed = read_file(file);
    EXPECT_TRUE(check(seed));
    for (std::size_t k = 0; k < seed.size(); ++k) {
      EXPECT_NO_THROW(check(seed.substr(0, k))) << "cut at byte " << k;
      for (const char byte : {'\0', '9', '\xFF'})
        EXPECT_NO_THROW(check(std::string(seed).replace(k, 1, 1, byte))) << "changed at byte " << k;
    }
    ++seeds;
  }
  EXPECT_GT(seeds, 0);
}

TEST(Seeds, DamagedMatricesLoadSoundlyOrAreRefused) { replay("matrix_market", check_matrix_market); }
TEST(Seeds, DamagedArraysLoadSoundlyOrAreRefused) { replay("npy", check_npy); }

}  // namespace
}  // namespace steep::test
