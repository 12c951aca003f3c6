// Defines OpenCL's functions in the test program, so that Steep calls these and these call the loader's.
#include "driver.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <string_view>
#include <vector>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a function's name.
#define STEEP_REAL(name) static const auto real = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace steep::test::driver {
namespace {

struct Plan {
  Call call{};
  std::size_t calls_to_go = 0;
  Failure failure{};
  bool failed = false, lost = false;
} plan;
std::mutex mutex;
std::atomic<long> buffers, programs, kernels, events, queues;
Launched launched_so_far;

/// The status that a call gets in place of running, or CL_SUCCESS.
cl_int verdict(Call call) {
  const std::lock_guard lock(mutex);
  if (plan.lost) return CL_OUT_OF_RESOURCES;
  if (call != plan.call || plan.calls_to_go == 0) return CL_SUCCESS;
  if (--plan.calls_to_go > 0) return CL_SUCCESS;
  if (plan.failure == Failure::Twice && !plan.failed) plan.calls_to_go = 1;
  if (plan.failure == Failure::Lasting) plan.calls_to_go = 1;
  plan.failed = true;
  plan.lost = plan.failure == Failure::Lost;
  // Memory can run out at any command, since a driver may allocate late.
  if (plan.failure == Failure::Twice || plan.failure == Failure::Lasting || call == Call::Allocation)
    return call == Call::Build || call == Call::Wait ? CL_OUT_OF_HOST_MEMORY : CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return CL_OUT_OF_RESOURCES;
}

template <class Make>
auto created(Call call, std::atomic<long>* count, cl_int* status, Make make) {
  const cl_int refusal = verdict(call);
  if (refusal != CL_SUCCESS && status != nullptr) *status = refusal;
  const auto object = refusal == CL_SUCCESS ? make() : nullptr;
  if (object != nullptr && count != nullptr) ++*count;
  return object;
}

template <class Enqueue>
cl_int enqueued(Call call, const cl_event* event, Enqueue enqueue) {
  const cl_int refusal = verdict(call), status = refusal == CL_SUCCESS ? enqueue() : refusal;
  if (status == CL_SUCCESS && event != nullptr) ++events;
  return status;
}

/// A real failure ends the commands too, so the wait happens in any case.
cl_int waited(cl_int status) {
  const cl_int refusal = verdict(Call::Wait);
  return refusal == CL_SUCCESS ? status : refusal;
}

struct LateWrite {
  cl_command_queue queue;
  cl_mem buffer;
  std::size_t offset;
  std::string bytes;
};
std::vector<LateWrite> late_writes;

cl_command_queue caught_up(cl_command_queue queue) {
  STEEP_REAL(clEnqueueWriteBuffer);
  const std::lock_guard lock(mutex);
  std::erase_if(late_writes, [&](const LateWrite& write) {
    if (write.queue != queue) return false;
    real(queue, write.buffer, CL_TRUE, write.offset, write.bytes.size(), write.bytes.data(), 0, nullptr, nullptr);
    return clReleaseMemObject(write.buffer) == CL_SUCCESS;
  });
  return queue;
}

void overwrite(void* text, std::string_view old, std::string_view with) {
  for (char* at = static_cast<char*>(text); (at = std::strstr(at, old.data())) != nullptr; at += with.size())  // NOLINT
    std::memcpy(at, with.data(), with.size());
}

}  // namespace

void fail(Call call, std::size_t n, Failure failure) {
  const std::lock_guard lock(mutex);
  plan = {call, n, failure};
}

bool has_failed() {
  const std::lock_guard lock(mutex);
  return plan.failed;
}

bool disarm() {
  const std::lock_guard lock(mutex);
  plan.calls_to_go = 0;
  return plan.failed;
}

void lose_device() {
  const std::lock_guard lock(mutex);
  plan.lost = true;
}

void heal() { fail({}, 0, {}); }

Held held() { return {buffers, programs, kernels, events, queues}; }

Launched launched() {
  const std::lock_guard lock(mutex);
  return launched_so_far;
}

std::string to_string(const Held& counts) {
  return fmt::format("{} buffers, {} programs, {} kernels, {} events and {} queues", counts.buffers, counts.programs,
                     counts.kernels, counts.events, counts.queues);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
extern "C" {

#define STEEP_COUNTED(Name, Type, count) \
  cl_int clRetain##Name(Type object) {   \
    STEEP_REAL(clRetain##Name);          \
    return ++count, real(object);        \
  }                                      \
  cl_int clRelease##Name(Type object) {  \
    STEEP_REAL(clRelease##Name);         \
    return --count, real(object);        \
  }
STEEP_COUNTED(MemObject, cl_mem, buffers)
STEEP_COUNTED(Program, cl_program, programs)
STEEP_COUNTED(Kernel, cl_kernel, kernels)
STEEP_COUNTED(Event, cl_event, events)
STEEP_COUNTED(CommandQueue, cl_command_queue, queues)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  STEEP_REAL(clGetDeviceInfo);
  const cl_int status = real(device, what, room, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  if (quirks.no_f64 && what == CL_DEVICE_DOUBLE_FP_CONFIG) std::memset(value, 0, room);
  if (quirks.no_long_atomics && what == CL_DEVICE_EXTENSIONS) overwrite(value, "cl_khr_int64", "cl_not");
  if (quirks.language_1_1 && what == CL_DEVICE_OPENCL_C_VERSION) overwrite(value, "OpenCL C ", "OpenCL C 1.1");
  static cl_device_id first = device;
  if (device != first) return status;
  if (quirks.first_is_gpu && what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (quirks.first_is_llvmpipe && what == CL_DEVICE_NAME)
    std::string_view("llvmpipe").copy(static_cast<char*>(value), room - 1);
  return status;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  STEEP_REAL(clGetPlatformIDs);
  if (!quirks.only_pocl) return real(room, platforms, count);
  std::array<cl_platform_id, 16> all{};
  real(all.size(), all.data(), nullptr);
  for (cl_platform_id platform : all) {
    std::array<char, 256> name{};
    if (platform != nullptr) clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (std::string_view(name.data()) != "Portable Computing Language") continue;
    if (room > 0) *platforms = platform;
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
  }
  return CL_INVALID_PLATFORM;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  STEEP_REAL(clCreateCommandQueue);
  return created(Call::Allocation, &queues, status, [&] { return real(context, device, properties, status); });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  STEEP_REAL(clCreateBuffer);
  if (quirks.copies_host_pointers && (flags & CL_MEM_USE_HOST_PTR) != 0)
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return created(Call::Allocation, &buffers, status, [&] { return real(context, flags, bytes, host, status); });
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  STEEP_REAL(clGetExtensionFunctionAddressForPlatform);
  using Create = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*);
  static Create nvidias = nullptr;
  void* const found = real(platform, name);
  if (found == nullptr || std::string_view(name) != "clCreateBufferNV") return found;
  nvidias = reinterpret_cast<Create>(found);
  const Create own = [](cl_context context, cl_mem_flags flags, cl_bitfield place, size_t bytes, void* host,
                        cl_int* status) {
    return created(Call::Allocation, &buffers, status,
                   [&] { return nvidias(context, flags, place, bytes, host, status); });
  };
  return reinterpret_cast<void*>(own);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* status) {
  STEEP_REAL(clCreateProgramWithSource);
  return created(Call::Build, &programs, status, [&] { return real(context, count, texts, lengths, status); });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* each,
                                     cl_int* status) {
  STEEP_REAL(clCreateProgramWithBinary);
  return created(Call::Build, &programs, status,
                 [&] { return real(context, count, devices, lengths, binaries, each, status); });
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  STEEP_REAL(clBuildProgram);
  if (quirks.builds_throw) throw std::bad_alloc();
  if (quirks.silent_build_failures > 0) {
    --quirks.silent_build_failures;
    return CL_BUILD_PROGRAM_FAILURE;
  }
  return enqueued(Call::Build, nullptr, [&] { return real(program, count, devices, options, notify, data); });
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  STEEP_REAL(clCreateKernel);
  return created(Call::Build, &kernels, status, [&] { return real(program, name, status); });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* made, cl_uint* count) {
  STEEP_REAL(clCreateKernelsInProgram);
  const cl_int status = enqueued(Call::Build, nullptr, [&] { return real(program, room, made, count); });
  if (status == CL_SUCCESS) kernels += room;
  return status;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  STEEP_REAL(clSetKernelArg);
  return enqueued(Call::Launch, nullptr, [&] { return real(kernel, index, bytes, value); });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* after,
                              cl_event* event) {
  STEEP_REAL(clEnqueueNDRangeKernel);
  if (quirks.skips_launches) {
    const std::lock_guard lock(mutex);
    launched_so_far = {std::max(launched_so_far.most_items, *global), launched_so_far.all_items + *global};
    return CL_SUCCESS;
  }
  return enqueued(Call::Launch, event, [&] {
    return real(caught_up(queue), kernel, dimensions, offset, global, local, waits, after, event);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint waits, const cl_event* after, cl_event* event) {
  STEEP_REAL(clEnqueueCopyBuffer);
  return enqueued(Call::Transfer, event,
                  [&] { return real(caught_up(queue), from, to, from_offset, to_offset, bytes, waits, after, event); });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, void* to,
                           cl_uint waits, const cl_event* after, cl_event* event) {
  STEEP_REAL(clEnqueueReadBuffer);
  return enqueued(Call::Transfer, event,
                  [&] { return real(caught_up(queue), buffer, blocks, offset, bytes, to, waits, after, event); });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* from, cl_uint waits, const cl_event* after, cl_event* event) {
  STEEP_REAL(clEnqueueWriteBuffer);
  return enqueued(Call::Transfer, event, [&] {
    if (!quirks.writes_late || blocks == CL_FALSE || event != nullptr)
      return real(caught_up(queue), buffer, blocks, offset, bytes, from, waits, after, event);
    const std::lock_guard lock(mutex);
    late_writes.push_back({queue, buffer, offset, {static_cast<const char*>(from), bytes}});
    return clRetainMemObject(buffer);
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint waits, const cl_event* after, cl_event* event, cl_int* status) {
  STEEP_REAL(clEnqueueMapBuffer);
  return created(Call::Transfer, event != nullptr ? &events : nullptr, status, [&] {
    return real(caught_up(queue), buffer, blocks, flags, offset, bytes, waits, after, event, status);
  });
}

cl_int clFlush(cl_command_queue queue) {
  STEEP_REAL(clFlush);
  return waited(real(queue));
}

cl_int clFinish(cl_command_queue queue) {
  STEEP_REAL(clFinish);
  return waited(real(caught_up(queue)));
}

cl_int clWaitForEvents(cl_uint count, const cl_event* list) {
  STEEP_REAL(clWaitForEvents);
  return waited(real(count, list));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)

}  // namespace steep::test::driver
