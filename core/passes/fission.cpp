// A reduction of at most kLanes elements is a plain tree, so a few of those in a row continue the tree of any other.
#include "core/passes/fission.hpp"

#include <algorithm>

namespace steep::detail::passes {

using order::kLanes;

std::vector<bool> find_late(const Trace& body, std::size_t carries, const std::function<bool(Id)>& is_first_late) {
  const Program& program = body.program;
  std::vector<bool> is_late(program.size());
  for (std::vector<bool> before; before != is_late;) {
    before = is_late;
    for (Id id = 0; id < program.size(); ++id) {
      const Operation& op = program[id].op;
      is_late[id] = is_carry(op, carries)
                        ? is_late[program.outputs[op.as<prim::Parameter>().position]]
                        : is_first_late(id) ||
                              std::ranges::any_of(program.operands(id), [&](Id from) { return bool{is_late[from]}; });
    }
  }
  return is_late;
}

/// So that each level of the tree has whole rows of kLanes.
std::size_t padded_for_tree(std::size_t subtrees) {
  std::size_t unit = 1;
  while (subtrees > unit * kLanes) unit *= kLanes;
  return divide_up(subtrees, unit) * unit;
}

Id joined_as_tree(TraceBuilder& out, Reducer reducer, Id rows) {
  const Shape result = with_extent(out.shape(rows), Axis::X, 1);
  for (std::size_t width = out.shape(rows).width; width > kLanes; width /= kLanes) {
    const Shape fewer = with_extent(result, Axis::X, width / kLanes);
    rows = out.reduce(reducer, out.reshape(rows, {kLanes, fewer.size()}), only(Axis::X), fewer);
  }
  return out.reduce(reducer, rows, only(Axis::X), result);
}

}  // namespace steep::detail::passes
