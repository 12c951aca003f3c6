// Lists the machine's OpenCL devices, and picks one.
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <mutex>
#include <steep/error.hpp>
#include <tuple>

#include "core/support/text.hpp"
#include "jit/device/compiler.hpp"
#include "jit/device/device.hpp"
#include "jit/device/opencl.hpp"

namespace steep::detail::jit {
namespace {

constexpr const char* kForked = "OpenCL cannot be used in a process that was forked after OpenCL started";
constexpr const char* kPocl = "Portable Computing Language";
std::atomic<bool> forked{false};

void watch_forks() {
  static const int status = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (status != 0) throw OutOfMemory("out of host memory while starting OpenCL");
}

/// Generated kernels are OpenCL C 1.2, with 64-bit integers. Other kinds of device are emulators of FPGAs and the like.
bool is_usable(const cl::Device& device) {
  const std::string language = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  const bool has_long = device.getInfo<CL_DEVICE_PROFILE>() == "FULL_PROFILE" ||
                        device.getInfo<CL_DEVICE_EXTENSIONS>().find("cles_khr_int64") != std::string::npos;
  return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
         (device.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) != 0 && has_long &&
         !language.starts_with("OpenCL C 1.0") && !language.starts_with("OpenCL C 1.1");
}

unsigned nvidia_capability(const cl::Device& device) {
  return 10 * device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
         device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>();
}

bool emulates_graphics(const std::string& name) {
  const std::string lower = lower_case(name);
  // Other drivers, such as Zink and clvk, can run on top of these.
  return lower.find("llvmpipe") != std::string::npos || lower.find("softpipe") != std::string::npos;
}

DeviceFacts facts_of(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const cl_device_fp_config single = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  const std::vector<std::size_t> extents = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  DeviceFacts facts{};
  facts.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
  facts.gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  facts.fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  facts.memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  facts.platform = fmt::format("{}, {}", platform.getInfo<CL_PLATFORM_NAME>(), platform.getInfo<CL_PLATFORM_VERSION>());
  facts.driver = fmt::format("{}, {}", device.getInfo<CL_DRIVER_VERSION>(), device.getInfo<CL_DEVICE_VERSION>());
  facts.extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  facts.is_pocl = facts.platform.starts_with(kPocl);
  facts.shares_host_memory = !facts.gpu && (type & CL_DEVICE_TYPE_CPU) != 0;
  facts.rounds_f32_exactly = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  facts.keeps_denormals = (single & CL_FP_DENORM) != 0;
  facts.has_device_fence = facts.platform.starts_with(facts.gpu ? "NVIDIA CUDA" : kPocl);
  facts.emulates_graphics = emulates_graphics(facts.name);
  facts.nvidia_capability = facts.gpu && facts.has_device_fence ? nvidia_capability(device) : 0;
  facts.compute_units = std::max(1U, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  facts.largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  facts.largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  facts.argument_bytes = device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
  facts.local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  facts.cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  facts.constant_memory = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
  std::copy_n(extents.begin(), std::min<std::size_t>(extents.size(), 3), facts.largest_group_extents.begin());
  facts.id = device();
  return facts;
}

}  // namespace

bool inherited_opencl() { return forked; }

std::vector<DeviceFacts> list_devices() {
  if (forked) return {};
  watch_forks();
  // Some loaders and drivers race when two threads start them at once.
  static std::mutex starting;
  const std::lock_guard lock(starting);
  std::vector<cl::Platform> platforms;
  std::vector<DeviceFacts> all;
  if (cl::Platform::get(&platforms) != CL_SUCCESS) return all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) != CL_SUCCESS) continue;
    for (const cl::Device& device : devices) {
      if (is_usable(device)) all.push_back(facts_of(device));
    }
  }
  return all;
}

std::string advice_without_devices() {
  if (!has_room_to(CompilerTask::Compile))
    return "The process's limits (see ulimit -v) leave too little memory for a driver";
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::string idle;
  for (const cl::Platform& platform : platforms) {
    const std::string name = platform.getInfo<CL_PLATFORM_NAME>();
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (name == kPocl && devices.empty()) {
      return "PoCL is installed, but did not start. It needs a folder for its cache, by default under HOME: "
             "set POCL_CACHE_DIR to one that can be written";
    }
    idle += fmt::format("The driver '{}' has no usable device. ", name);
  }
  return idle.append(kInstallAdvice);
}

DeviceChoice choose_device(std::string_view wanted) {
  if (forked) throw DeviceError(kForked);
  const std::vector<DeviceFacts> all = list_devices();
  if (all.empty()) throw DeviceError("no OpenCL device was found. " + advice_without_devices());

  const std::string word = lower_case(trimmed(wanted));
  std::size_t number = 0;
  const auto [rest, status] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool is_number = status == std::errc() && rest == word.data() + word.size();
  if (is_number && number < all.size()) return {all[number], fmt::format("it is number {}", number)};

  // A number too large for the list may be a model, such as 4090; a single digit is a mistake.
  const auto matches = [&](const DeviceFacts& device) {
    if (word == "gpu" || word == "cpu") return device.gpu == (word == "gpu");
    return !(is_number && word.size() == 1) &&
           lower_case(device.name + '\n' + device.platform).find(word) != std::string::npos;
  };
  // A GPU with memory of its own is nearly always faster than one that is built into the processor.
  const auto rank = [&](const DeviceFacts& device) {
    cl_bool integrated = CL_FALSE;
    clGetDeviceInfo(device.id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof integrated, &integrated, nullptr);
    return std::tuple(matches(device), !device.emulates_graphics, device.gpu, integrated == CL_FALSE,
                      device.compute_units, device.memory);
  };
  const DeviceFacts& best = *std::ranges::max_element(all, {}, rank);
  if (!matches(best)) {
    std::string names;
    for (std::size_t k = 0; k < all.size(); ++k)
      names += fmt::format("\n  {}: {} ({})", k, all[k].name, all[k].gpu ? "gpu" : "cpu");
    throw DeviceError(
        fmt::format("no OpenCL device matches '{}'. Give gpu, cpu, a number or part of a name:{}", wanted, names));
  }
  if (!word.empty()) return {best, fmt::format("it is the best match for '{}'", wanted)};
  if (best.emulates_graphics) return {best, "there is no other kind"};
  return {best, best.gpu ? "it is the best GPU of any platform" : "no platform has a GPU"};
}

DeviceFacts Device::facts_of_queue(cl_command_queue handle, cl_context* context) {
  if (handle == nullptr) throw ArgumentError("opencl::init: the queue is null");
  if (forked) throw DeviceError(kForked);
  watch_forks();
  const cl::CommandQueue queue(handle, true);
  if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw ArgumentError("opencl::init: the queue must run its commands in order");
  }
  *context = queue.getInfo<CL_QUEUE_CONTEXT>()();
  return facts_of(queue.getInfo<CL_QUEUE_DEVICE>());
}

}  // namespace steep::detail::jit
