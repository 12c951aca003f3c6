// The work-groups that share one launch of several stages. jit/source/cl/join_team.cl says how they find each other.
#pragma once

#include "jit/emit/signature.hpp"

namespace steep::detail::jit {

class Team {
 public:
  /// It begins the kernel. On a CPU, a work-group is one work item.
  Team(Code&, Signature&, bool has_several_groups);

  bool is_single() const { return place_.empty(); }
  /// Both may change at a meeting. A group that has left counts no members, and must do no more work.
  Value rank() const;
  Value members() const;
  /// The test for the first work item of each group, or of the first group only.
  Value leads_group() const { return gpu_ ? local_id() == 0 : Value(1); }
  Value leads_all() const { return leads_group() && rank() == 0 && members() > 0; }

  /// Waits within the group.
  void barrier() const;
  /// Waits for all groups, or just for this one unless `is_needed`.
  void meet(const Value& is_needed = 1) const;
  /// It ends the kernel.
  void part() const;

 private:
  void let_leader_call(std::string helper, std::vector<Value> arguments, const Value& is_needed = 1) const;

  Code& code_;
  Signature& signature_;
  bool gpu_;
  Value place_;
};

}  // namespace steep::detail::jit
