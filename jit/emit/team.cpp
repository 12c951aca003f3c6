// No barrier stands in a branch, which PoCL miscompiles.
#include "jit/emit/team.hpp"

namespace steep::detail::jit {

Team::Team(Code& code, Signature& signature, bool has_several_groups)
    : code_(code), signature_(signature), gpu_(code.target().gpu) {
  if (!has_several_groups) return;
  place_ = code.array("place", {Type::U32}, 4, gpu_ ? Space::Local : Space::Private);
  let_leader_call("join_team", {signature.meetings(), place_, signature.size("groups"), signature.size("patience")});
  barrier();
}

Value Team::rank() const { return is_single() ? Value(0) : cast(load(place_, 0), code_.index_type()); }

Value Team::members() const { return is_single() ? Value(1) : cast(load(place_, 1), code_.index_type()); }

void Team::barrier() const {
  if (gpu_) code_.add(statement::Barrier{.local = true, .global = true});
}

void Team::meet(const Value& is_needed) const {
  barrier();
  if (is_single()) return;
  let_leader_call("meet", {signature_.meetings(), place_, signature_.size("patience")}, is_needed);
  barrier();
}

void Team::part() const {
  if (!is_single()) let_leader_call("leave_team", {signature_.meetings(), signature_.size("groups")});
}

void Team::let_leader_call(std::string helper, std::vector<Value> arguments, const Value& is_needed) const {
  const Scope leader(code_, If{leads_group() && is_needed});
  code_.add(statement::Call{call_helper(std::move(helper), {Type::U32}, {}, std::move(arguments))});
}

}  // namespace steep::detail::jit
