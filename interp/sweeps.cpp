// Puts each instruction in the last sweep that can serve its readers, so that little has to be stored.
//
// A value that is read in place can share its reader's sweep, and then needs only a chunk of memory. One that is read
// at other positions, or that a reduction gives, must be complete a level earlier.
//
//     %1 = exp %0                          level 0, and stored for level 1
//     %2 = sum %1                          level 0
//     %3 = sqrt %0                         could have level 0, but moves up to its reader and is not stored
//     %4 = fma %1 %2 %3                    level 1
#include "interp/sweeps.hpp"

#include <algorithm>
#include <map>

#include "core/ir/loops.hpp"

namespace steep::detail::interp {
namespace {

/// Calls `visit(operand, gap)` for each computed operand, which must come at least `gap` levels earlier.
template <class Visit>
void each_operand(const Program& program, Id id, Visit visit) {
  each_read(program, id, [&](Id from, Access access) {
    const bool in_same_sweep = !is_materialised(program[from].op) && is_streamed(program, id, from, access);
    if (!is_given(program, from)) visit(from, in_same_sweep ? 0U : 1U);
  });
}

}  // namespace

bool is_given(const Program& program, Id id) {
  const Operation& op = program[id].op;
  return op.is<prim::Input>() || op.is<prim::Counter>() || (op.is<prim::Constant>() && program.axes(id) == 0);
}

Sweeps order_sweeps(const Program& program) {
  Sweeps sweeps{{}, std::vector<bool>(program.size())};
  for (const Id output : program.outputs) sweeps.stored[output] = true;

  std::vector<Id> earliest(program.size(), 0);
  for (Id id = 0; id < program.size(); ++id)
    each_operand(program, id, [&](Id from, Id gap) { earliest[id] = std::max(earliest[id], earliest[from] + gap); });

  std::vector<Id> level(program.size(), kNone);
  for (Id id = program.size(); id-- > 0;) {
    if (is_materialised(program[id].op) || level[id] == kNone) level[id] = earliest[id];
    each_operand(program, id, [&](Id from, Id gap) { level[from] = std::min(level[from], level[id] - gap); });
  }

  std::map<std::pair<Id, std::uint32_t>, std::vector<Id>> steps;
  for (Id id = 0; id < program.size(); ++id) {
    const Operation& op = program[id].op;
    if (is_given(program, id) || (op.is<prim::Loop>() && runs_by_element(op))) continue;
    each_operand(program, id, [&](Id from, Id) {
      if (level[from] != level[id]) sweeps.stored[from] = true;
    });
    const Id walked = op.role() == Role::Reduction ? program.operand(id, 0) : id;
    steps[{level[id], program[walked].shape}].push_back(id);
  }
  for (auto& [key, ids] : steps) sweeps.list.push_back({key.second, std::move(ids)});
  return sweeps;
}

}  // namespace steep::detail::interp
