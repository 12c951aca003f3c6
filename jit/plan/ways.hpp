// Chooses the stages that share a kernel: those of a loop that runs in a work item, and small ones that run in one
// launch. It also finds the long scans. It is the only part of planning that looks at sizes, and it changes no result.
#pragma once

#include <string>

#include "jit/plan/independent.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

/// Some stages that are one kernel.
struct Merge {
  LoopWay way;
  std::vector<Id> stages;  ///< in order. Any others between them need none of their results, and run before.
  Id loop = kNone;         ///< a replayed one among them. In one launch, it is alone.
  Known known = {};
  // In a work item.
  AxisSet independent = 0;
  int width = 1;
  bool has_whole_vectors = true;
  bool reduces_paths = false;
  // In one launch.
  bool has_several_groups = false;

  bool operator==(const Merge&) const = default;
};
using Merges = std::vector<Merge>;

/// All that sizes decide about a Program's kernels. A plan has the kernels of these ways, and no others.
struct Ways {
  Merges merges = {};
  std::vector<Id> long_scans = {};  ///< the instructions that a GPU may scan in tiles

  bool empty() const { return merges.empty() && long_scans.empty(); }
  /// Drops what `other` lacks. Without it, the kernels suit any size.
  void keep_common(const Ways& other);
  bool operator==(const Ways&) const = default;
};

/// All that the choice needs of a Program.
struct Survey {
  /// Nothing if the Program has to be split further.
  static std::optional<Survey> of(const Program&);

  Nest nest;
  std::map<Id, std::shared_ptr<const Nest>> bodies = {};  ///< of the loops that one launch could run
};

/// For each replayed loop, by its Id: the way that it runs, and why.
using Reasons = std::map<Id, std::string>;

/// In order.
Merges choose_merges(const Survey&, const Trace&, const Target&, Reasons* = nullptr);
Ways choose_ways(const Survey&, const Trace&, const Target&);

LoopWay way_of(const Survey&, const Merges&, Id loop);

/// The same stages, with those of each merge side by side. It renumbers the merges' too.
Fusion with_merges_together(Fusion, Merges&);

/// The extents that a loop's carries broadcast to, if they do.
Shape grid_of(const Trace&, Id loop);

/// How long a pass takes in one launch, roughly.
double seconds_for_pass(const Nest& body, const Trace&, const Target&);

}  // namespace steep::detail::jit
