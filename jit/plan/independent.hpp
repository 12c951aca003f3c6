// Finds the axes along which some stages, and the loops among them, need no other position of what they compute.
#pragma once

#include <map>
#include <optional>

#include "core/ir/order.hpp"
#include "jit/plan/nest.hpp"

namespace steep::detail::jit {

/// A work item follows the order of a scan or a sum with two levels of state, which serve lines up to this length.
inline constexpr std::size_t kLongestLine = order::kChunk;

/// What a kernel takes from the Bindings into its text. It runs only for Bindings that agree.
struct Known {
  std::map<Binding, Shape> shapes = {};  ///< but for the independent axes
  std::map<Binding, std::uint64_t> numbers = {};
  std::map<Binding, AxisSet> kept_by_reshape = {};  ///< the independent axes that its source has from the kernel

  bool operator==(const Known&) const = default;
};

struct Independence {
  AxisSet axes = 0;
  Known known = {};
  int width = 1;               ///< the elements along the first of the axes that a work item takes at once
  bool reduces_paths = false;  ///< a loop leaves prim::Subtrees, for which the work items have to work together
  // These are for one position along the axes.
  double work = 0, sweeps = 0;
  std::size_t arrays = 0;  ///< at most this many need an argument
};

/// `grid` has the extents that the axes may have. Nothing if a work item could not run the stages at all.
/// A work item of a GPU keeps small arrays in registers, and so has to know their extents.
std::optional<Independence> find_independence(const Trace&, const Nest&, std::span<const Id> stages, const Shape& grid,
                                              bool gpu, int vector_width);

}  // namespace steep::detail::jit
