// Makes the mailbox, and watches it.
#include "jit/device/mailbox.hpp"

#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

#include "jit/device/native.hpp"

namespace steep::detail::jit {
namespace {

constexpr std::uint64_t kEmpty = 0xa5c3'96e1'd2b4'87f5;

/// Null unless kernels are known to write its mapped memory itself.
cl_mem create_on_host(Device::Native& native, const DeviceFacts& facts) {
  if (facts.shares_host_memory && facts.has_device_fence)
    return clCreateBuffer(native.context(), CL_MEM_ALLOC_HOST_PTR, sizeof kEmpty, nullptr, nullptr);
  using Create = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield kLocationHost = 1;
  if (!facts.has_extension("cl_nv_create_buffer")) return nullptr;
  const cl::Platform platform(native.device.getInfo<CL_DEVICE_PLATFORM>());
  const auto create =
      reinterpret_cast<Create>(clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV"));
  return create ? create(native.context(), CL_MEM_READ_WRITE, kLocationHost, sizeof kEmpty, nullptr, nullptr) : nullptr;
}

}  // namespace

void Mailbox::open(Device::Native& native, const DeviceFacts& facts) {
  shares_cores_ = !facts.gpu;
  buffer_ = cl::Buffer(create_on_host(native, facts));
  if (buffer_() == nullptr) return;
  word_ = static_cast<std::uint64_t*>(
      native.queue.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof kEmpty));
}

void Mailbox::close(Device::Native& native) {
  if (exists()) native.queue.enqueueUnmapMemObject(buffer_, std::exchange(word_, nullptr));
}

std::unique_lock<std::mutex> Mailbox::reserve() {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock) std::atomic_ref(*word_).store(kEmpty);
  return lock;
}

bool Mailbox::collect(Device::Native& native, void* to, std::size_t bytes) const {
  const std::atomic_ref word(*word_);
  if (word == kEmpty) native.queue.flush();
  // After this the driver does the waiting, which also reports a kernel that failed.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(shares_cores_ ? 300 : 5000);
  while (word == kEmpty && std::chrono::steady_clock::now() < deadline) {
    if (shares_cores_) std::this_thread::yield();
  }
  if (word == kEmpty) check(native.queue.finish(), "waiting for the device");
  const std::uint64_t bits = word;
  std::memcpy(to, &bits, bytes);
  return bits != kEmpty;
}

}  // namespace steep::detail::jit
