// Takes a trace through its last passes, cuts it into pieces, and finds or builds a plan for each.
#pragma once

#include "core/support/lru_cache.hpp"
#include "jit/emit/plan.hpp"
#include "jit/engine/engine.hpp"
#include "jit/engine/tuning.hpp"
#include "jit/library/library.hpp"

namespace steep::detail::jit {

/// A plan with its kernels built.
struct BuiltPlan {
  Plan plan;
  std::shared_ptr<Module> module;
  std::vector<Kernel*> kernels;
};

/// The weight of pieces to try when one of this weight needed too many arrays. Throws TooManyArrays if there is none.
unsigned halved(unsigned weight);

class Runner {
 public:
  explicit Runner(Device&);

  Outputs run(Trace, std::vector<BufferPtr> inputs, std::optional<std::size_t> read);
  /// Gives the last value of each carry, in a buffer of its own.
  std::vector<BufferPtr> replay_loop(const Trace&, Id loop, const std::vector<BufferPtr>& operands);
  void release_caches();

  Device& device() const { return device_; }
  const Target& target() const { return target_; }
  Library& library() { return library_; }
  /// Only while no other thread uses the engine.
  void tune(const Tuned&);

 private:
  struct Sequence;

  Sequence sequence_of(Trace, std::size_t input_count, unsigned most_weight);
  /// `pass` is for the Counter of a replayed body.
  std::vector<BufferPtr> run(Sequence&, std::vector<BufferPtr> arrays, std::int64_t pass);
  /// Null if the Program has to be split further.
  std::shared_ptr<BuiltPlan> built_plan(const Program&);

  Device& device_;
  Target target_;
  Tuned tuned_;
  Library library_;
  LruCache<Program, BuiltPlan, ProgramHash> plans_{1024};
};

}  // namespace steep::detail::jit
