// How the kernel of a Fourier instruction divides its work. No choice here changes a result.
//
// The instruction's steps keep to *sets* of elements, of which each line has one or more. A kernel takes a set through
// several *rounds*, each of which is a group of steps whose butterflies fit the registers.
#pragma once

#include <vector>

#include "core/ir/fourier/steps.hpp"
#include "core/ir/primitives.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

struct FourierLayout {
  /// `domain` is that of the instruction's stage.
  FourierLayout(const Program&, Id domain, const Target&);
  // The rounds point into the steps.
  FourierLayout(const FourierLayout&) = delete;
  FourierLayout& operator=(const FourierLayout&) = delete;
  ~FourierLayout() = default;

  /// Whether neighbouring sets lie side by side in the operands, and in the result. If not, a set's own elements do.
  bool reads_across() const { return has_inner || sets_in_line > 1; }
  bool writes_across() const { return has_inner || span > 1; }

  Id id;
  prim::Transform transform;
  bool has_inner;  ///< some axis that varies faster than the transform's is long
  std::vector<fourier::Step> steps;
  std::vector<fourier::Steps> rounds;
  std::size_t span;  ///< before the first step
  std::size_t set_size, sets_in_line;
  /// A GPU's work-group takes some sets, with a team of work items for each.
  std::size_t team = 1, sets_in_group = 1;
};

struct FourierLaunch {
  Geometry geometry;
  std::size_t scratch_bytes = 0;
};
FourierLaunch fourier_launch(const Trace&, Id domain, const Target&, std::size_t memory_limit);

/// A CPU's work item has a copy of both parts of a vector of sets, in whole squares of 16 x 16. This counts its
/// vectors.
inline std::size_t scratch_vectors(const FourierLayout& layout) { return 2 * 16 * divide_up(layout.set_size, 16); }

}  // namespace steep::detail::jit
