// Stores a tuning as a line of text. Release 0.1 wrote two more lines after it, which are ignored.
#include "jit/engine/tuning.hpp"

#include <fmt/format.h>

#include <bit>
#include <sstream>

#include "core/ir/order.hpp"

namespace steep::detail::jit {
namespace {

std::string topic(bool gpu_shape) { return gpu_shape ? "tuning of the GPU shape" : "tuning of the CPU shape"; }

}  // namespace

Tuning load_tuning(Device& device, bool gpu_shape) {
  std::istringstream text(device.recall(topic(gpu_shape)));
  text.imbue(std::locale::classic());
  Tuning tuning{};
  auto& [group, items_per_unit, column_lanes] = tuning;
  text >> group >> items_per_unit >> column_lanes;
  const bool usable =
      text && std::has_single_bit(group) && items_per_unit > 0 && column_lanes > 0 && column_lanes <= order::kLanes;
  return usable ? tuning : Tuning::defaults(gpu_shape);
}

bool save_tuning(Device& device, bool gpu_shape, const Tuning& tuning) {
  const auto& [group, items_per_unit, column_lanes] = tuning;
  const std::string text = fmt::format("{} {} {}\n", group, items_per_unit, column_lanes);
  device.remember(topic(gpu_shape), text);
  return device.recall(topic(gpu_shape)) == text;
}

}  // namespace steep::detail::jit
