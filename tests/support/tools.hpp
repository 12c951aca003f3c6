// For tests that need something that a system may lack.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

/// Ends the test, and says why. CI must have everything, so there this is a failure.
#define STEEP_SKIP_OUTSIDE_CI(why)                     \
  do {                                                 \
    if (std::getenv("CI") != nullptr) FAIL() << (why); \
    GTEST_SKIP() << (why);                             \
  } while (false)
