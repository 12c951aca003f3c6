// Builds the new kernels of an evaluation as one OpenCL program, or as a few parts side by side.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "jit/device/device.hpp"
#include "jit/device/module.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {

struct BuiltKernel {
  std::shared_ptr<Module> module;
  Kernel* kernel;
};

/// For each kernel, its part. A long text has several of about the same length, which depend on the text alone.
std::vector<std::size_t> parts_of_program(std::span<const std::string> kernels);

/// Takes the texts of a Plan's kernels.
std::vector<BuiltKernel> build_kernels(Device&, std::span<const std::string> kernels, const Dialect&);

}  // namespace steep::detail::jit
