// Opens a device, and waits for its queue.
#include "jit/device/device.hpp"

#include "core/support/counters.hpp"
#include "core/support/float_mode.hpp"
#include "jit/device/compiler.hpp"
#include "jit/device/native.hpp"
#include "jit/device/pinning.hpp"

namespace steep::detail::jit {

Device::Device(const DeviceFacts& facts, cl_context context, cl_command_queue queue)
    : facts_(facts), native_(std::make_unique<Native>(facts_)) {
  cl_int status = CL_SUCCESS;
  if (context != nullptr) {
    native_->context = cl::Context(context, true);
    native_->queue = cl::CommandQueue(queue, true);
  } else {
    // A CPU driver's threads inherit this thread's modes.
    const DefaultFloatMode mode;
    native_->context = cl::Context(native_->device, nullptr, nullptr, nullptr, &status);
    check(status, "opening " + facts.name);
    const cl_command_queue_properties properties = profile::enabled() ? CL_QUEUE_PROFILING_ENABLE : 0;
    native_->queue = cl::CommandQueue(native_->context, native_->device, properties, &status);
    check(status, "making a queue on " + facts.name);
    pin_driver_threads(facts, native_->context, native_->device);
  }
  std::array<cl_uint, 3> zero{};
  native_->arrivals = cl::Buffer(native_->context, CL_MEM_COPY_HOST_PTR, sizeof(cl_uint), zero.data(), &status);
  check(status, "opening " + facts.name);
  native_->meetings = cl::Buffer(native_->context, CL_MEM_COPY_HOST_PTR, sizeof zero, zero.data(), &status);
  check(status, "opening " + facts.name);
  // The profile needs an event for each transfer.
  if (!profile::enabled()) native_->mailbox.open(*native_, facts);
}

Device::~Device() {
  if (inherited_opencl()) {
    // The driver's locks may be held by threads that this process does not have.
    [[maybe_unused]] const Native* const abandoned = native_.release();
    return;
  }
  native_->staging.release(*native_);
  native_->mailbox.close(*native_);
  native_->queue.finish();
  native_->events.collect();
}

cl_context Device::context() const { return native_->context(); }

cl_command_queue Device::queue() const { return native_->queue(); }

KernelArgument Device::meetings() const { return {&native_->meetings(), sizeof(cl_mem)}; }

KernelArgument Device::arrivals() const { return {&native_->arrivals(), sizeof(cl_mem)}; }

void Device::configure(std::size_t memory_limit, const std::filesystem::path& cache_dir) {
  native_->pool.set_limit(memory_limit);
  native_->programs.disk.set_folder(cache_dir);
}

std::size_t Device::memory_limit() const { return native_->pool.limit(); }

std::shared_ptr<Module> Device::build(const BuildRequest& request) { return native_->programs.build(request); }

void Device::note_launched_builds() { native_->programs.store_held_entries(); }

std::string Device::recall(std::string_view topic) {
  return native_->programs.disk.find(native_->programs.disk_key(topic)).value_or(DiskCache::Entry{}).binary;
}

void Device::remember(std::string_view topic, const std::string& text) {
  native_->programs.disk.store(native_->programs.disk_key(topic), {text, {}});
}

cl_command_queue Device::Native::second_queue() {
  const std::lock_guard lock(second_queue_mutex_);
  if (second_queue_() == nullptr) {
    cl_int status = CL_SUCCESS;
    second_queue_ = cl::CommandQueue(context, device, profile::enabled() ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    check(status, "making a second queue");
  }
  return second_queue_();
}

void Device::Native::limit_backlog(std::size_t more_bytes) {
  constexpr std::size_t kMostBacklog = std::size_t{256} << 20;
  if (more_bytes == 0 || backlog_.fetch_add(more_bytes) + more_bytes <= kMostBacklog) return;
  backlog_ = 0;
  check(queue.finish(), "waiting for the device");
}

void Device::flush() { check(native_->queue.flush(), "starting the device"); }

void Device::finish() {
  if (inherited_opencl()) return;
  check(native_->queue.finish(), "waiting for the device");
  native_->events.collect();
}

bool Device::check_lost() {
  // Some drivers give a failure of an earlier command to the next wait, once.
  if (!is_lost() && native_->queue.finish() != CL_SUCCESS && native_->queue.finish() != CL_SUCCESS)
    native_->lost = true;
  return is_lost();
}

bool Device::is_lost() const { return native_->lost.load(std::memory_order_relaxed) || compiler_is_broken(); }

void Device::release_caches() {
  if (inherited_opencl()) return;
  native_->staging.release(*native_);
  native_->pool.clear();
  native_->programs.clear();
}

void EventLog::add(Pending pending) {
  constexpr std::size_t kBatch = 1024;
  std::unique_lock lock(mutex_);
  pending_.push_back(std::move(pending));
  const bool many = pending_.size() % kBatch == 0;
  lock.unlock();
  if (many) collect();
}

void EventLog::collect() {
  const std::lock_guard lock(mutex_);
  for (; !pending_.empty(); pending_.pop_front()) {
    auto& [row, event] = pending_.front();
    if (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) return;
    // The application's own queue may not keep times.
    cl_int status = CL_SUCCESS;
    const cl_ulong queued = event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(&status);
    if (status == CL_SUCCESS) {
      const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      row.start += static_cast<std::int64_t>(start - queued);
      row.duration = static_cast<std::int64_t>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() - start);
    }
    row.track = 0;
    profile::add(std::move(row));
  }
}

}  // namespace steep::detail::jit
