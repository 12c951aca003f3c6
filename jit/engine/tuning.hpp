// What `steep-info --tune` found for a device. It lives in the disk cache, and changes no exact result.
#pragma once

#include <array>
#include <string>

#include "jit/device/device.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

struct Tuned {
  Tuning launch;
  /// CLBlast's parameters for f32 and for f64, as "NAME value" pairs. Empty leaves its own.
  std::array<std::string, 2> gemm = {};
};

/// The defaults, if nothing usable is stored.
Tuned load_tuning(Device&, bool gpu_shape);
/// Gives false if the cache is off or cannot be written.
bool save_tuning(Device&, bool gpu_shape, const Tuned&);

}  // namespace steep::detail::jit
