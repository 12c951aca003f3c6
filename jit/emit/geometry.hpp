// How a kernel's work is divided for one size. All of it is passed as arguments, so no size builds anything.
#pragma once

#include <cstddef>

#include "core/ir/shape.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

struct Merge;

enum class Form {
  Map,          ///< a task is one vector of a row
  Along,        ///< vectors lie along the reduced axes; a task is one segment of a row
  Across,       ///< vectors lie across them; a task is one segment of a vector of columns
  Short,        ///< a reduction by single elements; a task is one segment of a few columns
  Stencil,      ///< a task is a tile
  Scan,         ///< a task is some blocks of a line, or of a vector of lines
  ScanInTiles,  ///< see scan_tiles.hpp
  Fourier,      ///< see fourier_layout.hpp
  Product,      ///< a task is a tile of a matrix product, for one block of its terms
};

/// How a stencil sees the long axes of its domain. The last two may be empty.
struct StencilAxes {
  explicit StencilAxes(AxisSet all)
      : columns(lowest(all)), rows(lowest(all ^ columns)), planes(static_cast<AxisSet>(all ^ columns ^ rows)) {}
  static AxisSet lowest(int axes) { return static_cast<AxisSet>(axes & -axes); }

  AxisSet columns, rows, planes;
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
  std::size_t share = 1;      ///< tasks for each work item of a CPU
  std::size_t tail = 0;       ///< elements of the next map that the last segment computes too, or of a rider
  std::size_t parts = 0;      ///< a bit for each stage that runs, in a kernel that takes rows through several
  std::size_t backwards = 0;  ///< see in_order_of_pass
  std::size_t global = 1, local = 1;

  // Of a stencil; see stencil.cpp.
  std::size_t rows = 1, planes = 1, tile_rows = 1, tile_planes = 1, tiles_across = 1, tiles_down = 1;
  // Of a product, with some of those; see product_tiles.hpp.
  std::size_t tile_columns = 1, first_tile = 0, tiles = 1;
  // Of a scan, with `slots` below; see scan.cpp. The last two are positions in the partials.
  std::size_t totals = 0, totals_at = 0, elements_at = 0;
  // Of a scatter: the elements of its base, and the same again if work-groups add in bins of their own.
  std::size_t targets = 0, bins = 0;
  // Of one that sums in steps; see sum_steps.hpp.
  std::size_t slots = 0, step = 0, end_step = 0, guesses = 0;
  // Of a stage among several in one launch: where its partials begin, in bytes.
  std::size_t partials_at = 0;
  // Of such a launch as a whole; see one_launch.cpp.
  std::size_t first_pass = 0, passes = 0, groups = 1, patience = 0;
};

/// The levels of the tree over `leaves`.
inline constexpr std::size_t kAcrossLevels = 7;
inline constexpr std::size_t kTreeLevels = 50;

/// The lanes times the vectors of a strip. Their states stay in the nearest cache.
inline constexpr std::size_t kStatesOfStrip = 256;

/// Up to this cost for each element, a body waits for memory rather than for arithmetic.
inline constexpr std::size_t kLightOnGpu = 96, kLightOnCpu = 32;

/// From this cost on, joining an element in local memory is as good as free.
inline constexpr std::size_t kVeryHeavy = 4096;

/// A rider is one work-group's work, an element at a time.
inline constexpr std::size_t kLongestRider = 4096;

/// The bins of a work-group take up to 13 bytes each, of the 32 KiB of local memory that every GPU has. A CPU's are on
/// its stack.
inline std::size_t most_bins(const Target& target) { return target.gpu ? 2048 : 16384; }

struct Workload {
  Form form = Form::Map;
  AxisSet axes = 0;              ///< those of `length`
  bool can_spread = false;       ///< the states of all lanes fit a GPU's local memory
  bool self_joins = false;       ///< the last segment to complete joins them all, in place of a Finish kernel
  bool has_tail = false;         ///< and may then run the next map, if that is small, in place of a launch
  bool single = false;           ///< it works on single elements, and not on vectors
  bool gathers = false;          ///< a reduction whose body reads neighbours, which it finds by dividing its position
  bool has_bins = false;         ///< a Map that is a scatter which adds
  bool sums_in_steps = false;    ///< and does so as sum_steps.hpp says
  bool may_add_plainly = false;  ///< or by the device's atomics, if it uses no bins
  bool square = false;           ///< a Map whose groups cover several rows; see jit/plan/sharing.hpp
  bool has_slow_edges = false;   ///< a Stencil whose vectors at the edges take its general version
  bool takes_strips = false;     ///< an Across whose task has `tile_columns` vectors
  std::size_t cost = 1;          ///< for each element of the domain
  /// Neighbouring rows that a task of an Across reads together. A lane's own rows lie in different pages of memory.
  std::size_t lanes_at_once = 1;
};

/// `largest_group` is what the device allows for this kernel.
Geometry geometry_of(const Workload&, const Shape& domain, const Target&, std::size_t largest_group);
/// For a Map that scatters to so many elements.
Geometry scatter_geometry(const Workload&, const Shape& domain, std::size_t targets, const Target&,
                          std::size_t largest_group);
/// With `totals`, for the launch that gives only those. It is needed if there are several segments.
Geometry scan_geometry(const Workload&, const Split& lines, bool totals, const Target&, std::size_t largest_group);
/// For work items that each run the stages of a merge, with at most `scratch` elements of their own in any one array.
Geometry work_item_geometry(const Merge&, const Shape& grid, std::size_t scratch, const Target&,
                            std::size_t largest_group);

Geometry finish_geometry(const Geometry& first, const Target&, std::size_t largest_group);

}  // namespace steep::detail::jit
