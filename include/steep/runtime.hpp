// Options, explicit evaluation, and ways to see what the library did.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <steep/array.hpp>
#include <string>
#include <vector>

namespace steep {

/// Auto interprets small work on host data, and sends the rest to the JIT.
enum class Engine { Auto, Interpreter, Jit };
/// Exact gives the same bits everywhere. Fast allows contraction and a GPU's native functions.
enum class Math { Exact, Fast };

/// Defaults come from STEEP_ENGINE, STEEP_MATH, STEEP_DEVICE, STEEP_MEMORY_LIMIT, STEEP_CACHE_DIR and STEEP_STAND_IN.
struct Options {
  /// Throws ArgumentError for a variable with a wrong value.
  Options();
  Engine engine = Engine::Auto;
  Math math = Math::Exact;
  /// "gpu", "cpu", a position in devices(), or part of a name. Empty picks the best GPU of any platform.
  std::string device;
  /// Device bytes, or 0 for all that the device has. The variable also takes 512M or 2G.
  std::size_t memory_limit = 0;
  /// Where built kernels are kept. Empty keeps none.
  std::filesystem::path cache_dir;
  /// Under Engine::Auto, whether the interpreter may take work of the JIT's, so that it need not wait for a build.
  bool stand_in = true;
};

/// Optional, and may be called again. It does not start OpenCL. Arrays stay valid.
void init(const Options& = {});
/// Finishes queued work and frees caches. Arrays stay valid.
void shutdown();

/// Sets this thread's engine until the end of the scope. It applies when a trace is evaluated.
class UseEngine {
 public:
  [[nodiscard]] explicit UseEngine(Engine);
  UseEngine(const UseEngine&) = delete;
  UseEngine& operator=(const UseEngine&) = delete;
  ~UseEngine();

 private:
  std::optional<Engine> previous_;
};

/// Sets the mode of the operations that this thread records, until the end of the scope.
class UseMath {
 public:
  [[nodiscard]] explicit UseMath(Math);
  UseMath(const UseMath&) = delete;
  UseMath& operator=(const UseMath&) = delete;
  ~UseMath();

 private:
  std::optional<Math> previous_;
};

namespace detail {
void eval(std::initializer_list<AnyHandle>, Site);
void eval_all(const std::vector<const Value*>&, Site);
/// Brings an array to the host. Before it waits for that, it queues the work for some others.
void fetch(const Value&, std::initializer_list<const Value*> meanwhile, Site = Site());
/// Whether work goes to the JIT only once it is worth starting OpenCL for.
bool jit_may_start();
std::string explain(std::initializer_list<AnyHandle>);
}  // namespace detail

/// Computes arrays together, without waiting for the device.
template <class... T>
void eval(const Array<T>&... arrays) {
  detail::eval({&arrays.handle()...}, detail::Site("eval", 0));
}
/// Only a fixed number of parameters can be followed by the caller's line, for the profile.
template <class T>
void eval(const Array<T>& array, detail::Site site = detail::Site()) {
  detail::eval({&array.handle()}, site);
}
template <class A, class B>
void eval(const Array<A>& a, const Array<B>& b, detail::Site site = detail::Site()) {
  detail::eval({&a.handle(), &b.handle()}, site);
}
template <class A, class B, class C>
void eval(const Array<A>& a, const Array<B>& b, const Array<C>& c, detail::Site site = detail::Site()) {
  detail::eval({&a.handle(), &b.handle(), &c.handle()}, site);
}

template <class T>
void eval(const std::vector<Array<T>>& arrays, detail::Site site = detail::Site()) {
  std::vector<const detail::Value*> handles;
  handles.reserve(arrays.size());
  for (const Array<T>& array : arrays) detail::AnyHandle(&array.handle()).append_to(handles);
  detail::eval_all(handles, site);
}
/// Waits for the device.
void finish();

/// The engine that would compute these arrays and why, and its kernels with their source. It runs nothing.
template <class... T>
std::string explain(const Array<T>&... arrays) {
  return detail::explain({&arrays.handle()...});
}

struct DeviceInfo {
  std::string name;
  bool gpu;
  bool fp64;
  std::size_t memory;
};
/// Every OpenCL device of every platform. Without OpenCL it is empty.
std::vector<DeviceInfo> devices();
/// The device that the JIT uses under the current options, if there is one.
std::optional<DeviceInfo> current_device();

/// Counts for the whole process, since it began or since reset_stats().
struct Stats {
  std::uint64_t interpreted_traces, jit_traces, launches;
  std::uint64_t kernels_built;   ///< compiled from source
  std::uint64_t kernels_loaded;  ///< taken from the disk cache
  std::uint64_t uploads, downloads, bytes_uploaded, bytes_downloaded;
  std::uint64_t peak_device_bytes;  ///< the most that arrays and temporaries held at once
};
/// Both wait for the kernels that are being built in the background.
Stats stats();
void reset_stats();

}  // namespace steep
