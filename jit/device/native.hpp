// What a Device holds behind its interface. Only this folder sees it.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <steep/error.hpp>

#include "core/support/profile.hpp"
#include "jit/device/device.hpp"
#include "jit/device/exit.hpp"
#include "jit/device/mailbox.hpp"
#include "jit/device/opencl.hpp"
#include "jit/device/pacing.hpp"
#include "jit/device/pool.hpp"
#include "jit/device/programs.hpp"
#include "jit/device/staging.hpp"

namespace steep::detail::jit {

/// Gives the profile each command's times, once the command has run.
class EventLog {
 public:
  /// Calls `enqueue` with a place for its event, which is null unless the profile is on.
  template <class Enqueue>
  cl_int timed(profile::Category category, std::string_view name, std::size_t bytes, Enqueue enqueue) {
    if (!profile::enabled()) return enqueue(nullptr);
    Pending pending{profile::begin(category, name, bytes), {}};
    const cl_int status = enqueue(&pending.event());
    if (status == CL_SUCCESS && pending.event() != nullptr) add(std::move(pending));
    return status;
  }
  void collect();

 private:
  struct Pending {
    profile::Event row;
    cl::Event event;
  };
  void add(Pending);

  std::mutex mutex_;
  std::deque<Pending> pending_;
};

struct Device::Native {
  explicit Native(const DeviceFacts& facts) : device(facts.id, true), pool(facts), programs(facts, context, device) {}

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Buffer arrivals, meetings;
  Pool pool;
  Staging staging;
  Mailbox mailbox;
  Pacing pacing;
  EventLog events;
  Programs programs;
  std::atomic<bool> lost{false};

  /// Queued commands take memory, and keep the buffers that they use. This waits for them if that may add up to much.
  void limit_backlog(std::size_t more_bytes);

  /// A driver may allocate only when a buffer is first used, so any command can run out of memory.
  template <class Enqueue>
  void enqueue(profile::Category category, std::string_view name, std::size_t bytes, Enqueue command) {
    cl_int status = events.timed(category, name, bytes, command);
    if (is_out_of_memory(status)) {
      pool.clear();
      queue.finish();
      status = events.timed(category, name, bytes, command);
    }
    if (status != CL_SUCCESS) pool.throw_failure(status, name);
  }

  /// For transfers that overlap with the first one's kernels, and for launches in the background.
  cl_command_queue second_queue();

 private:
  std::atomic<std::size_t> backlog_{0};
  std::mutex second_queue_mutex_;
  cl::CommandQueue second_queue_;
};

/// Evicts idle arrays for as long as `take` runs out of memory for a buffer that could fit.
template <class Take>
BufferPtr new_buffer(Device& device, std::size_t bytes, Take take) {
  for (;;) {
    device.native().limit_backlog(device.native().pool.take_released());
    try {
      return std::make_shared<Buffer>(device.shared_from_this(), take(), bytes);
    } catch (const OutOfMemory&) {
      const bool could_fit = bytes <= std::min(device.memory_limit(), device.facts().largest_buffer);
      if (!could_fit || device.evict == nullptr || !device.evict(device)) throw;
    }
  }
}

}  // namespace steep::detail::jit
