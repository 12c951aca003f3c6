// The memory of several stages in one launch, and where its work-groups have to meet.
#pragma once

#include <set>

#include "jit/emit/merged.hpp"

namespace steep::detail::jit {

struct LaunchLayout {
  /// `nest` has the stages: it is the whole, or the body of the merge's loop.
  LaunchLayout(const Nest& whole, const Nest& nest, const Merge&);

  /// Whether each group computes the results of a stage for itself. That spares single numbers a meeting.
  bool is_for_each_group(Id stage) const;

  const Nest& nest;
  std::vector<Id> stages;
  std::vector<Slot> slots;     ///< in a loop, the carries' come first
  std::vector<bool> in_group;  ///< for each slot, whether every group has a copy of its own
  std::map<Id, Id> slot_of;
  std::vector<Id> rotation;  ///< for each slot, the one whose memory it gets for the next pass
  /// The stages that must wait for all groups. The number after the last stands for the end of a pass.
  std::set<Id> meetings;

 private:
  Id add_slot(const Inlined&, Id like);
  Id add_slot_from(const Nest& whole, Id array, Id stage);
  void assign_carries(const Nest& whole, const Merge&);
  void assign_results(Id stage, bool gives);
  Id find_free_slot(Id stage, Id result) const;
  Id find_spare(Id stage, Id result) const;
  void find_rotation(std::size_t carries);
  void find_meetings(bool is_loop);

  bool has_numbers_in_groups_ = true;
};

}  // namespace steep::detail::jit
