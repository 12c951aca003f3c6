// Puts a marker after each window, and waits for the one before it.
#include "jit/device/pacing.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace steep::detail::jit {

void Pacing::restart() {
  const std::lock_guard lock(mutex_);
  end_of_last_window_ = cl::Event();
  window_ = kFirstWindow;
  launches_ = 0;
}

void Pacing::before_launch(cl::CommandQueue& queue) {
  constexpr unsigned kLargestWindow = 128;
  constexpr std::chrono::milliseconds kShortWait(25), kLongWait(100);
  const std::lock_guard lock(mutex_);
  if (++launches_ < window_) return;
  launches_ = 0;
  cl::Event marker;
  check(queue.enqueueMarkerWithWaitList(nullptr, &marker), "queueing a marker");
  check(queue.flush(), "starting the device");
  const cl::Event earlier = std::exchange(end_of_last_window_, marker);
  if (earlier() == nullptr) return;
  const auto start = std::chrono::steady_clock::now();
  check(earlier.wait(), "waiting for the device");
  const auto waited = std::chrono::steady_clock::now() - start;
  if (waited < kShortWait) window_ = std::min(2 * window_, kLargestWindow);
  if (waited > kLongWait) window_ = std::max(static_cast<unsigned>(window_ * kLongWait / waited), 1U);
}

}  // namespace steep::detail::jit
