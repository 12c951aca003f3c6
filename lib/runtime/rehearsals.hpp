// Builds the kernels of jobs on another thread, by running a copy of each job there.
//
// Only a run reaches all that a job needs: sorts choose their programs as they go, and PoCL compiles a kernel when it
// is first launched. Jobs are rehearsed in order, so their programs have the text that they would have without
// rehearsals, and a later process finds them on disk.
#pragma once

#include <future>
#include <optional>
#include <vector>

#include "core/ir/program.hpp"
#include "core/support/host_memory.hpp"
#include "jit/device/device.hpp"
#include "lib/runtime/context.hpp"

namespace steep::detail {

/// It shares no memory with the user's arrays, which may be written over meanwhile.
struct Rehearsal {
  struct Input {
    HostMemory elements;
    std::size_t bytes;
  };
  JitPtr jit;
  Trace trace;
  std::vector<Input> inputs;
  std::optional<std::size_t> read;                         ///< see jit::Engine::run
  std::promise<std::vector<jit::BufferPtr>> outputs = {};  ///< none if it fails
};

/// If a rehearsal fails, or no thread can be started, the kernels are simply not built.
void rehearse(Rehearsal);
bool is_rehearsing();
/// Of the inputs of those that have not ended.
std::size_t bytes_in_rehearsals();
void wait_for_rehearsals();
/// Drops them, and waits only for the driver's current call.
void cancel_rehearsals() noexcept;

}  // namespace steep::detail
