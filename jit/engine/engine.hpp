// The JIT, as the layers above it see it: it runs a lowered trace on a device.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <steep/error.hpp>
#include <string>
#include <vector>

#include "core/ir/program.hpp"
#include "jit/device/device.hpp"

namespace steep::detail::jit {

class Runner;

struct Outputs {
  std::vector<BufferPtr> buffers;
  std::unique_ptr<Download> download = {};  ///< of the result that is read, if that could start early
};

/// A trace that only the interpreter can run.
struct TooManyArrays : ArgumentError {
  using ArgumentError::ArgumentError;
};

class Engine {
 public:
  explicit Engine(std::shared_ptr<Device>);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Device& device() const { return *device_; }
  /// Empty if the device can run the trace, or else what it lacks.
  std::string_view missing_capability(const Program&) const;

  /// Queues the work. `read` is the position of the output that the host waits for. If the trace is short, its download
  /// goes ahead of the kernels for other results.
  Outputs run(Trace, std::vector<BufferPtr> inputs, std::optional<std::size_t> read);
  /// The steps and their source. It builds and runs nothing.
  std::string explain(Trace, std::size_t input_count) const;
  void release_caches();

  /// Each evaluation holds one of these. The second waits for all others, and so can have the device's whole memory.
  std::shared_lock<std::shared_mutex> share();
  std::unique_lock<std::shared_mutex> reserve();

  /// For tools and tests. See jit/engine/runner.hpp.
  Runner& runner() const { return *runner_; }

 private:
  std::shared_ptr<Device> device_;
  std::unique_ptr<Runner> runner_;
  std::shared_mutex use_;
  std::mutex turnstile_;  // keeps new sharers from starving a thread that waits to reserve
};

}  // namespace steep::detail::jit
