// The entry point of every test program.
#include <gmock/gmock.h>

#include <cstdlib>

#include "core/passes/passes.hpp"

int main(int argc, char** argv) {
  // Counts of builds must not depend on earlier runs, and tests must leave the user's cache alone.
  setenv("STEEP_CACHE_DIR", "off", 0);
  // Nor on a race with a build in the background. The tests of that turn it on.
  setenv("STEEP_STAND_IN", "off", 0);
  steep::detail::passes::settings().verifies = true;
  testing::InitGoogleMock(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  return RUN_ALL_TESTS();
}
