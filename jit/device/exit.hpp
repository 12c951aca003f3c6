// A driver can crash if exit() destroys its statics while it compiles or runs a kernel, or if it is used afterwards.
#pragma once

#include <memory>

#include "jit/device/device.hpp"

namespace steep::detail::jit {

struct ExitSteps {
  void (*stop_background)() = nullptr;  ///< runs before the wait for the device
  void (*use_last)(Device&) = nullptr;  ///< runs after it
};

/// Makes this the device that the process waits for before it exits.
void watch_at_exit(const std::shared_ptr<Device>&, ExitSteps);
/// Makes this thread wait for it too before it ends, since exit() ends the calling thread first.
void finish_before_exit() noexcept;
/// Whether a process with a device has begun to exit.
bool is_exiting();

}  // namespace steep::detail::jit
