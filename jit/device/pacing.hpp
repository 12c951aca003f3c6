// Keeps the queue short, so that little work is left when a host language interrupts an evaluation.
#pragma once

#include <mutex>

#include "jit/device/opencl.hpp"

namespace steep::detail::jit {

/// Lets the host run at most two windows of launches ahead of the device. Slow kernels get a smaller window.
class Pacing {
 public:
  /// For each evaluation, whose kernels may be far slower than those of the last.
  void restart();
  void before_launch(cl::CommandQueue&);

 private:
  static constexpr unsigned kFirstWindow = 4;

  std::mutex mutex_;
  cl::Event end_of_last_window_;
  unsigned window_ = kFirstWindow, launches_ = 0;
};

}  // namespace steep::detail::jit
