// Drives the three sorts. All are stable, so they give the same bits.
#include <fmt/format.h>

#include <algorithm>

#include "jit/library/library.hpp"

namespace steep::detail::jit {
namespace {

const char* definition_for(bool positions) { return positions ? "#define POSITIONS\n" : ""; }

/// Rows on their way to being sorted, and where each element came from, if that is wanted.
struct Rows {
  Rows(Device& device, const DeviceArray& like, bool positions)
      : keys(device.allocate(like.buffer->bytes())),
        order(positions ? device.allocate(like.shape.size() * sizeof(std::int64_t)) : nullptr) {}
  explicit Rows(const DeviceArray& unsorted) : keys(unsorted.buffer) {}
  BufferPtr result() const { return order ? order : keys; }

  BufferPtr keys, order;
};

}  // namespace

BufferPtr Library::entry(prim::Sort sort, Operands operands, const Shape&) {
  const DeviceArray& in = operands[0];
  if (!target_.gpu) return radix_sort(in, sort.gives_positions);
  // Merging takes a pass for each doubling of the length, and tiles one for each byte. On an H200 they meet about here.
  const std::size_t least_tiled = std::size_t{1} << (size_of(in.type) == 4 ? 15 : 21);
  const bool suits_tiles = in.shape.width >= least_tiled && in.shape.width <= INT32_MAX;
  const BufferPtr sorted = suits_tiles ? tiled_sort(in, sort.gives_positions) : nullptr;
  return sorted ? sorted : merge_sort(in, sort.gives_positions);
}

BufferPtr Library::tiled_sort(const DeviceArray& in, bool positions) {
  // The counting kernel has about so many work-groups, which fill a large GPU once.
  constexpr std::size_t kDigits = 256, kStretches = 1024;
  // Besides a tile, a group has counts in local memory. On an H200, more elements for each work item gain nothing.
  constexpr std::size_t kCountBytes = 14 << 10, kMostEach = 16;
  const std::size_t for_tile = std::max(device_.facts().local_memory, kCountBytes) - kCountBytes;
  const std::size_t each =
      std::min(kMostEach, for_tile / (kDigits * (size_of(in.type) + (positions ? sizeof(std::uint32_t) : 0))));
  const std::size_t group = kDigits;
  if (group_size() < group || each == 0) return nullptr;
  const Kernels sorts =
      kernels("tiled_sort", in.type,
              fmt::format("#define GROUP {}\n#define ITEMS {}\n{}", group, each, definition_for(positions)));
  if (!fits(sorts, group)) return nullptr;

  const std::size_t length = in.shape.width, rows = in.shape.size() / length, tiles = divide_up(length, group * each);
  const std::size_t share = divide_up(tiles, divide_up(kStretches, rows)), stretches = divide_up(tiles, share);
  const BufferPtr starts = device_.allocate(rows * tiles * kDigits * sizeof(std::uint32_t));
  const BufferPtr ends = device_.allocate(rows * stretches * kDigits * sizeof(std::uint32_t));
  const auto launch = [&](std::string_view name, std::size_t groups, std::initializer_list<KernelArgument> arguments) {
    device_.launch_line(sorts[name], arguments, groups * group, group);
  };
  BufferPtr keys = in.buffer, order;
  for (std::size_t shift = 0, bits = 8 * size_of(in.type); shift < bits; shift += 8) {
    const bool is_last = shift + 8 == bits;
    const std::size_t position_bytes = is_last ? sizeof(std::int64_t) : sizeof(std::uint32_t);
    const BufferPtr moved = positions && is_last ? nullptr : device_.allocate(in.shape.size() * size_of(in.type));
    const BufferPtr moved_order = positions ? device_.allocate(in.shape.size() * position_bytes) : nullptr;
    launch("count_digits", rows * stretches, {starts, ends, keys, length, tiles, stretches, share, shift});
    if (stretches > 1) launch("sum_digits", rows * (kDigits / 8), {ends, stretches});
    launch("move_digits", rows * tiles,
           {moved, moved_order, keys, order, starts, ends, length, tiles, stretches, share, shift});
    keys = moved;
    order = moved_order;
  }
  return positions ? order : keys;
}

BufferPtr Library::merge_sort(const DeviceArray& in, bool positions) {
  // An odd count keeps the work items of a group in different banks of local memory.
  constexpr std::size_t kEach = 11;
  std::size_t group = group_size();
  const Kernels sorts = kernels_for_group("merge_sort", in.type,
                                          fmt::format("#define ITEMS {}\n{}", kEach, definition_for(positions)), group);
  const std::size_t tile = group * kEach;
  const std::size_t length = in.shape.width, tiles = divide_up(length, tile),
                    count = tiles * (in.shape.size() / length);

  Rows rows(device_, in, positions);
  device_.launch_line(sorts["sort_tiles"], {rows.keys, rows.order, in.buffer, length, tiles}, count * group, group);
  for (std::size_t run = tile; run < length; run *= 2) {
    const BufferPtr splits = device_.allocate(count * sizeof(std::int64_t));
    const Rows merged(device_, in, positions);
    launch_each(sorts["sort_splits"], count, {splits, rows.keys, length, tiles, run, count});
    device_.launch_line(sorts["sort_merge"],
                        {merged.keys, merged.order, rows.keys, rows.order, splits, length, tiles, run}, count * group,
                        group);
    rows = merged;
  }
  return rows.result();
}

BufferPtr Library::radix_sort(const DeviceArray& in, bool positions) {
  constexpr std::size_t kShort = 64, kLeastBlock = 1 << 15;
  const std::size_t length = in.shape.width, count = in.shape.size() / length;
  // Wider digits save passes, but each block pays for the whole list of them.
  const std::size_t digit_bits = length < kLeastBlock ? 8 : 11;
  const bool has_short_rows = length <= kShort;
  const Kernels sorts = kernels("radix_sort", in.type,
                                fmt::format("#define DIGIT_BITS {}\n#define SHORT {}\n#define SHORT_ROWS {:d}\n{}",
                                            digit_bits, kShort, has_short_rows, definition_for(positions)));
  const auto launch = [&](std::string_view name, std::size_t items, std::initializer_list<KernelArgument> arguments) {
    device_.launch(sorts[name], {arguments.begin(), arguments.size()}, {{items, 1, 1}});
  };
  const std::size_t items = std::min(2 * target_.compute_units, divide_up(in.shape.size(), kLeastBlock));
  if (has_short_rows) {
    const Rows sorted(device_, in, positions);
    launch("sort_short", items, {sorted.keys, sorted.order, in.buffer, length, count, divide_up(count, items)});
    return sorted.result();
  }

  const std::size_t blocks = divide_up(items, count), step = divide_up(length, blocks);
  const BufferPtr counts =
      blocks > 1 ? device_.allocate(count * blocks * (sizeof(std::int64_t) << digit_bits)) : nullptr;
  Rows rows(in);
  for (std::size_t shift = 0; shift < 8 * size_of(in.type); shift += digit_bits) {
    const Rows moved(device_, in, positions);
    if (counts) launch("sort_count", count * blocks, {counts, rows.keys, length, blocks, step, shift});
    launch("sort_move", count * blocks,
           {moved.keys, moved.order, rows.keys, rows.order, counts, length, blocks, step, shift});
    rows = moved;
  }
  return rows.result();
}

}  // namespace steep::detail::jit
