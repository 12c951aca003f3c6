// The JIT: rolls and splits a trace, finds or makes each piece's plan, and runs it on a device.
#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <steep/error.hpp>
#include <string>
#include <vector>

#include "core/ir/program.hpp"
#include "core/support/lru_cache.hpp"
#include "jit/device/device.hpp"
#include "jit/emit/plan.hpp"
#include "jit/engine/tuning.hpp"
#include "jit/library/library.hpp"

namespace steep::detail::jit {

/// A plan with its kernels built.
struct BuiltPlan {
  Plan plan;
  std::shared_ptr<Module> module;
  std::vector<Kernel*> kernels;
};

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

  Device& device() const { return *device_; }
  /// Empty if the device can run the trace, or else what it lacks.
  std::string_view missing_capability(const Program&) const;

  /// Queues the work. `read` is the output that the host waits for, or kNone. If the trace is short and has run before,
  /// its download goes ahead of the kernels for other results.
  Outputs run(Trace, std::vector<BufferPtr> inputs, Id read);
  /// The steps and their source. It builds and runs nothing.
  std::string explain(Trace, std::size_t input_count) const;
  void release_caches();

  /// Each evaluation holds one of these. The second waits for all others, and so can have the device's whole memory.
  std::shared_lock<std::shared_mutex> share();
  std::unique_lock<std::shared_mutex> reserve();

  const Target& target() const { return target_; }
  const Library& library() const { return library_; }
  /// Only while no other thread uses the engine.
  void tune(const Tuned&);

 private:
  std::vector<BufferPtr> run_pieces(Trace, std::vector<BufferPtr> arrays, unsigned most_weight);
  /// Null if the Program has to be split further.
  std::shared_ptr<BuiltPlan> built_plan(const Program&);

  std::shared_ptr<Device> device_;
  Target target_;
  Tuned tuned_;
  Library library_;
  LruCache<Program, BuiltPlan, ProgramHash> plans_{1024};
  std::shared_mutex use_;
  std::mutex turnstile_;  // keeps new sharers from starving a thread that waits to reserve
};

}  // namespace steep::detail::jit
