// Chooses segments, teams and launch sizes. Segments are whole subtrees, so no choice here changes a result.
#include "jit/emit/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <steep/error.hpp>

#include "core/ir/order.hpp"
#include "jit/emit/sum_steps.hpp"
#include "jit/plan/sharing.hpp"
#include "jit/plan/ways.hpp"

namespace steep::detail::jit {
namespace {

// Less work than this is not worth waking another core for.
constexpr std::size_t kLeastCpuWork = std::size_t{1} << 17;

/// How many work items keep the device busy.
std::size_t wanted_items(const Target& target, std::size_t elements, std::size_t cost) {
  if (target.gpu) return target.compute_units * target.tuning.items_per_unit;
  const std::size_t worth = elements / divide_up(kLeastCpuWork, std::max<std::size_t>(cost, 1));
  return std::clamp<std::size_t>(worth, 1, target.compute_units * target.tuning.items_per_unit);
}

std::size_t group_limit(std::size_t largest_group) { return std::bit_floor(std::min(largest_group, kLargestGroup)); }

Geometry launched(Geometry g, const Target& target, std::size_t items, std::size_t largest_group) {
  if (target.gpu) {
    // Small launches use small groups, to reach more of the compute units.
    constexpr std::size_t kSmallestGroup = 32;
    const std::size_t group = std::bit_floor(std::min(g.tasks * g.team / target.compute_units, target.tuning.group));
    g.local = std::min(group_limit(largest_group),
                       target.fills_groups ? kLargestGroup : std::max({g.team, group, kSmallestGroup}));
    g.global = divide_up(g.tasks * g.team, g.local) * g.local;
  } else {
    g.share = divide_up(g.tasks, items);
    g.global = divide_up(g.tasks, g.share);
  }
  return g;
}

void divide_along(Geometry& g, const Workload& work, const Target& target, std::size_t items,
                  std::size_t largest_group) {
  const std::size_t chunks = divide_up(g.length, order::kChunk);
  if (target.gpu) {
    const auto width = static_cast<std::size_t>(target.vector_width());
    const std::size_t members = divide_up(std::min(g.length, order::kLanes), width) * chunks;
    g.team = std::min(std::bit_ceil(members), group_limit(largest_group));
    g.segments = divide_up(members, g.team);
    // Too few lanes would leave the device idle while each takes its steps in series. A team then computes
    // a chunk's elements at once. For a light body, that is not worth a second launch to join more chunks.
    const std::size_t steps = std::bit_ceil(divide_up(std::min(g.length, order::kChunk), order::kLanes));
    const std::size_t team = order::kLanes / width * steps;
    const bool heavy = work.cost > kLightOnGpu;
    // With a very heavy one, the units that get one group fewer would wait for long.
    const std::size_t enough = work.cost >= kVeryHeavy ? 2 * items
                               : heavy || chunks == 1  ? items / 2
                               : work.self_joins       ? items / 32
                                                       : 0;
    const bool idle = members * g.outer < enough;
    if (work.can_spread && idle && steps > 1 && team <= group_limit(largest_group)) {
      g.spread = steps;
      g.team = team;
      g.segments = chunks;
    }
    g.leaves = std::bit_ceil(divide_up(g.segments, g.team));
  } else {
    g.leaves = std::bit_ceil(divide_up(chunks, divide_up(items, g.outer)));
    g.segments = divide_up(chunks, g.leaves);
  }
  g.tasks = g.outer * g.segments;
}

std::size_t lanes_of(std::size_t length) {
  return length / order::kChunk * order::kLanes + std::min(length % order::kChunk, order::kLanes);
}

Geometry short_geometry(Geometry g, std::size_t items, std::size_t largest_group) {
  // So many columns make loads that are wide enough.
  constexpr std::size_t kMostColumns = 8;
  g.local = group_limit(largest_group);
  g.vectors = std::min(std::bit_ceil(g.inner), kMostColumns);
  const std::size_t lanes = std::bit_ceil(lanes_of(g.length)), room = g.local / g.vectors;
  const std::size_t steps = std::bit_ceil(divide_up(std::min(g.length, order::kChunk), order::kLanes));
  // The segments of several results would need one more meeting.
  const bool spreads = g.results * g.length <= 2 * items && (g.results == 1 ? steps : lanes * steps) <= room;
  g.spread = spreads ? steps : 1;
  g.leaves = std::min(lanes, room / g.spread);
  g.team = g.leaves * g.spread;
  g.segments = divide_up(lanes_of(g.length), g.leaves);
  g.tiles_across = divide_up(g.inner, g.vectors);
  g.tasks = g.outer * g.tiles_across * g.segments;
  g.global = divide_up(g.tasks * g.team * g.vectors, g.local) * g.local;
  return g;
}

// Each lane reads kSteps rows. A CPU's prefetcher follows only so many, as its tasks move along them.
void divide_across(Geometry& g, const Workload& work, const Target& target, std::size_t items) {
  const std::size_t lanes = lanes_of(g.length);
  g.leaves = order::kLanes;
  if (g.length > order::kLanes) {
    // A GPU's work item has several loads under way, so fewer of them keep the memory busy and leave less to join.
    const std::size_t each = g.outer * g.vectors * lanes / (target.gpu ? divide_up(items, 4) : items);
    g.leaves = std::bit_floor(std::max(work.lanes_at_once, std::min(each, target.tuning.column_lanes)));
  }
  g.segments = divide_up(lanes, g.leaves);
  g.tasks = g.outer * g.segments * g.vectors;
  if (!work.takes_strips) return;
  g.tile_columns = std::clamp<std::size_t>(g.tasks / items, 1, std::min(g.vectors, kStatesOfStrip / g.leaves));
  g.tiles_across = divide_up(g.vectors, g.tile_columns);
  g.tasks = g.outer * g.segments * g.tiles_across;
}

/// Compact tiles read the fewest neighbours twice.
void tile_on_gpu(Geometry& g, const Workload& work, const Target& target, std::size_t largest_group) {
  constexpr std::size_t kWarp = 32, kLongestMarch = 16, kFewestWaves = 4;
  const std::size_t resident = target.compute_units * target.tuning.items_per_unit, group = group_limit(largest_group);
  const auto width = static_cast<std::size_t>(target.vector_width());
  // Vectors pay once they give each compute unit a group. But a work item that takes its elements one by one holds up
  // a launch that does not fill the device twice.
  const bool has_only_vectors = !work.single && !work.has_slow_edges && g.length % width == 0;
  const std::size_t few = has_only_vectors ? target.compute_units * group * width : 2 * resident;
  g.leaves = g.length * g.rows * g.planes <= few ? 1 : width;
  g.vectors = divide_up(g.length, g.leaves);
  const std::size_t rows = std::bit_ceil(g.rows);
  g.team = std::min({std::bit_ceil(g.vectors), std::max(kWarp, group / rows), group});
  g.tile_rows = std::min(rows, group / g.team);
  g.tile_planes = std::min(target.fills_groups ? group : std::bit_ceil(g.planes), group / g.team / g.tile_rows);
  g.local = g.team * g.tile_rows * g.tile_planes;
  // A work item that marches through several planes finds most of its neighbours in the nearest cache.
  const std::size_t spare = g.vectors * g.rows * g.planes / (kFewestWaves * resident);
  g.tile_planes *= std::bit_floor(std::clamp(spare, std::size_t{1}, kLongestMarch));
}

/// The rows that the planes of a tile read stay in a core's own cache.
void tile_on_cpu(Geometry& g, const Target& target) {
  constexpr std::size_t kWidestTile = 256, kTileRows = 16, kTilePlanes = 64;
  g.leaves = static_cast<std::size_t>(target.vector_width());
  g.vectors = divide_up(g.length, g.leaves);
  g.team = std::min(g.vectors, kWidestTile);
  g.tile_rows = kTileRows;
  g.tile_planes = kTilePlanes;
}

Geometry stencil_geometry(const Workload& work, const Shape& domain, const Target& target, std::size_t largest_group) {
  const StencilAxes axes(long_axes(domain));
  Geometry g{.length = extent_of(domain, axes.columns),
             .rows = extent_of(domain, axes.rows),
             .planes = extent_of(domain, axes.planes)};
  if (target.gpu) {
    tile_on_gpu(g, work, target, largest_group);
  } else {
    tile_on_cpu(g, target);
  }
  g.tiles_across = divide_up(g.vectors, g.team);
  g.tiles_down = divide_up(g.rows, g.tile_rows);
  g.tasks = g.tiles_across * g.tiles_down * divide_up(g.planes, g.tile_planes);
  g.global = g.tasks * g.local;
  return target.gpu ? g : launched(g, target, wanted_items(target, domain.size(), work.cost), largest_group);
}

/// Whether one core with plain additions scatters faster than all of them with atomic ones.
bool adds_faster_alone(const Workload& work, const Target& target) {
  // For one value. On an AMD EPYC core, an atomic addition made a scatter from two to ten times slower.
  constexpr std::size_t kPlainCost = 150, kAtomicCost = 750;
  return target.compute_units * (work.cost + kPlainCost) < work.cost + kAtomicCost;
}

}  // namespace

Geometry geometry_of(const Workload& work, const Shape& domain, const Target& target, std::size_t largest_group) {
  if (work.form == Form::Stencil) return stencil_geometry(work, domain, target, largest_group);
  const auto width = static_cast<std::size_t>(target.vector_width());
  const std::size_t items = wanted_items(target, domain.size(), work.cost);
  const Split split(domain, work.axes);
  Geometry g{.inner = split.inner, .length = split.length, .outer = split.outer, .results = split.inner * split.outer};
  if (work.form == Form::Short) return short_geometry(g, items, largest_group);
  if (work.form == Form::Map) {
    g.vectors = divide_up(g.length, work.single ? 1 : width);
    g.tasks = g.vectors * g.outer;
    if (work.square) {
      g.local = group_limit(largest_group);
      g.global = divide_up(g.vectors, kSquareVectors) * divide_up(g.outer, g.local / kSquareVectors) * g.local;
      return g;
    }
  } else if (work.form == Form::Along) {
    divide_along(g, work, target, items, largest_group);
  } else {
    g.vectors = divide_up(g.inner, width);
    divide_across(g, work, target, items);
  }
  return launched(g, target, items, largest_group);
}

Geometry scatter_geometry(const Workload& work, const Shape& domain, std::size_t targets, const Target& target,
                          std::size_t largest_group) {
  // Many values for a few elements would queue up in global memory.
  constexpr std::size_t kLeastForEachBin = 16, kGroupsForEachUnit = 8;
  Geometry g = geometry_of(work, domain, target, largest_group);
  g.targets = targets;
  // A CPU takes a real number to the table in about the time that each core takes to clear a bin and pass it on.
  const std::size_t least =
      work.sums_in_steps && !target.gpu ? std::min(target.compute_units, kLeastForEachBin) : kLeastForEachBin;
  if (work.has_bins && targets <= most_bins(target) && domain.size() >= least * targets) g.bins = targets;
  if (work.has_bins && g.bins == 0 && !target.gpu && adds_faster_alone(work, target))
    g = launched(g, target, 1, largest_group);
  if (work.sums_in_steps) return with_sum_steps(g, work, domain.size(), target, group_limit(largest_group));
  // Each work item of a CPU has to clear its bins, and to add them up.
  if (g.bins > 0 && !target.gpu) return launched(g, target, std::min(g.global, target.compute_units), largest_group);
  if (!work.has_bins || !target.gpu) return g;
  const std::size_t groups = g.bins == 0
                                 ? g.global / g.local
                                 : std::min(target.compute_units * kGroupsForEachUnit,
                                            divide_up(domain.size(), kLeastForEachBin * std::max(targets, g.local)));
  g.share = divide_up(divide_up(g.tasks, groups), g.local) * g.local;
  g.global = divide_up(g.tasks, g.share) * g.local;
  return g;
}

Geometry scan_geometry(const Workload& work, const Split& lines, bool totals, const Target& target,
                       std::size_t largest_group) {
  Geometry g{.inner = lines.inner, .length = lines.length, .outer = lines.outer, .totals = totals ? 1U : 0U};
  g.vectors = divide_up(g.inner, work.single ? 1 : static_cast<std::size_t>(target.vector_width()));
  const std::size_t items = wanted_items(target, g.inner * g.length * g.outer, work.cost);
  const std::size_t blocks = divide_up(g.length, order::kScanBlock);
  // The totals of so few blocks add up in series, as one task can do by itself.
  const bool has_enough_lines = target.fills_groups || g.vectors * g.outer >= (target.gpu ? items / 8 : items);
  const bool takes_whole_lines = blocks <= order::kScanBlock && has_enough_lines;
  g.leaves = takes_whole_lines ? blocks : 1;
  g.segments = blocks / g.leaves;
  g.tasks = g.outer * (g.segments - g.totals) * g.vectors;
  return launched(g, target, items, largest_group);
}

Geometry work_item_geometry(const Merge& merge, const Shape& grid, std::size_t scratch, const Target& target,
                            std::size_t largest_group) {
  // Small groups spread evenly over the compute units.
  constexpr std::size_t kGroup = 64, kItemsForEachCore = 4;
  const auto width = static_cast<std::size_t>(merge.width);
  Geometry g{.length = merge.independent == 0 ? 1 : grid[first_axis(merge.independent)]};
  g.vectors = divide_up(g.length, width);
  g.tasks = g.vectors * (extent_of(grid, merge.independent) / g.length);
  // See subtrees.cpp.
  if (merge.reduces_paths)
    g.tasks = divide_up(g.length, order::kChunk) * (target.gpu ? order::kChunk : order::kLanes) / width;
  // A work item uses its scratch memory again for each of its tasks, and so that stays in a cache.
  const std::size_t resident =
      target.compute_units * (target.gpu ? target.tuning.items_per_unit / 2 : kItemsForEachCore);
  const std::size_t most = std::min(scratch == 0 && target.gpu ? g.tasks : resident, kMostNarrow / 2 / (scratch + 1));
  const std::size_t items = std::clamp<std::size_t>(most, 1, g.tasks);
  if (!target.gpu) return launched(g, target, items, largest_group);
  g.local = std::min(merge.reduces_paths ? kLargestGroup : kGroup, group_limit(largest_group));
  if (merge.reduces_paths && g.local < kGroup)
    throw DeviceError(fmt::format("the driver allows a kernel only {} work items in a group, of the {} that it needs",
                                  g.local, kGroup));
  g.global = divide_up(divide_up(g.tasks, divide_up(g.tasks, items)), g.local) * g.local;
  return g;
}

Geometry finish_geometry(const Geometry& first, const Target& target, std::size_t largest_group) {
  constexpr std::size_t kJoinCost = 32;
  Geometry g{.inner = first.inner, .vectors = first.vectors, .results = first.results, .segments = first.segments};
  g.tasks = target.gpu ? first.results : first.outer * first.vectors;
  const std::size_t items = wanted_items(target, g.tasks * g.segments, kJoinCost);
  if (target.gpu)
    g.team = std::min(std::bit_ceil(std::min(g.segments, divide_up(items, g.results))), group_limit(largest_group));
  g.leaves = std::bit_ceil(divide_up(g.segments, g.team));
  return launched(g, target, items, largest_group);
}

}  // namespace steep::detail::jit
