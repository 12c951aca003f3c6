// The process's one JIT engine. OpenCL starts when it is first needed.
#pragma once

#include <memory>

#include "jit/device/device.hpp"

namespace steep::detail {

namespace jit {
class Engine;
}

using JitPtr = std::shared_ptr<jit::Engine>;

/// Throws DeviceError if there is no usable device.
JitPtr require_jit();
std::shared_ptr<jit::Device> require_device();
/// Null if there is no usable device at all. A device that was asked for and is missing still throws.
JitPtr try_jit();
/// Null if OpenCL has not started, or can no longer be used.
JitPtr running_jit();
/// Empty, or why a device that was open can no longer be used.
std::string_view why_withdrawn();
/// Runs on this device from now on.
void use_device(std::shared_ptr<jit::Device>);

}  // namespace steep::detail
