// An open OpenCL device with one in-order queue. Any thread may use it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <steep/runtime.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/support/host_memory.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own handles, without its headers.
struct _cl_mem;
struct _cl_context;
struct _cl_device_id;
struct _cl_command_queue;
struct _cl_event;
// NOLINTEND(bugprone-reserved-identifier)

namespace steep::detail::jit {

struct DeviceFacts : DeviceInfo {
  std::string platform, driver;  ///< with their versions
  std::string extensions;
  bool has_extension(std::string_view extension) const { return extensions.find(extension) != std::string::npos; }
  bool is_pocl;
  bool shares_host_memory;
  bool rounds_f32_exactly;  ///< it has correctly rounded division and square root
  bool keeps_denormals;
  /// Its driver lets a work-group see what others wrote in the same launch, which OpenCL 1.2 does not promise.
  bool has_device_fence;
  /// A graphics driver that runs on the CPU, such as Mesa's llvmpipe. It guards against hangs by ending long loops.
  bool emulates_graphics;
  unsigned nvidia_capability;  ///< 90 for compute capability 9.0, and 0 for another maker's device
  std::size_t compute_units, largest_group, largest_buffer, local_memory, constant_memory, cache_bytes;
  std::array<std::size_t, 3> largest_group_extents;
  /// The work items of one launch of Steep's own. AMD's driver refuses 2^32, and others have no way to state a limit.
  std::size_t largest_launch = std::size_t{1} << 31;
  std::size_t argument_bytes = 1024;
  _cl_device_id* id;
};

/// Every device of every platform, in the loader's order.
std::vector<DeviceFacts> list_devices();

inline constexpr std::string_view kInstallAdvice =
    "Install your GPU's driver for OpenCL 1.2 or later, or PoCL for the CPU "
    "(Debian and Ubuntu: apt install pocl-opencl-icd)";
/// What a user can do about an empty list.
std::string advice_without_devices();

struct DeviceChoice {
  DeviceFacts device;
  std::string reason;
};
/// Throws DeviceError with what to install if there is none, and with the list if none is the `wanted` one.
DeviceChoice choose_device(std::string_view wanted);

class Device;
class Module;
class Kernel;

/// Device memory. It returns to the pool when its last owner lets go; the queue's order makes that safe.
class Buffer {
 public:
  struct Memory;
  Buffer(std::shared_ptr<Device>, std::unique_ptr<Memory>, std::size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  Device& device() const { return *device_; }
  std::size_t bytes() const { return bytes_; }
  _cl_mem* handle() const;
  /// The same bytes in the host's address space, on a device that shares it.
  void* host() const;
  /// Whether it is the pool's memory, and the application has never had its handle. Only then may a result replace its
  /// elements.
  bool is_private() const;
  void expose() { is_exposed_.store(true, std::memory_order_relaxed); }

 private:
  std::shared_ptr<Device> device_;
  std::unique_ptr<Memory> memory_;
  std::size_t bytes_;
  std::atomic<bool> is_exposed_{false};
};
using BufferPtr = std::shared_ptr<Buffer>;

class KernelArgument {
 public:
  KernelArgument(const BufferPtr& buffer) : bytes_(buffer ? buffer->handle() : nullptr), size_(sizeof(void*)) {}
  /// A `long` or a `ulong`.
  KernelArgument(std::size_t number) : KernelArgument(number, sizeof(std::uint64_t)) {}
  KernelArgument(std::uint64_t low_bytes, std::size_t size) : bytes_(low_bytes), size_(size) {}
  /// Bytes that outlive the launch call, or null for `__local` memory.
  KernelArgument(const void* data, std::size_t size) : bytes_(data), size_(size) {}

  std::size_t size() const { return size_; }
  const std::uint64_t* number() const { return std::get_if<std::uint64_t>(&bytes_); }
  const void* data() const {
    if (const auto* handle = std::get_if<_cl_mem*>(&bytes_)) return handle;
    return number() != nullptr ? number() : std::get<const void*>(bytes_);
  }

 private:
  std::variant<std::uint64_t, _cl_mem*, const void*> bytes_;
  std::size_t size_;
};

/// A transfer to the host that has been queued. The thread that started it must finish or destroy it.
class Download {
 public:
  Download() = default;
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  virtual ~Download() = default;
  /// Waits for it, and for nothing queued later. The buffer holds the same bytes on the device.
  virtual HostMemory finish(const BufferPtr&) = 0;
};

struct Grid {
  std::array<std::size_t, 3> global{1, 1, 1}, local{1, 1, 1};
  unsigned dimensions = 1;
};

/// Device work that the user's program asked for appears in stats() and the log. Steep's own does not.
enum class Counted : bool { No, Yes };

struct BuildRequest {
  std::string source;
  std::string options = {};
  /// Runs after a build from source. What it gives is kept with the binary, as Module::notes().
  std::function<std::string(const Module&)> describe = {};
  Counted counted = Counted::Yes;
  /// It may call built-in functions that it does not name, as it pastes names together or includes files.
  bool may_hide_calls = false;
  bool is_further_part = false;  ///< of a program that stats() counts once
};

class Device : public std::enable_shared_from_this<Device> {
 public:
  /// With no context, it makes its own context and queue.
  explicit Device(const DeviceFacts&, _cl_context* = nullptr, _cl_command_queue* = nullptr);
  static DeviceFacts facts_of_queue(_cl_command_queue*, _cl_context** context);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const DeviceFacts& facts() const { return facts_; }
  _cl_context* context() const;
  _cl_command_queue* queue() const;
  void configure(std::size_t memory_limit, const std::filesystem::path& cache_dir);

  std::size_t memory_limit() const;
  /// Frees some buffer that is held but idle, when memory runs out. It gives false if there is none.
  bool (*evict)(const Device&) = nullptr;

  /// Throws OutOfMemory with the sizes.
  BufferPtr allocate(std::size_t bytes);
  /// Shares a buffer of the application's, which must hold `bytes` and belong to this context.
  BufferPtr adopt(_cl_mem*, std::size_t bytes);
  BufferPtr copy(const Buffer&);
  /// A device that shares the host's memory uses aligned `data` in place.
  BufferPtr upload(const HostMemory& data, std::size_t bytes);
  /// Waits for the queue. On a device that shares the host's memory, the result is the buffer itself.
  HostMemory download(const BufferPtr&);
  /// The first `bytes`, into the caller's memory.
  void download(const Buffer&, std::size_t bytes, void* to);
  /// Queues a small download ahead of work that its result need not wait for. Null if it has to come afterwards.
  std::unique_ptr<Download> start_download(const BufferPtr&);
  /// These run beside the queue's work, which must not touch the buffer. They wait until the transfer is complete.
  void upload_beside(const Buffer&, const void* from);
  void download_beside(const Buffer&, void* to);
  /// Whether a kernel can write a single number straight to the host.
  bool has_mailbox() const;
  /// For the number that a kernel will write to `mailbox()`. Null if another thread is waiting for one.
  std::unique_ptr<Download> expect_mail();
  KernelArgument mailbox() const;
  /// Small transfers of Steep's own, which wait.
  void write(const Buffer&, const void* data);
  void read(const Buffer&, void* data);

  /// Finds the source in memory or on disk, or else compiles it. Throws BuildError with the log.
  std::shared_ptr<Module> build(const BuildRequest&);
  /// On PoCL, a program that is built in the background gets its disk entry only now, when its kernels have been
  /// launched and so compiled. If the process ends before, the next one does not take it for built.
  void note_launched_builds();
  /// Text about this device and driver, kept in the disk cache. It is empty if there is none.
  std::string recall(std::string_view topic);
  void remember(std::string_view topic, const std::string& text);
  /// Says that the launches which follow may take quite another time than those before. See pacing.hpp.
  void begin_evaluation();
  /// In the background, it waits for a kernel's first launch. No other thread may then launch generated kernels.
  void launch(Kernel&, std::span<const KernelArgument>, const Grid&, Counted = Counted::Yes);
  /// Launches one of Steep's own kernels over a line of work items, in several parts if there are too many for one.
  /// The kernel has one more parameter, `ulong first_item`, which it adds to get_global_id(0). OpenCL's own offset
  /// would not do: NVIDIA's driver faults on one of 2^31.
  void launch_line(Kernel&, std::vector<KernelArgument>, std::size_t items, std::size_t group);
  /// A `uint` that is 0 between launches, in which the work-groups of one count their arrivals.
  KernelArgument arrivals() const;
  /// The words of jit/source/cl/join_team.cl and next_tile.cl.
  KernelArgument meetings() const;

  /// Starts what is queued.
  void flush();
  void finish();
  /// After a failure, asks whether the queue still works. If not, the device is lost for good, with all that it holds.
  bool check_lost();
  bool is_lost() const;
  /// Frees pooled buffers and built programs.
  void release_caches();

  struct Native;
  Native& native() const { return *native_; }

 private:
  DeviceFacts facts_;
  std::unique_ptr<Native> native_;
};

/// Whether OpenCL was started in the process that this one was forked from. Its threads are gone.
bool inherited_opencl();

}  // namespace steep::detail::jit
