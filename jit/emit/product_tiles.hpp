// How a matrix product is cut into tiles, and those into launches. No choice here changes a result.
//
// A task is one tile for one block of terms. If there are several blocks, each task leaves its totals in scratch
// memory, and a second kernel joins them. Each pair of launches then takes only as many tiles as that memory has room
// for.
#pragma once

#include <vector>

#include "core/ir/primitives.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

/// The tile of a GPU's work-group, which is part of its kernel's text.
struct GroupTile {
  int rows, columns;
  int items_down, items_across;  ///< the work items that share it
  int depth;                     ///< the terms that it holds in local memory at once
  bool uses_tensor_cores = false;

  int items() const { return items_down * items_across; }
};
GroupTile group_tile(const Operation& product, const Target&);

/// Totals in scratch memory, and a CPU's copy of the right operand, lie in strips of this many columns.
inline int strip_width(Type type) { return static_cast<int>(128 / size_of(type)); }
/// A CPU copies so many terms of its operands at once.
inline constexpr int kPanelDepth = 128;

struct ProductLaunches {
  /// Each has `tiles` tiles from `first_tile` on, and `segments` blocks. On a CPU, each work item takes a `share` of
  /// the tasks. In scratch memory, its copies of the operands come before all the totals, which begin at `totals_at`.
  std::vector<Geometry> geometries;
  std::size_t scratch_bytes = 0;
};
ProductLaunches product_launches(const InstructionView& product, const Target&, std::size_t memory_limit);
/// A task is one element of a tile, or on a CPU one vector.
Geometry join_geometry(Geometry of_product, const Target&, std::size_t largest_group);

}  // namespace steep::detail::jit
