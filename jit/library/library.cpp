// Builds the library's kernels, and drives those for scans and scatters.
#include "jit/library/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/ir/order.hpp"
#include "jit/source/prelude.hpp"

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
  device_.launch_line(kernel, arguments, divide_up(count, group) * group, group);
}

BufferPtr Library::run(const Operation& op, std::span<const DeviceArray> operands, const Shape& result) {
  return visit(op, [&]<class P>(const P& primitive) -> BufferPtr {
    if constexpr (P::kRole == Role::Library) {
      return entry(primitive, operands, result);
    } else {
      throw_unexpected(op);
    }
  });
}

BufferPtr Library::entry(prim::Scan attributes, Operands operands, const Shape& result) {
  return scan(operands[0].buffer, operands[0].type, Split(result, only(attributes.axis)));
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

BufferPtr Library::entry(prim::Scatter scatter, Operands operands, const Shape&) {
  const DeviceArray &base = operands[0], &flat = operands[1], &values = operands[2];
  constexpr std::size_t kLocalBins = 2048, kLeastForEachBin = 16, kGroupsPerUnit = 8;
  const std::size_t count = flat.shape.size(), size = base.shape.size(), value_step = values.shape.size() == 1 ? 0 : 1;
  BufferPtr out = device_.copy(*base.buffer);
  if (scatter.combine != Combine::Add) {
    const std::string_view name = scatter.combine == Combine::Max ? "scatter_max" : "scatter_replace";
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
