// Picks the largest tiles that keep the device busy, since a larger one loads less for each multiplication.
#include "jit/emit/product_tiles.hpp"

#include <algorithm>
#include <span>

#include "core/ir/cost.hpp"

namespace steep::detail::jit {
namespace {

// The first that suits a product is taken. Those for 4 bytes and for tensor cores, from 64 x 64 up, were the fastest of
// about ten on an H200. The others only have to fit the registers, and 32 KiB of local memory on any other GPU.
// clang-format off
constexpr GroupTile kTilesOf4Bytes[] = {
  {128, 128, 16, 16,  8},
  { 64, 128,  8, 16,  8},
  {128,  64, 16,  8,  8},
  { 64,  64,  8,  8, 16},
  { 32, 128,  8, 16,  8},
  {128,  32, 16,  8, 16},
  { 16, 128,  4, 32,  8},
  {128,  16, 32,  4, 16},
  { 32,  32,  8,  8, 16},
  { 16,  16,  8,  4, 16},
  { 16,  16,  4,  4, 16},
};
constexpr GroupTile kTilesOf8Bytes[] = {
  { 64, 128, 16, 16,  8},
  { 64,  64, 16,  8,  8},
  { 32, 128,  8, 16,  8},
  {128,  32, 16,  8,  8},
  { 16, 128,  4, 32,  8},
  {128,  16, 32,  4,  8},
  { 32,  32,  8,  8, 16},
  { 16,  16,  8,  4, 16},
  { 16,  16,  4,  4, 16},
};
constexpr GroupTile kTilesOfTensorCores[] = {
  {128, 128, 32, 16,  8, true},
  {128,  64, 16,  8,  8, true},
  { 64,  64, 16,  8, 16, true},
  { 32, 128,  8, 16,  8, true},
  {128,  32, 32,  4,  8, true},
  { 16, 128,  8, 16,  8, true},
  {128,  16, 32,  4, 16, true},
  { 32,  32, 16,  8, 16, true},
  { 16,  16,  8,  4, 16, true},
};
// clang-format on

// A launch with this much scratch memory has enough tasks for its uneven end not to matter.
constexpr std::size_t kMostScratchBytes = std::size_t{256} << 20;

// The largest tile of a CPU. Copying its operands then takes a few percent of the time.
constexpr std::size_t kMostRowsOnCpu = 512, kMostColumnBytesOnCpu = 4096;
// Fewer multiplications are not worth waking another core for.
constexpr std::size_t kLeastForEachCore = std::size_t{1} << 21;

std::size_t round_up(std::size_t size, std::size_t multiple) { return divide_up(size, multiple) * multiple; }

void set_tile(Geometry& g, const Shape& result, std::size_t rows, std::size_t columns) {
  g.tile_rows = rows;
  g.tile_columns = columns;
  g.tiles_down = divide_up(result.height, rows);
  g.tiles_across = divide_up(result.width, columns);
  g.tiles = g.tiles_down * g.tiles_across * result.depth * result.batch;
}

/// Cuts the longer side of a tile until the cores have equal shares and the scratch memory fits. Gives the cores that
/// take part.
std::size_t tile_on_cpu(Geometry& g, const InstructionView& at, std::size_t cores, std::size_t most_elements) {
  const Shape& result = at.shape();
  const auto strip = static_cast<std::size_t>(strip_width(at.type()));
  constexpr std::size_t kRows = 16;
  std::size_t down = divide_up(result.height, kMostRowsOnCpu);
  std::size_t across = divide_up(result.width * size_of(at.type()), kMostColumnBytesOnCpu);
  for (;;) {
    set_tile(g, result, round_up(divide_up(result.height, down), kRows),
             round_up(divide_up(result.width, across), strip));
    const std::size_t tasks = g.tiles * g.segments, panels = (g.tile_rows + g.tile_columns) * kPanelDepth;
    const std::size_t each = panels + g.tile_rows * g.tile_columns * g.segments;
    const bool is_even = 8 * round_up(tasks, cores) <= 9 * tasks;
    const bool can_cut_rows = g.tile_rows > kRows, can_cut_columns = g.tile_columns > strip;
    if ((is_even && cores * each <= most_elements) || (!can_cut_rows && !can_cut_columns))
      return std::clamp<std::size_t>(most_elements / each, 1, std::min(cores, tasks));
    if (can_cut_rows && (g.tile_rows >= g.tile_columns || !can_cut_columns)) {
      down += 1 + down / 8;
    } else {
      across += 1 + across / 8;
    }
  }
}

}  // namespace

GroupTile group_tile(const Operation& product, const Target& target) {
  // Only this generation's tensor cores have been seen to add in the order of a chain of fma.
  constexpr unsigned kHopper = 90;
  std::span<const GroupTile> tiles = kTilesOf4Bytes;
  if (size_of(product.type) == 8) tiles = kTilesOf8Bytes;
  if (product.type == Type::F64 && target.nvidia_capability == kHopper) tiles = kTilesOfTensorCores;

  const prim::ProductSizes sizes = matrix_product(product).sizes;
  const auto suits = [&](const GroupTile& tile) {
    const auto rows = static_cast<std::size_t>(tile.rows), columns = static_cast<std::size_t>(tile.columns);
    const bool is_smallest = rows * columns == prim::ProductSizes::kShortestSide * prim::ProductSizes::kShortestSide;
    // Above 64 x 64, a tile is only a little faster than a smaller one, which shares out better unless there are many.
    const std::size_t groups = target.compute_units * divide_up(rows * columns, std::size_t{64} * 64);
    const bool fills_device = 8 * sizes.chains() >= 7 * groups * rows * columns;
    return rows <= sizes.rows() && columns <= sizes.columns() && (fills_device || is_smallest) &&
           static_cast<std::size_t>(tile.items()) <= target.largest_group;
  };
  return *std::ranges::find_if(tiles, suits);
}

ProductLaunches product_launches(const InstructionView& at, const Target& target, std::size_t memory_limit) {
  const std::size_t terms = matrix_product(at.op()).terms(at.shape(0));
  const std::size_t most_elements = std::min(kMostScratchBytes, memory_limit / 8) / size_of(at.type());
  Geometry g{.length = terms, .segments = divide_up(terms, order::kProductBlock)};
  std::size_t cores = 0;
  if (target.gpu) {
    const GroupTile tile = group_tile(at.op(), target);
    set_tile(g, at.shape(), static_cast<std::size_t>(tile.rows), static_cast<std::size_t>(tile.columns));
    g.local = static_cast<std::size_t>(tile.items());
  } else {
    const std::size_t worth =
        std::clamp<std::size_t>(at.shape().size() / divide_up(kLeastForEachCore, terms), 1, target.compute_units);
    cores = tile_on_cpu(g, at, worth, most_elements);
    g.totals_at = cores * (g.tile_rows + g.tile_columns) * kPanelDepth;
  }

  const bool is_deep = g.segments > 1;
  const std::size_t all = g.tiles,
                    totals = g.tile_rows * round_up(g.tile_columns, static_cast<std::size_t>(strip_width(at.type())));
  const std::size_t count =
      is_deep ? divide_up(all, std::max<std::size_t>(most_elements / (totals * g.segments), 1)) : 1;
  const std::size_t at_once = divide_up(all, count);
  ProductLaunches launches{{}, (g.totals_at + totals * (is_deep ? at_once * g.segments : cores)) * size_of(at.type())};
  for (; g.first_tile < all; g.first_tile += at_once) {
    g.tiles = std::min(at_once, all - g.first_tile);
    g.tasks = g.tiles * g.segments;
    g.share = target.gpu ? 1 : divide_up(g.tasks, cores);
    g.global = divide_up(g.tasks, g.share) * g.local;
    launches.geometries.push_back(g);
  }
  return launches;
}

Geometry join_geometry(Geometry g, const Target& target, std::size_t largest_group) {
  const Workload work{.axes = kAllAxes, .single = target.gpu, .cost = g.segments * kLoadCost};
  const Geometry map = geometry_of(work, Shape(g.tiles * g.tile_rows * g.tile_columns), target, largest_group);
  g.tasks = map.tasks;
  g.share = map.share;
  g.global = map.global;
  g.local = map.local;
  return g;
}

}  // namespace steep::detail::jit
