// Runs the helper in a kernel of its own, as no array operation reinterprets bits.
#include "device.hpp"

#include <fmt/format.h>

#include <steep/steep.hpp>

#include "jit/device/device.hpp"
#include "jit/source/prelude.hpp"
#include "lib/runtime/context.hpp"

namespace steep::test {
namespace {

constexpr const char* kHashKernel = R"(
__kernel void hash(__global uint* hashes) {{
  const uint first = get_global_id(0) * {stride}u * {block}u;
  uint{width} total = 0;
  for (uint k = 0; k < {block}; k += {width}) {{
    const uint{width} bits = first + k + vload{width}(0, kLanes);
    const float{width} y = steep_{name}_float{width}(as_float{width}(bits));
    total += (y == y ? as_uint{width}(y) : (uint{width}){nan}u) * (2 * bits + 1);
  }}
  uint lanes[{width}], sum = 0;
  vstore{width}(total, 0, lanes);
  for (int lane = 0; lane < {width}; ++lane) sum += lanes[lane];
  hashes[get_global_id(0)] = sum;
}})";

}  // namespace

std::vector<std::uint32_t> hashes_on_device(std::string_view function, std::uint32_t stride) {
  const detail::jit::DeviceFacts facts = detail::require_device()->facts();
  const bool gpu = current_device().value_or(DeviceInfo{}).gpu;
  const std::string kernel =
      "__constant uint kLanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};" +
      fmt::format(kHashKernel, fmt::arg("name", function), fmt::arg("width", gpu ? 4 : 16), fmt::arg("stride", stride),
                  fmt::arg("block", kBlock), fmt::arg("nan", kBitsOfAnyNan));
  Arrayu32 hashes = Arrayu32::zeros((kBlocks + stride - 1) / stride);
  CL(detail::jit::with_prelude(kernel, {detail::Type::I32, gpu, facts.nvidia_capability})) << hashes;
  return hashes.to_vector();
}

}  // namespace steep::test
