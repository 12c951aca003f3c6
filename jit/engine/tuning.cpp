// Stores a tuning as three lines of text.
#include "jit/engine/tuning.hpp"

#include <fmt/format.h>

#include <bit>
#include <sstream>

#include "core/ir/order.hpp"

namespace steep::detail::jit {
namespace {

std::string topic(bool gpu_shape) { return gpu_shape ? "tuning of the GPU shape" : "tuning of the CPU shape"; }

}  // namespace

Tuned load_tuning(Device& device, bool gpu_shape) {
  std::istringstream text(device.recall(topic(gpu_shape)));
  text.imbue(std::locale::classic());
  Tuned tuned{};
  auto& [group, items_per_unit, column_lanes] = tuned.launch;
  text >> group >> items_per_unit >> column_lanes;
  const bool usable =
      text && std::has_single_bit(group) && items_per_unit > 0 && column_lanes > 0 && column_lanes <= order::kLanes;
  if (!usable) return {Tuning::defaults(gpu_shape)};
  text.ignore();
  for (std::string& parameters : tuned.gemm) std::getline(text, parameters);
  return tuned;
}

bool save_tuning(Device& device, bool gpu_shape, const Tuned& tuned) {
  const auto& [group, items_per_unit, column_lanes] = tuned.launch;
  const std::string text =
      fmt::format("{} {} {}\n{}\n{}\n", group, items_per_unit, column_lanes, tuned.gemm[0], tuned.gemm[1]);
  device.remember(topic(gpu_shape), text);
  return device.recall(topic(gpu_shape)) == text;
}

}  // namespace steep::detail::jit
