// Reads an array's elements on the host.
#pragma once

#include <steep/detail/value.hpp>

#include "core/support/host_memory.hpp"

namespace steep::detail {

/// Evaluates, waits and checks for a fault. An empty array gives null.
HostMemory host_elements(const Value&, Site);

}  // namespace steep::detail
