// PoCL's own option numbers the cores from 0, whichever the process may use. So each thread runs a native kernel that
// pins it, and that then waits for the others so that no thread takes two.
#include "jit/device/pinning.hpp"

#include <sched.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "core/support/environment.hpp"

namespace steep::detail::jit {
namespace {

struct Meeting {
  std::vector<int> cores;
  std::mutex mutex;
  std::condition_variable is_complete;
  std::size_t arrived = 0;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
};

/// Never destroyed, in case the driver runs a kernel late.
Meeting& meeting() {
  static auto& instance = *new Meeting;
  return instance;
}

void CL_CALLBACK take_a_core(void*) {
  Meeting& all = meeting();
  std::unique_lock lock(all.mutex);
  cpu_set_t own;
  CPU_ZERO(&own);
  CPU_SET(all.cores[all.arrived++], &own);
  sched_setaffinity(0, sizeof own, &own);
  if (all.arrived == all.cores.size()) all.is_complete.notify_all();
  all.is_complete.wait_until(lock, all.deadline, [&] { return all.arrived == all.cores.size(); });
}

std::vector<int> allowed_cores() {
  cpu_set_t allowed;
  std::vector<int> cores;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

}  // namespace

void pin_driver_threads(const DeviceFacts& facts, const cl::Context& context, const cl::Device& device) {
  static std::atomic_flag has_tried;
  if (!facts.is_pocl || !facts.shares_host_memory || environment_text("POCL_AFFINITY")) return;
  std::vector<int> cores = allowed_cores();
  if (cores.size() < 2 || cores.size() != facts.compute_units || has_tried.test_and_set()) return;
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue queue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
  if (status != CL_SUCCESS) return;
  {
    const std::lock_guard lock(meeting().mutex);
    meeting().cores = std::move(cores);
  }
  char unused = 0;
  for (std::size_t k = 0; k < facts.compute_units; ++k)
    clEnqueueNativeKernel(queue(), take_a_core, &unused, sizeof unused, 0, nullptr, nullptr, 0, nullptr, nullptr);
  queue.finish();
}

}  // namespace steep::detail::jit
