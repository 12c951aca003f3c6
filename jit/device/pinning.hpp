// Gives each of PoCL's threads a core of its own.
//
// Linux often wakes them all on the core that woke them, and moves one away only after a few milliseconds. A kernel
// that is shorter then has a single core.
#pragma once

#include "jit/device/device.hpp"
#include "jit/device/opencl.hpp"

namespace steep::detail::jit {

/// Acts once in a process, and only if there is one thread for each core that the process may use. It leaves the choice
/// to a user who has set POCL_AFFINITY. If it fails, the threads stay as they were.
void pin_driver_threads(const DeviceFacts&, const cl::Context&, const cl::Device&);

}  // namespace steep::detail::jit
