// Binds a built plan to a trace's numbers and buffers, and queues its steps.
#pragma once

#include "jit/engine/runner.hpp"

namespace steep::detail::jit {

/// The output that the host waits for, and a copy of it that may go to the device's mailbox.
struct Reading {
  Id result = kNone, copy = kNone;
};

/// `arrays` is the list that the trace's Inputs are bound to.
Outputs execute(Runner&, const BuiltPlan&, const Trace&, std::span<const BufferPtr> arrays, Reading = {});

}  // namespace steep::detail::jit
