// Continues the tree of core/ir/order.hpp. The stretch alone says how large each subtree is.
#include "mpi/partial.hpp"

#include <algorithm>
#include <bit>

namespace steep::detail::mpi {
namespace {

/// The largest subtree that starts or ends at a block, within some room.
std::uint32_t largest_at(std::uint32_t block, std::uint32_t room) {
  return block == 0 ? std::bit_floor(room) : std::min(block & -block, std::bit_floor(room));
}

}  // namespace

void PartialReduction::append_subtree(interp::Subtree root, std::uint32_t blocks) {
  std::uint32_t start = end;
  end += blocks;
  // A right child joins its sibling, if the stretch holds all of that.
  for (; (start & blocks) != 0 && start - first >= blocks; blocks *= 2) {
    root = interp::join_subtrees(reducer, type, roots[--count], root);
    start -= blocks;
  }
  roots.at(count++) = root;
}

void PartialReduction::append_block(const interp::Subtree& root) { append_subtree(root, 1); }

void PartialReduction::append(const PartialReduction& next) {
  moves = moves || next.moves;
  for (std::uint32_t k = 0; k < next.count; ++k) append_subtree(next.roots[k], largest_at(end, next.end - end));
}

Number PartialReduction::result() const {
  interp::Subtree root = roots[count - 1];
  for (std::uint32_t k = count - 1; k-- > 0;) root = interp::join_subtrees(reducer, type, roots[k], root);
  return interp::result_of(reducer, type, root);
}

}  // namespace steep::detail::mpi
