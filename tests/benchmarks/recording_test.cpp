// The clock behind the whole programs' recording time runs only outside evaluations and reads.
#include <gtest/gtest.h>

#include <chrono>
#include <steep/steep.hpp>
#include <thread>

#include "core/support/profile.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using steep::detail::profile::RecordingClock;

TEST(RecordingTime, LeavesOutEachEvaluationAndTheWaitAfterIt) {
  const steep::UseEngine engine(steep::Engine::Interpreter);
  int waits = 0;
  const auto start = std::chrono::steady_clock::now();
  const RecordingClock clock([&] {
    ++waits;
    std::this_thread::sleep_for(20ms);
  });
  std::this_thread::sleep_for(5ms);
  const steep::Arrayf32 a = steep::make({1.F, 2.F}) + 1;
  EXPECT_EQ(waits, 0);
  eval(a);
  EXPECT_EQ(sum(a).read_scalar(), 5);
  EXPECT_EQ(waits, 2);

  const std::chrono::nanoseconds recording(clock.nanoseconds());
  EXPECT_GE(recording, 5ms);
  EXPECT_LE(recording, std::chrono::steady_clock::now() - start - 40ms);
}

}  // namespace
}  // namespace bench
