// Runs a job with the JIT, and decides what of its data goes to the device.
#pragma once

#include <exception>

#include "jit/engine/engine.hpp"
#include "lib/runtime/job.hpp"

namespace steep::detail {

struct Results {
  std::vector<std::shared_ptr<Storage>> arrays;
  std::unique_ptr<jit::Download> download = {};  ///< of `read`, which is under way
  jit::BufferPtr read = {};
  bool has_overwritten_input = false;
  /// What stopped a run after that. The arrays must be stored all the same, and finish the run when they are used.
  std::exception_ptr failure = {};
};

std::vector<std::shared_ptr<Storage>> arrays_in(std::vector<jit::BufferPtr>);

/// Whether its arrays are better left in host memory: they do not fit the device, or it only patches one.
bool stays_on_host(const jit::Device&, const Job&);

/// Whether it is little more than a patch to an array that is only on the host, and that it may write over.
bool only_patches_lent_host_array(const Job&);

/// Uploads what the job touches, and uses up its trace. The download of `read` starts ahead of the kernels for other
/// results, which then run while the host goes on.
Results run_on_device(const std::shared_ptr<jit::Engine>&, Job&, const Node* read);
/// Tile by tile, from and to host memory.
Results run_from_host(jit::Engine&, const Job&);
/// This uses up the trace too.
Results interpret(Job&);

}  // namespace steep::detail
