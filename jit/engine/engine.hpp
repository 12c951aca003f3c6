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

/// An input whose elements nothing needs afterwards, so that a run may write over them.
struct Loan {
  const Buffer* buffer;
  long owners;  ///< those that it has outside the run, and keeps until that ends
};

/// The work of a trace, all of whose kernels have been built.
class Run {
 public:
  Run() = default;
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  virtual ~Run() = default;

  /// Queues the work, and gives the outputs. After an exception, another call goes on where that one stopped.
  virtual std::vector<BufferPtr> finish() = 0;
  /// If not, the run may be dropped after an exception, and every input is as it was.
  virtual bool has_overwritten_input() const = 0;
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
  std::unique_ptr<Run> start(Trace, std::vector<BufferPtr> inputs, std::vector<Loan>);
  /// The steps and their source. It builds and runs nothing.
  std::string explain(Trace) const;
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
