// Takes a trace through its last passes, cuts it into pieces, and finds or builds a plan for each.
#pragma once

#include "jit/engine/engine.hpp"
#include "jit/engine/known_traces.hpp"
#include "jit/engine/tuning.hpp"
#include "jit/library/library.hpp"

namespace steep::detail::jit {

class Runner {
 public:
  explicit Runner(Device&);

  Outputs run(Trace, std::vector<BufferPtr> inputs, std::optional<std::size_t> read);
  std::unique_ptr<Run> start(Trace, std::vector<BufferPtr> inputs, std::vector<Loan>);
  Sequence sequence_of_body(const Trace&, Id loop);
  /// These two build nothing. New plans join the batch.
  Sequence plan(Trace, Plans::Batch&);
  Sequence plan_body(const Trace&, Id loop, Plans::Batch&);
  void release_caches();

  Device& device() const { return device_; }
  const Target& target() const { return target_; }
  Library& library() { return library_; }
  /// Only while no other thread uses the engine.
  void tune(const Tuning& tuning) { target_.tuning = tuning; }
  void set(const LoopSettings& loops) { target_.loops = loops; }

 private:
  Sequence sequence_of(Trace);
  Sequence plan_pieces(Trace, Plans::Batch&, SplitOptions);
  void plan_bodies(const Sequence&, Plans::Batch&);

  Device& device_;
  Target target_;
  Library library_;
  Plans plans_;
  KnownTraces known_;
};

}  // namespace steep::detail::jit
