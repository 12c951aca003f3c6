// Keeps plans and their kernels, and builds all the new kernels of an evaluation as one OpenCL program.
#pragma once

#include <vector>

#include "core/support/lru_cache.hpp"
#include "jit/device/device.hpp"
#include "jit/device/module.hpp"
#include "jit/emit/plan.hpp"
#include "jit/engine/build_kernels.hpp"
#include "jit/plan/piece.hpp"

namespace steep::detail::jit {

/// A Program's stages, and the plans that have been built for it. Sizes decide which of them runs.
struct Variants;

struct BuiltPlan {
  Plan plan;
  Ways ways;
  std::shared_ptr<const Survey> survey;
  std::vector<std::shared_ptr<BuiltKernel>> kernels = {};
};

class Plans {
 public:
  /// Plans whose kernels have not been built yet, in order.
  using Batch = std::vector<std::pair<std::shared_ptr<Variants>, std::shared_ptr<BuiltPlan>>>;

  std::shared_ptr<BuiltPlan> find(const Trace&, const Target&);
  /// The plan for all passes of a piece. A new one joins the batch. Null if the Program has to be split further.
  std::shared_ptr<BuiltPlan> find_or_add(Piece&, const Trace& whole, const Target&, Batch&);
  /// Whether no loop of a trace would be replayed.
  bool keeps_loops_on_device(const Trace&, const Target&);
  /// A kernel that an earlier plan has is not built again.
  void build(Device&, const Batch&);
  void clear();

 private:
  std::shared_ptr<Variants> variants_of(const Program&);

  LruCache<Program, Variants, ProgramHash> plans_{1024};
  LruCache<std::string, BuiltKernel> kernels_{1024};  // by their text and their type of indices
};

/// The ways that suit every pass of a piece.
Ways ways_for(const Survey&, Piece&, const Trace& whole, const Target&);

}  // namespace steep::detail::jit
