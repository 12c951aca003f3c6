// Starts threads at one moment.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <latch>
#include <steep/runtime.hpp>
#include <thread>
#include <vector>

namespace steep::test {

inline constexpr int kThreads = 8;

/// Runs `work(k)` for each k below kThreads, each on a thread of its own, and waits for them all.
inline void together(Engine engine, const std::function<void(int)>& work) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int k = 0; k < kThreads; ++k) {
    threads.emplace_back([&, k] {
      const UseEngine scope(engine);
      start.arrive_and_wait();
      EXPECT_NO_THROW(work(k));
    });
  }
}

}  // namespace steep::test
