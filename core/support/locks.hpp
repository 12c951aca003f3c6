// Locks that a forked child never finds held by a thread that it does not have.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace steep::detail {

/// In the order in which they may nest.
enum class Shared { Settings, Graph, Profile };

/// fork() waits until it is free. Nothing may call a driver under it, because a driver's own threads may fork.
std::mutex& mutex_of(Shared);

/// A mutex of four bytes for one object. In a forked child it is free, whoever held it.
class ObjectMutex {
 public:
  bool try_lock() {
    std::uint32_t seen = holder_.load(std::memory_order_relaxed);
    const std::uint32_t own = generation.load(std::memory_order_relaxed);
    return seen != own && holder_.compare_exchange_strong(seen, own, std::memory_order_acquire);
  }
  void lock() {
    while (!try_lock()) holder_.wait(generation.load(std::memory_order_relaxed));
  }
  void unlock() {
    holder_.store(0);
    holder_.notify_one();
  }

  /// 1, and one more in each forked child.
  static inline constinit std::atomic<std::uint32_t> generation{1};

 private:
  std::atomic<std::uint32_t> holder_{0};
};

}  // namespace steep::detail
