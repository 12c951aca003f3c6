// Builds the library's kernels, and drives those for scans, sorts and scatters.
#include "jit/library/library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ir/order.hpp"
#include "jit/emit/prelude.hpp"
#include "jit/emit/target.hpp"

namespace steep::detail::jit {

Kernel& Library::Kernels::operator[](std::string_view name) const {
  return module->kernel(fmt::format("steep_{}_{}", name, suffix));
}

Library::Kernels Library::kernels(std::string_view file, Type type, const std::string& definitions) {
  const std::string request = fmt::format("// steep_{}_{}\n", file, cl_type(type));
  std::shared_ptr<Module> module = modules_.find(definitions + request);
  if (!module)
    module = modules_.insert(definitions + request,
                             device_.build({definitions + with_prelude(request, {Type::I64, device_.facts().gpu,
                                                                                 device_.facts().nvidia_capability})}));
  return {module, cl_type(type)};
}

std::size_t Library::group_size() const {
  return std::bit_floor(std::min(kLargestGroup, device_.facts().largest_group));
}

void Library::launch_each(Kernel& kernel, std::size_t count, std::initializer_list<KernelArgument> arguments) {
  const std::size_t group = std::min(group_size(), kernel.largest_group);
  device_.launch(kernel, {arguments.begin(), arguments.size()},
                 {{divide_up(count, group) * group, 1, 1}, {group, 1, 1}});
}

BufferPtr Library::run(const Operation& op, std::span<const DeviceArray> operands, const Shape& result) {
  if (op.kind == Kind::Scan) return scan(operands[0].buffer, op.type, Split(result, op.axes));
  if (op.kind == Kind::Scatter) return scatter(op.reducer(), operands[0], operands[1], operands[2]);
  if (op.kind == Kind::MatMul) return matmul(op.detail, operands[0], operands[1], result);
  return sort(operands[0], op.kind == Kind::Argsort);
}

BufferPtr Library::scan(const BufferPtr& in, Type type, Split split) {
  const Kernels scans = kernels("scan", wrapping(type), fmt::format("#define BLOCK {}\n", order::kScanBlock));
  const std::size_t lines = split.inner * split.outer, blocks = divide_up(split.length, order::kScanBlock);
  BufferPtr offsets;
  if (blocks > 1) {
    Split of_totals = split;
    of_totals.length = blocks - 1;
    const std::size_t count = lines * of_totals.length;
    const BufferPtr totals = device_.allocate(count * size_of(type));
    launch_each(scans["scan_totals"], count, {totals, in, split.inner, split.length, of_totals.length, count});
    offsets = scan(totals, type, of_totals);
  }
  BufferPtr out = device_.allocate(in->bytes());
  launch_each(scans["scan_blocks"], lines * blocks,
              {out, in, offsets, split.inner, split.length, blocks, lines * blocks});
  return out;
}

BufferPtr Library::sort(const DeviceArray& in, bool positions) {
  // An odd count keeps the work items of a group in different banks of local memory.
  constexpr std::size_t kEach = 11;
  std::size_t group = group_size();
  const auto build = [&] {
    return kernels(
        "sort", in.type,
        fmt::format("#define GROUP {}\n#define ITEMS {}\n{}", group, kEach, positions ? "#define POSITIONS\n" : ""));
  };
  const auto fits = [&](const Kernel& kernel) {
    return group == 1 || (group <= kernel.largest_group && kernel.own_local_memory <= device_.facts().local_memory);
  };
  Kernels sorts = build();
  for (; !fits(sorts["sort_tiles"]) || !fits(sorts["sort_merge"]); sorts = build()) group /= 2;
  const std::size_t tile = group * kEach;
  const std::size_t length = in.shape.width, tiles = divide_up(length, tile),
                    count = tiles * (in.shape.size() / length);
  const Grid grid{{count * group, 1, 1}, {group, 1, 1}};
  const auto new_keys = [&] { return device_.allocate(in.buffer->bytes()); };
  const auto new_positions = [&] {
    return positions ? device_.allocate(in.shape.size() * sizeof(std::int64_t)) : nullptr;
  };

  BufferPtr keys = new_keys(), order = new_positions();
  device_.launch(sorts["sort_tiles"], std::array<KernelArgument, 5>{keys, order, in.buffer, length, tiles}, grid);
  for (std::size_t run = tile; run < length; run *= 2) {
    const BufferPtr splits = device_.allocate(count * sizeof(std::int64_t)), merged = new_keys(),
                    merged_order = new_positions();
    launch_each(sorts["sort_splits"], count, {splits, keys, length, tiles, run, count});
    device_.launch(sorts["sort_merge"],
                   std::array<KernelArgument, 8>{merged, merged_order, keys, order, splits, length, tiles, run}, grid);
    keys = merged;
    order = merged_order;
  }
  return positions ? order : keys;
}

BufferPtr Library::scatter(Reducer reducer, const DeviceArray& base, const DeviceArray& flat,
                           const DeviceArray& values) {
  constexpr std::size_t kLocalBins = 2048, kLeastForEachBin = 16, kGroupsPerUnit = 8;
  const std::size_t count = flat.shape.size(), size = base.shape.size(), value_step = values.shape.size() == 1 ? 0 : 1;
  BufferPtr out = device_.copy(*base.buffer);
  if (reducer != Reducer::Sum) {
    const std::string_view name = reducer == Reducer::Max ? "scatter_max" : "scatter_replace";
    launch_each(kernels(name, base.type)[name], count, {out, flat.buffer, values.buffer, value_step, size, count});
    return out;
  }
  const Kernels adds = kernels("scatter_add", wrapping(base.type), fmt::format("#define BINS {}\n", kLocalBins));
  if (size > kLocalBins || count < kLeastForEachBin * size) {
    launch_each(adds["scatter_add"], count, {out, flat.buffer, values.buffer, value_step, size, count});
    return out;
  }
  // Many updates of a few elements would queue up in global memory, so each group first adds up its own.
  Kernel& kernel = adds["scatter_add_binned"];
  const std::size_t group = device_.facts().gpu ? std::min(group_size(), kernel.largest_group) : 1;
  const std::size_t groups = std::min(device_.facts().compute_units * kGroupsPerUnit,
                                      divide_up(count, kLeastForEachBin * std::max(size, group)));
  device_.launch(
      kernel,
      std::array<KernelArgument, 7>{out, flat.buffer, values.buffer, value_step, size, count, divide_up(count, groups)},
      {{groups * group, 1, 1}, {group, 1, 1}});
  return out;
}

}  // namespace steep::detail::jit
