// How a kernel's work is divided for one size. All of it is passed as arguments, so no size builds anything.
#pragma once

#include <cstddef>

#include "core/ir/shape.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

enum class Form {
  Map,     ///< a task is one vector of a row
  Along,   ///< vectors lie along the reduced axes; a task is one segment of a row
  Across,  ///< vectors lie across them; a task is one segment of a vector of columns
};

/// A kernel sees its domain as `outer` blocks of `length` rows of `inner` elements. A Map has no `inner`.
struct Geometry {
  std::size_t inner = 1, length = 1, outer = 1;
  std::size_t vectors = 1;  ///< in a row of a Map, or of an Across
  std::size_t results = 1;
  std::size_t segments = 1;  ///< subtrees for each result; with more than one, they are joined afterwards
  std::size_t leaves = 1;    ///< chunks, lanes or segments that a work item joins by itself
  std::size_t team = 1;      ///< work items of a GPU that share a task
  std::size_t spread = 1;    ///< work items of a team that share a lane, one element each
  std::size_t tasks = 1;
  std::size_t share = 1;  ///< tasks for each work item of a CPU
  std::size_t tail = 0;   ///< elements of the next map that the last segment computes too
  std::size_t global = 1, local = 1;
};

/// The levels of the tree over `leaves`.
inline constexpr std::size_t kAcrossLevels = 7;
inline constexpr std::size_t kTreeLevels = 50;

/// Up to this cost for each element, a body waits for memory rather than for arithmetic.
inline constexpr std::size_t kLightOnGpu = 96, kLightOnCpu = 32;

/// From this cost on, joining an element in local memory is as good as free.
inline constexpr std::size_t kVeryHeavy = 4096;

/// One work-group gets through this many elements of a light map in about the time that the host needs for a launch.
inline constexpr std::size_t kLongestTail = 16384;

struct Workload {
  Form form = Form::Map;
  AxisSet axes = 0;         ///< those of `length`
  bool can_spread = false;  ///< the states of all lanes fit a GPU's local memory
  bool self_joins = false;  ///< the last segment to complete joins them all, in place of a Finish kernel
  bool has_tail = false;    ///< and may then run the next map, if that is small, in place of a launch
  bool single = false;      ///< a Map whose tasks are single elements
  bool square = false;      ///< a Map whose groups cover several rows; see jit/plan/sharing.hpp
  std::size_t cost = 1;     ///< for each element of the domain
  /// Neighbouring rows that a task of an Across reads together. A lane's own rows lie in different pages of memory.
  std::size_t lanes_at_once = 1;
};

/// `largest_group` is what the device allows for this kernel.
Geometry geometry_of(const Workload&, const Shape& domain, const Target&, std::size_t largest_group);
Geometry finish_geometry(const Geometry& first, const Target&, std::size_t largest_group);

}  // namespace steep::detail::jit
