// What `steep-info --tune` found for a device. It lives in the disk cache, and changes no result.
#pragma once

#include "jit/device/device.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

/// The defaults, if nothing usable is stored.
Tuning load_tuning(Device&, bool gpu_shape);
/// Gives false if the cache is off or cannot be written.
bool save_tuning(Device&, bool gpu_shape, const Tuning&);

}  // namespace steep::detail::jit
