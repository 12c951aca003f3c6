// Keeps plans and their kernels, and builds all the new kernels of an evaluation as one OpenCL program.
#pragma once

#include <unordered_map>

#include "core/support/lru_cache.hpp"
#include "jit/device/device.hpp"
#include "jit/device/module.hpp"
#include "jit/emit/plan.hpp"

namespace steep::detail::jit {

struct BuiltKernel {
  std::shared_ptr<Module> module;
  Kernel* kernel;
};

struct BuiltPlan {
  Plan plan;
  std::vector<std::shared_ptr<BuiltKernel>> kernels;
};

class Plans {
 public:
  /// Plans whose kernels have not been built yet.
  using Batch = std::unordered_map<Program, std::pair<std::size_t, std::shared_ptr<BuiltPlan>>, ProgramHash>;

  std::shared_ptr<BuiltPlan> find(const Program& program) { return plans_.find(program); }
  /// A new plan joins the batch. Null if the Program has to be split further.
  std::shared_ptr<BuiltPlan> find_or_add(const Program&, const Target&, Batch&);
  /// A kernel that an earlier plan has is not built again.
  void build(Device&, const Batch&);
  void clear();

 private:
  LruCache<Program, BuiltPlan, ProgramHash> plans_{1024};
  LruCache<std::string, BuiltKernel> kernels_{1024};  // by their text and their type of indices
};

}  // namespace steep::detail::jit
