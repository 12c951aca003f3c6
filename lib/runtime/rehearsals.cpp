// The thread lives only while there is work. A forked child lacks it, and has no JIT to start another for.
#include "lib/runtime/rehearsals.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/support/interruption.hpp"
#include "core/support/log.hpp"
#include "jit/device/exit.hpp"
#include "jit/engine/engine.hpp"

namespace steep::detail {
namespace {

struct RehearsalQueue {
  std::mutex mutex;
  std::condition_variable has_emptied;
  std::deque<Rehearsal> waiting;
  std::thread thread;
  std::atomic<bool> is_busy{false}, is_cancelled{false};
  std::atomic<std::size_t> bytes{0};
};

/// Never destroyed, since its thread may still run when statics are.
RehearsalQueue& rehearsal_queue() {
  static auto& instance = *new RehearsalQueue;
  return instance;
}

std::size_t bytes_of_inputs(const Rehearsal& rehearsal) {
  std::size_t bytes = 0;
  for (const Rehearsal::Input& input : rehearsal.inputs) bytes += input.bytes;
  return bytes;
}

void perform(Rehearsal rehearsal) {
  jit::Engine& engine = *rehearsal.jit;
  std::vector<jit::BufferPtr> outputs;
  try {
    poll_interruptions();
    // Some of its launches have a queue of their own, and must not overlap with others.
    const auto alone = engine.reserve();
    std::vector<jit::BufferPtr> inputs;
    inputs.reserve(rehearsal.inputs.size());
    for (const auto& [elements, bytes] : rehearsal.inputs) inputs.push_back(engine.device().upload(elements, bytes));
    jit::Outputs queued = engine.run(std::move(rehearsal.trace), std::move(inputs), rehearsal.read);
    engine.device().finish();
    engine.device().note_launched_builds();
    outputs = std::move(queued.buffers);
  } catch (const Interrupted&) {
    log(Topic::Schedule, "a build in the background is cancelled");
  } catch (const std::exception& error) {
    log(Topic::Schedule, "a build in the background has failed: {}", error.what());
  }
  rehearsal.outputs.set_value(std::move(outputs));
}

void perform_all() {
  RehearsalQueue& queue = rehearsal_queue();
  const UseInterruptions background({.should_stop = [&] { return queue.is_cancelled.load(); }, .is_background = true});
  std::unique_lock lock(queue.mutex);
  while (!queue.waiting.empty()) {
    Rehearsal next = std::move(queue.waiting.front());
    queue.waiting.pop_front();
    lock.unlock();
    const std::size_t bytes = bytes_of_inputs(next);
    perform(std::move(next));
    queue.bytes -= bytes;
    lock.lock();
  }
  queue.is_cancelled = false;
  queue.is_busy = false;
  queue.has_emptied.notify_all();
}

}  // namespace

void rehearse(Rehearsal rehearsal) {
  jit::finish_before_exit();
  RehearsalQueue& queue = rehearsal_queue();
  const std::lock_guard lock(queue.mutex);
  if (jit::is_exiting()) return rehearsal.outputs.set_value({});
  if (!queue.is_busy) {
    if (queue.thread.joinable()) queue.thread.join();
    try {
      queue.thread = std::thread(perform_all);
    } catch (const std::system_error& error) {
      log(Topic::Schedule, "nothing is built in the background: {}", error.what());
      rehearsal.outputs.set_value({});
      return;
    }
    queue.is_busy = true;
  }
  queue.bytes += bytes_of_inputs(queue.waiting.emplace_back(std::move(rehearsal)));
}

bool is_rehearsing() { return rehearsal_queue().is_busy.load(std::memory_order_relaxed); }

std::size_t bytes_in_rehearsals() { return rehearsal_queue().bytes; }

void wait_for_rehearsals() {
  constexpr std::chrono::milliseconds kBetweenPolls{20};
  RehearsalQueue& queue = rehearsal_queue();
  while (queue.is_busy && !jit::inherited_opencl()) {
    poll_interruptions();
    std::unique_lock lock(queue.mutex);
    queue.has_emptied.wait_for(lock, kBetweenPolls, [&] { return !queue.is_busy; });
  }
}

void cancel_rehearsals() noexcept {
  RehearsalQueue& queue = rehearsal_queue();
  std::unique_lock lock(queue.mutex);
  while (queue.is_busy) {
    queue.is_cancelled = true;
    queue.has_emptied.wait(lock);
  }
  // The driver's thread-local objects end with the thread.
  if (queue.thread.joinable()) queue.thread.join();
}

}  // namespace steep::detail
