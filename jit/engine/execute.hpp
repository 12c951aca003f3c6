// Binds a built plan to a trace's numbers and buffers, and queues its steps.
#pragma once

#include <map>

#include "jit/engine/workspace.hpp"

namespace steep::detail::jit {

class LoopRun;
class MergedRun;

/// The output that the host waits for, and a copy of it that may go to the device's mailbox.
struct Reading {
  Id result = kNone, copy = kNone;
};

/// It may run many times, with other bindings and buffers, and then allocates nothing.
class Execution {
 public:
  Execution(Workspace&, const BuiltPlan&, const Trace&);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  /// The caller sets those of the Inputs before a run, and takes those of the outputs after it.
  BufferPtr& buffer(Id id) { return buffers_[id]; }
  /// Runs the steps, and gives the download that it could start early. After an exception, it goes on where it was.
  std::unique_ptr<Download> run(Reading = {});

 private:
  void run_whole(const Step&);
  void run_merged(const Merged&, const KernelPlan&);
  void run_kernels(const Step&);

  // These fill `launches_`.
  void prepare(const Step&);
  void prepare_reduction(const Step&);
  void prepare_scan(const Step&);
  void prepare_scan_in_tiles(const Step&);
  void prepare_product(const Step&);
  void prepare_fourier(const Step&);
  void prepare_sum(const Step&);
  void prepare_map(const Step&);
  /// `geometries` has that of the launch, and then those of its phases.
  void add_launch(const KernelPlan&, std::span<const Geometry> geometries);
  void add_launch(const KernelPlan& plan, const Geometry& geometry) { add_launch(plan, {&geometry, 1}); }

  void allocate_results(const Step&);
  Geometry geometry(const Step&) const;
  Kernel& kernel(const KernelPlan& plan) const { return *built_.kernels[plan.number]->kernel; }
  std::uint64_t number(const Argument&, std::span<const Geometry>) const;
  KernelArgument argument(const Argument&, const KernelPlan&, std::span<const Geometry>);
  const BufferPtr& overflow(const KernelPlan&, std::span<const Geometry> = {});
  bool can_take_rider(const Step&) const;
  void wait_as_rider(const Step&);

  Workspace& workspace_;
  Device& device_;
  const Target& target_;
  const BuiltPlan& built_;
  const Trace& trace_;
  std::vector<BufferPtr> buffers_;
  Id mailed_ = kNone;

  std::size_t step_ = 0;
  std::size_t covered_ = 0;  // the steps before this one have their work in launches that are prepared or queued
  std::vector<Launch> launches_;
  std::size_t prepared_ = 0, queued_ = 0;  // of those
  BufferPtr partials_;

  struct Overflow {
    std::vector<std::uint64_t> words;
    BufferPtr buffer;
  };
  std::map<const KernelPlan*, Overflow> overflows_;
  std::map<Id, std::unique_ptr<LoopRun>> loops_;
  std::unique_ptr<MergedRun> merged_;  // of the current step
};

}  // namespace steep::detail::jit
