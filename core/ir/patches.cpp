// Follows each chain of small updates from its base.
#include "core/ir/patches.hpp"

namespace steep::detail {
namespace {

// Every element pays for each update that fuses. This many cover a source and the six faces of a grid.
constexpr unsigned kMostFusedUpdates = 8;

}  // namespace

std::vector<bool> find_patches(const Program& program) {
  std::vector<bool> is_patch(program.size());
  if (!program.contains<prim::Update, prim::Scatter>()) return is_patch;
  std::vector<unsigned> fused(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    if (!may_write_in_place(program, id)) continue;
    const Id base = program.operand(id, 0);
    const bool is_in_memory = is_patch[base] || is_materialised(program[base].op) || program[base].op.is<prim::Blank>();
    fused[id] = fused[base] + 1;
    is_patch[id] = is_in_memory || is_materialised(program[id].op) || fused[id] > kMostFusedUpdates;
  }
  return is_patch;
}

}  // namespace steep::detail
