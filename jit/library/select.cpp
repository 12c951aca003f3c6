// Drives the selection of select.cl.
#include <fmt/format.h>

#include <algorithm>

#include "jit/library/library.hpp"

namespace steep::detail::jit {
namespace {

constexpr std::size_t kRanksAtOnce = 16, kBins = 256;
// Up to this length, comparing all pairs of a row takes less than clearing and reading its counts for each byte.
constexpr std::size_t kLongestCounted = 256;
// Rows take turns, so that their counts need no more than this.
constexpr std::size_t kMostCountBytes = std::size_t{64} << 20;

/// Some of a Select's ranks, as the two `long8` that its kernels take.
struct Ranks {
  Ranks(std::span<const DeviceArray> all, std::size_t from)
      : first(from), count(std::min(kRanksAtOnce, all.size() - from)) {
    for (std::size_t k = 0; k < count; ++k) values[k] = all[first + k].number;
  }
  KernelArgument half(std::size_t k) const { return {&values[k * kRanksAtOnce / 2], sizeof values / 2}; }

  std::size_t first, count;
  std::array<std::uint64_t, kRanksAtOnce> values{};
};

std::string definitions_for(bool has_short_rows, bool has_wide_counts, bool gpu) {
  return fmt::format("#define SHORT_ROWS {:d}\n#define RANKS {}\n#define ADD_OWN(to, n) {}\n{}", has_short_rows,
                     kRanksAtOnce, gpu ? "atomic_add(to, n)" : "(*(to) += n)",
                     has_wide_counts ? "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                                       "#define COUNT ulong\n#define ADD_COUNT atom_add\n"
                                     : "#define COUNT uint\n#define ADD_COUNT atomic_add\n");
}

}  // namespace

BufferPtr Library::entry(prim::Select, Operands operands, const Shape& result) {
  const DeviceArray& in = operands[0];
  const std::size_t length = in.shape.width, rows = in.shape.size() / length;
  const bool has_short_rows = length <= kLongestCounted, has_wide_counts = length > UINT32_MAX;
  const Kernels selects = kernels("select", in.type, definitions_for(has_short_rows, has_wide_counts, target_.gpu));
  BufferPtr out = device_.allocate(result.size() * size_of(in.type));

  const auto search = [&](const Ranks& ranks, std::size_t first_row, std::size_t row_count) {
    constexpr std::size_t kGroupsForEachUnit = 16, kLeastShare = 8192, kMostShare = std::size_t{1} << 30;
    Kernel &count = selects["select_count"], &narrow = selects["select_narrow"];
    const std::size_t group = target_.gpu ? std::min({group_size(), count.largest_group, narrow.largest_group}) : 1;
    const std::size_t wanted_groups = divide_up(kGroupsForEachUnit * target_.compute_units, row_count);
    const std::size_t share = std::clamp(divide_up(length, wanted_groups), kLeastShare, kMostShare);
    const std::size_t groups_in_row = divide_up(length, share), bins = row_count * ranks.count * kBins;
    const BufferPtr searches = device_.allocate(2 * sizeof(std::uint64_t) * row_count * ranks.count);
    const BufferPtr counts = device_.allocate(bins * (has_wide_counts ? 8 : 4));
    launch_each(selects["select_start"], bins, {searches, counts, ranks.half(0), ranks.half(1), ranks.count, bins});
    for (std::size_t byte = size_of(in.type); byte-- > 0;) {
      device_.launch(count,
                     std::array<KernelArgument, 9>{counts, searches, in.buffer, first_row, length, share, groups_in_row,
                                                   ranks.count, 8 * byte},
                     {{row_count * groups_in_row * group, 1, 1}, {group, 1, 1}});
      device_.launch(
          narrow,
          std::array<KernelArgument, 7>{out, result.width, searches, counts, first_row, ranks.first, ranks.count},
          {{row_count * group, 1, 1}, {group, 1, 1}});
    }
  };

  for (std::size_t first = 0; first < result.width; first += kRanksAtOnce) {
    const Ranks ranks(operands.subspan(1), first);
    if (has_short_rows) {
      launch_each(
          selects["select_by_counting"], in.shape.size(),
          {out, result.width, in.buffer, length, ranks.half(0), ranks.half(1), first, ranks.count, in.shape.size()});
      continue;
    }
    const std::size_t rows_at_once = kMostCountBytes / (ranks.count * kBins * sizeof(std::uint64_t));
    for (std::size_t row = 0; row < rows; row += rows_at_once) search(ranks, row, std::min(rows_at_once, rows - row));
  }
  return out;
}

}  // namespace steep::detail::jit
