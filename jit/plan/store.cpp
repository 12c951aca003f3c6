// Finds how often the kernels would compute each value, and asks core/ir/materialise.hpp whether that is too often.
//
// The walk goes backwards, so each value has heard from all its readers by its turn. A reader at the same position
// hands on its own Use: within one kernel, equal work merges. A view makes a Use of its own, since it asks at another
// position.
//
//     %1 = exp %0                          used at two positions, so repeatedly; it is costly, and is stored
//     %2 = wrap %1, by 1                   used once
//     %3 = add %1 %2, output               stored, and so computed once
#include "jit/plan/store.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/ir/materialise.hpp"

namespace steep::detail::jit {
namespace {

/// How the kernels would evaluate a value that is not stored.
struct Use {
  enum Count { Never, Once, InSeveralKernels, Repeatedly } count = Never;
  std::uint64_t by = 0;  // tells single uses apart
  bool through_view = false;

  void add(const Use& other) {
    if (count == Never) {
      *this = other;
    } else if (count != Once || other.count != Once || by != other.by) {
      through_view |= other.through_view;
      count = std::max({count, other.count, through_view ? Repeatedly : InSeveralKernels});
    }
  }
};

/// For each instruction, the most results that must be complete before it, one after another.
std::vector<Id> levels_of(const Program& program) {
  std::vector<Id> levels(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    each_read(program, id, [&](Id from, Access) {
      const bool waits = is_materialised(program[from].op) && program[from].op.role() != Role::Given;
      levels[id] = std::max(levels[id], levels[from] + (waits ? 1 : 0));
    });
  }
  return levels;
}

bool is_worth_storing(const Recipe& recipe, const Use& use, bool single_number) {
  if (use.count <= Use::Once) return false;
  return should_store(recipe, use.count == Use::Repeatedly ? Reuse::Repeatedly : Reuse::InSeveralKernels,
                      single_number);
}

}  // namespace

std::vector<bool> choose_stored(const Program& program) {
  std::vector<bool> stored = always_stored(program);
  for (Id id = 0; id < program.size(); ++id) {
    each_read(program, id, [&](Id from, Access access) { stored[from] = stored[from] || access == Access::Whole; });
  }

  const std::vector<Recipe> recipes = recipes_of(program, stored);
  const std::vector<Id> levels = levels_of(program);
  std::vector<Use> uses(program.size());
  for (Id id = program.size(); id-- > 0;) {
    const Operation& op = program[id].op;
    const std::uint64_t unique = ~std::uint64_t{id};
    Use& use = uses[id];
    if (stored[id] || is_worth_storing(recipes[id], use, program.axes(id) == 0)) {
      // Values of one level and shape share a kernel, unless one of them has to be complete first.
      const Id walked = op.role() == Role::Reduction ? program.operand(id, 0) : id;
      const bool early = !is_materialised(op) && (use.through_view || use.count == Use::Repeatedly);
      use = {Use::Once, early ? unique : std::uint64_t{levels[id]} << 32 | program[walked].shape};
      stored[id] = true;
    }
    if (use.count == Use::Never) continue;

    each_read(program, id, [&](Id from, Access access) {
      if (is_streamed(program, id, from, access)) return uses[from].add(use);
      uses[from].add(access == Access::Moved ? Use{use.count, unique, true} : Use{Use::Repeatedly});
    });
  }
  return stored;
}

}  // namespace steep::detail::jit
