// One walk backwards.
#include "core/passes/liveness.hpp"

#include "core/ir/loops.hpp"

namespace steep::detail::passes {

std::vector<Id> live_results(const Program& program, Id loop, const std::vector<bool>& live,
                             const std::vector<bool>& is_known) {
  std::vector<Id> results;
  for (Id id = loop + 1, end = end_of_results(program, loop); id < end; ++id) {
    if (live[id] && (is_known.empty() || !is_known[id])) results.push_back(id);
  }
  return results;
}

std::vector<bool> find_live(const Program& program, std::span<const Id> roots, const std::vector<bool>& is_known) {
  std::vector<bool> live(program.size());
  for (const Id root : roots) live[root] = true;
  for (Id id = program.size(); id-- > 0;) {
    if (!live[id] || (!is_known.empty() && is_known[id])) continue;
    const std::span<const Id> operands = program.operands(id);
    if (!program[id].op.is<prim::Loop>()) {
      for (const Id operand : operands) live[operand] = true;
      continue;
    }
    const std::vector<Need> needs = needs_of_operands(program, id, live_results(program, id, live, is_known));
    for (std::size_t k = 0; k < needs.size(); ++k) {
      if (needs[k] != Need::None) live[operands[k]] = true;
    }
  }
  return live;
}

}  // namespace steep::detail::passes
