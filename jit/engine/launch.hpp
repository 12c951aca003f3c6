// A launch of a generated kernel, as it waits to be queued.
#pragma once

#include <cstdint>
#include <vector>

#include "jit/device/device.hpp"

namespace steep::detail::jit {

/// A driver spends time on each argument of each launch, so all the numbers travel as one struct after the buffers.
class Launch {
 public:
  /// Forgets the arguments, but keeps their memory.
  void start(Kernel&, const Grid&);
  /// Takes the arguments in the order of the kernel's Signature.
  void pass(const KernelArgument&);
  /// Follows the last argument.
  void finish();
  void submit(Device& device) const { device.launch(*kernel_, arguments_, grid_); }

 private:
  Kernel* kernel_ = nullptr;
  Grid grid_;
  std::vector<KernelArgument> arguments_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace steep::detail::jit
