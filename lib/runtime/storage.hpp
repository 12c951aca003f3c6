// The elements of a stored array, valid on the host, on a device or on both.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "core/support/host_memory.hpp"
#include "core/support/locks.hpp"
#include "jit/device/device.hpp"

namespace steep::detail {

class Unfinished;

class Storage {
 public:
  Storage(HostMemory host, std::size_t bytes) : bytes_(bytes), host_(std::move(host)) {}
  explicit Storage(jit::BufferPtr buffer) : bytes_(buffer->bytes()) { set_buffer(std::move(buffer)); }
  /// An output of a run. Each use of its elements first tries to finish that.
  Storage(std::shared_ptr<Unfinished>, std::size_t output, std::size_t bytes);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  /// Moves the array that has been idle on a device for longest to the host. False if there is none.
  static bool evict_one(const jit::Device&);
  /// Makes a CPU device's arrays readable without its driver, which a global's destructor may outlive. It copies
  /// nothing.
  static void share_with_host(jit::Device&) noexcept;

  std::size_t bytes() const { return bytes_; }
  bool is_on_host() const;
  bool is_on_device() const { return device_.load(std::memory_order_relaxed) != nullptr; }
  /// As the scheduler sees it.
  bool is_only_on_device() const { return counts_as_on_device || (is_on_device() && !is_on_host()); }

  /// How many of a buffer's owners are this array's.
  long references_to(const jit::Buffer&) const;
  void settle();

  /// These move the elements if they are not there yet.
  HostMemory on_host();
  jit::BufferPtr on_device(jit::Device&);
  /// Copies some bytes out. Unless the array is very large, the host keeps its own copy for later reads.
  void copy_out(std::size_t offset, std::size_t bytes, void* to);
  /// Waits until the elements exist, and downloads them if copy_out would keep them.
  void await();
  /// Moves the elements to the host, and frees their buffer.
  void leave_device();
  /// Takes the result of a download of the buffer.
  void keep_host_copy(HostMemory);
  /// For when the application has written to the buffer.
  void forget_host_copy();

  /// An inline kernel wrote it, and it has not been read or used since. That puts the kernel in the next trace.
  std::atomic<bool> ends_inline_kernel{false};
  /// It would be only on the device, had the interpreter not stood in for the JIT, and it has not been read since.
  std::atomic<bool> counts_as_on_device{false};
  /// Stand-ins are numbered from 1. This is the latest one that its elements come from, by any number of steps.
  std::uint64_t last_stand_in = 0;
  /// An engine has read it. Moving such an array to the device is likely to pay again.
  std::atomic<bool> used{false};
  /// Of the regions uploaded so far. Once they add up to the array, it goes whole.
  std::atomic<std::size_t> bytes_taken{0};

 private:
  void finish_run();
  void fetch();
  bool is_read_directly() const;
  void set_buffer(jit::BufferPtr);
  bool host_is_in_buffer() const;
  void drop_buffer();

  std::size_t bytes_;
  mutable ObjectMutex mutex_;
  HostMemory host_;
  jit::BufferPtr buffer_;
  std::shared_ptr<Unfinished> run_;
  std::size_t output_ = 0;
  // Arrays that have had a buffer are in one list, which has a mutex of its own.
  Storage *earlier_ = nullptr, *later_ = nullptr;
  bool listed_ = false;
  std::atomic<const jit::Device*> device_{nullptr};
  std::atomic<std::uint64_t> last_use_{0};
};

}  // namespace steep::detail
