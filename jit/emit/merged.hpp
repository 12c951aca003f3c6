// Kernels of several stages, and what their launches have to provide. jit/plan/ways.hpp chooses the stages.
#pragma once

#include "jit/emit/geometry.hpp"
#include "jit/plan/ways.hpp"

namespace steep::detail::jit {

struct KernelWriter;

/// A buffer that such a kernel writes.
struct Slot {
  Type type;
  Binding shape;
  int scratch_lanes = 0;   ///< if not 0, each work item has so many positions along the independent axes in it
  Id from = kNone;         ///< the array whose elements it starts with
  bool may_claim = false;  ///< the step is the last to need that
  Id spare = kNone;        ///< an array whose memory it may take, since each element is read only where it is replaced
  std::vector<Id> gives = {};
  bool has_buffer = true;  ///< or else each work-group keeps it, and nothing outside needs it
};

/// What the work-groups of one launch share out between two meetings: a stage, or the joining of its segments.
struct Phase {
  Id stage;
  Workload work;
  std::size_t segment_bytes = 0;
  bool is_finish = false;
  bool always_splits = false;
};

struct Merged {
  Merge merge;
  std::vector<Slot> slots = {};
  // In one launch.
  std::shared_ptr<const Nest> nest = {};  ///< whose stages it runs
  std::vector<Phase> phases = {};
  std::vector<Id> rotation = {};  ///< for each slot, the one whose buffer it gets for the next pass
};

/// Each writes the whole kernel. `body` is that of the merge's loop, if it has one.
Merged write_in_work_item(KernelWriter&, const Nest&, const Merge&);
Merged write_one_launch(KernelWriter&, const Nest&, std::shared_ptr<const Nest> body, const Merge&);

/// The device as the phases of one launch see it.
Target target_of_phases(Target, bool has_several_groups);

}  // namespace steep::detail::jit
