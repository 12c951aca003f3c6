// Chooses and checks a call's work sizes.
#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>

#include "core/support/text.hpp"
#include "lib/inline/call.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {
namespace {

using Sizes = std::array<std::size_t, 3>;

constexpr std::size_t kLargestDefaultGroup = 256;

Sizes default_global(const KernelCall& call, const std::vector<Parameter>& parameters, const jit::Kernel& kernel) {
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const auto* argument = std::get_if<ArrayArgument>(&call.arguments[k]);
    if (argument == nullptr) continue;
    const Value& array = argument->array();
    const std::size_t bytes = array.node().bytes(),
                      each = parameters[k].size != 0 ? parameters[k].size : size_of(array.type());
    if (bytes % each == 0) return {bytes / each, 1, 1};
    throw ArgumentError(
        fmt::format("kernel {}: the parameter '{}' points to things of {} bytes, which do not divide the array's {}. "
                    "Give a GlobalWork",
                    kernel.name, parameters[k].describe(), each, bytes));
  }
  throw ArgumentError(
      fmt::format("kernel {}: it has no array to take the global size from. Give a GlobalWork", kernel.name));
}

/// PoCL compiles a kernel again for each local size, so a CPU gets only powers of two.
Sizes default_local(const Sizes& global, const jit::Kernel& kernel, const jit::DeviceFacts& device) {
  Sizes local{};
  std::size_t room = std::min(kLargestDefaultGroup, kernel.largest_group);
  for (std::size_t k = 0; k < local.size(); ++k) {
    local[k] = std::clamp<std::size_t>(global[k], 1, std::min(room, device.largest_group_extents[k]));
    while (global[k] % local[k] != 0 || !(device.gpu || std::has_single_bit(local[k]))) --local[k];
    room /= local[k];
  }
  return local;
}

}  // namespace

jit::Grid grid_of(const KernelCall& call, const std::vector<Parameter>& parameters, const jit::Kernel& kernel,
                  const jit::DeviceFacts& device) {
  const bool required = kernel.required_group[0] != 0;
  const Sizes global = call.global ? *call.global : default_global(call, parameters, kernel);
  const Sizes local = call.local ? *call.local
                      : required ? kernel.required_group
                                 : default_local(global, kernel, device);
  const auto text = [](const Sizes& sizes) {
    return fmt::format("{}, {}, {}", as_written(sizes[0]), as_written(sizes[1]), as_written(sizes[2]));
  };
  const auto fail = [&](std::string_view problem) {
    throw ArgumentError(fmt::format("kernel {}: with GlobalWork({}) and LocalWork({}), {}", kernel.name, text(global),
                                    text(local), problem));
  };

  if (required && local != kernel.required_group)
    fail(fmt::format("the group is not the ({}) that the kernel requires", text(kernel.required_group)));
  jit::Grid grid{global, local};
  std::size_t items = 1;
  for (unsigned k = 0; k < global.size(); ++k) {
    if (as_written(global[k]) < 0 || as_written(local[k]) < 0) fail("a size is negative");
    if (local[k] == 0 || global[k] % local[k] != 0) fail("the local size does not divide the global one");
    if (local[k] > device.largest_group_extents[k])
      fail(fmt::format("the group is longer than the device's {}", device.largest_group_extents[k]));
    if (__builtin_mul_overflow(items, global[k], &items) || items > PTRDIFF_MAX) fail("there are too many work items");
    if (global[k] != 1) grid.dimensions = k + 1;
  }
  if (local[0] * local[1] * local[2] > device.largest_group)
    fail(fmt::format("the group is larger than the {} that the device allows", device.largest_group));
  return grid;
}

}  // namespace steep::detail
