// Says which writes are patches. An engine applies a patch to its base where that is in memory, at the cost of the
// elements written. It copies the base first only if something still needs it.
//
//     %1 = exp %0
//     %2 = update %1, one element          no patch: it fuses with %1, as a select
//     %3 = update %0, one row              a patch, since %0 is in memory
//     %4 = update %3, one row              and so is this
#pragma once

#include <vector>

#include "core/ir/primitives.hpp"

namespace steep::detail {

inline bool is_small_update(const Operation& op) { return op.is<prim::Update>() && op.as<prim::Update>().is_small; }

/// Whether it is a Scatter, or a small Update of a base that has its own shape.
inline bool may_write_in_place(const Program& program, Id id) {
  const Operation& op = program[id].op;
  return op.is<prim::Scatter>() || (is_small_update(op) && program[program.operand(id, 0)].shape == program[id].shape);
}

/// The instruction whose memory a Reshape, or a chain of them, reads. Any other stands for itself.
inline Id behind_reshapes(const Program& program, Id id) {
  while (program[id].op.is<prim::Reshape>()) id = program.operand(id, 0);
  return id;
}

/// For each instruction, whether it is a patch if it is stored.
std::vector<bool> find_patches(const Program&);

}  // namespace steep::detail
