// exit() destroys its own thread's objects before any static, so those give the earliest notice.
#include "jit/device/exit.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/support/interruption.hpp"
#include "jit/device/native.hpp"

namespace steep::detail::jit {
namespace {

std::atomic<bool> exiting{false};
constinit std::mutex mutex;
std::atomic<std::weak_ptr<Device>*> watched{nullptr};  // never destroyed
ExitSteps steps;

void finish(bool ends_process) {
  if (watched == nullptr || inherited_opencl()) return;
  // Nothing is launched after the first notice, and by a later one the driver may be partly gone.
  if (ends_process && exiting.exchange(true)) return;
  steps.stop_background();
  std::unique_lock lock(mutex);
  const std::shared_ptr<Device> device = watched.load()->lock();
  lock.unlock();
  if (!device || device->native().queue.finish() != CL_SUCCESS) return;
  if (ends_process) steps.use_last(*device);
  device->native().events.collect();
}

// Another thread-local object's destructor may still launch work afterwards.
thread_local bool thread_ended = false;

struct ThreadGuard {
  ThreadGuard() = default;
  ThreadGuard(const ThreadGuard&) = delete;
  ThreadGuard& operator=(const ThreadGuard&) = delete;
  ~ThreadGuard() {
    finish(gettid() == getpid());
    thread_ended = true;
  }
};

// The main thread may leave all the launching to others. If it launches, it gets a second guard, which is younger
// than the driver's own thread-local objects and so ends before them.
[[maybe_unused]] const bool main_is_guarded = []() noexcept {
  thread_local const ThreadGuard guard;
  return true;
}();

}  // namespace

void watch_at_exit(const std::shared_ptr<Device>& device, ExitSteps wanted) {
  const std::lock_guard lock(mutex);
  if (watched == nullptr) {
    steps = wanted;
    watched = new std::weak_ptr<Device>;
    // For an exit() from any other thread. It runs before the handlers that the driver has so far.
    std::atexit([] { finish(true); });
  }
  *watched.load() = device;
}

void finish_before_exit() noexcept {
  if (!thread_ended && !in_background()) thread_local const ThreadGuard guard;
}

bool is_exiting() { return exiting.load(std::memory_order_relaxed); }

}  // namespace steep::detail::jit
