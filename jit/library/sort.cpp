// Drives the two sorts. Both are stable, so they give the same bits.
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
  return target_.gpu ? merge_sort(operands[0], sort.gives_positions) : radix_sort(operands[0], sort.gives_positions);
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
  const Kernels sorts = kernels(
      "radix_sort", in.type,
      fmt::format("#define DIGIT_BITS {}\n#define SHORT {}\n{}", digit_bits, kShort, definition_for(positions)));
  const auto launch = [&](std::string_view name, std::size_t items, std::initializer_list<KernelArgument> arguments) {
    device_.launch(sorts[name], {arguments.begin(), arguments.size()}, {{items, 1, 1}});
  };
  const std::size_t items = std::min(2 * target_.compute_units, divide_up(in.shape.size(), kLeastBlock));
  if (length <= kShort) {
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
