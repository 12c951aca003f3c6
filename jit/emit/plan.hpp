// Everything that can be decided from a Program alone: its steps and their source. It needs no device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ir/program.hpp"
#include "jit/emit/arguments.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

struct KernelPlan {
  std::size_t number = 0;  ///< in the source; see kernel_name
  Arguments arguments;
};

struct Step {
  Id whole =
      kNone;  ///< a primitive of the library, or a replayed loop; if none, the fields up to `segment_bytes` apply
  Id domain = kNone;
  Workload work;
  KernelPlan kernel;
  std::optional<KernelPlan> finish;
  std::size_t segment_bytes = 0;
  /// For each loop with a count: that number, and the cost of a pass. `work` assumes kAssumedPasses of them.
  std::vector<std::pair<Id, std::size_t>> counted_loops;
  std::vector<Id> results;
  std::vector<Id> last_reads;  ///< temporaries that no later step needs
};

struct Plan {
  std::vector<Step> steps;
  std::string source;  ///< all kernels as one program, because each build has a high fixed cost
  std::size_t kernel_count = 0;
};

std::string kernel_name(std::size_t number);

/// Nothing if the Program has to be split further.
std::optional<Plan> make_plan(const Program&, const Target&);

}  // namespace steep::detail::jit
