// Makes the kernels of a built program, and launches them.
#include "jit/device/module.hpp"

#include <steep/error.hpp>

#include "core/support/counters.hpp"
#include "core/support/interruption.hpp"
#include "jit/device/compiler.hpp"
#include "jit/device/native.hpp"

namespace steep::detail::jit {

Kernel::Kernel(cl_kernel handle, cl_device_id id) : handle_(handle) {
  const cl::Kernel kernel(handle, true);
  const cl::Device device(id, true);
  cl_ulong local_bytes = 0;
  for (const cl_int status : {kernel.getInfo(CL_KERNEL_FUNCTION_NAME, &name),
                              kernel.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &largest_group),
                              kernel.getWorkGroupInfo(device, CL_KERNEL_LOCAL_MEM_SIZE, &local_bytes),
                              kernel.getWorkGroupInfo(device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &required_group)}) {
    check(status, "asking for a kernel's limits");
  }
  largest_group = std::max<std::size_t>(1, largest_group);
  own_local_memory = local_bytes;
  check(clRetainKernel(handle), "keeping a kernel");
}

Kernel::~Kernel() {
  if (!inherited_opencl() && !compiler_is_broken()) clReleaseKernel(handle_);
}

std::vector<ParameterInfo> Kernel::parameters() const {
  using Space = ParameterInfo::Space;
  const cl::Kernel kernel(handle_, true);
  std::vector<ParameterInfo> all;
  for (cl_uint k = 0; k < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++k) {
    cl_int status = CL_SUCCESS;
    const cl_uint address = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(k, &status);
    check(status, "reading the signature of " + name);
    const Space space = address == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? Space::Global
                        : address == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Space::Constant
                        : address == CL_KERNEL_ARG_ADDRESS_LOCAL    ? Space::Local
                                                                    : Space::Private;
    all.push_back({kernel.getArgInfo<CL_KERNEL_ARG_NAME>(k), kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(k), space,
                   (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(k) & CL_KERNEL_ARG_TYPE_CONST) != 0});
  }
  return all;
}

Module::Module(cl_program program, cl_device_id device) {
  cl_uint count = 0;
  check(clCreateKernelsInProgram(program, 0, nullptr, &count), "listing a program's kernels");
  std::vector<cl_kernel> handles(count);
  if (count > 0) check(clCreateKernelsInProgram(program, count, handles.data(), nullptr), "making kernels");
  for (const cl::Kernel& owner : std::vector<cl::Kernel>(handles.begin(), handles.end())) {
    auto kernel = std::make_unique<Kernel>(owner(), device);
    std::string name = kernel->name;
    kernels.emplace(std::move(name), std::move(kernel));
  }
}

void Device::begin_evaluation() {
  if (embedding.poll != nullptr) native_->pacing.restart();
}

void Device::launch(Kernel& kernel, std::span<const KernelArgument> arguments, const Grid& grid, Counted counted) {
  // More than a driver keeps for a command, so that at most 8,192 wait.
  constexpr std::size_t kLaunchBytes = std::size_t{32} << 10;
  native_->limit_backlog(kLaunchBytes);
  const bool is_background = in_background();
  if (embedding.poll != nullptr && !is_background) native_->pacing.before_launch(native_->queue);
  poll_interruptions();
  finish_before_exit();
  // PoCL compiles a kernel when a queue first reaches it. In the background, that must not hold up the user's
  // transfers.
  const bool is_first = !kernel.has_run_.load(std::memory_order_relaxed), runs_apart = is_first && is_background;
  if (is_first) kernel.has_run_.store(true, std::memory_order_relaxed);
  if (runs_apart) finish();
  cl_command_queue to = runs_apart ? native_->second_queue() : queue();
  const std::lock_guard lock(kernel.launching_);
  kernel.numbers_.resize(arguments.size());
  for (cl_uint k = 0; k < arguments.size(); ++k) {
    const std::uint64_t* const number = arguments[k].number();
    if (number != nullptr && kernel.numbers_[k] == *number) continue;
    check(clSetKernelArg(kernel.handle_, k, arguments[k].size(), arguments[k].data()), kernel.name);
    kernel.numbers_[k] = number != nullptr ? std::optional(*number) : std::nullopt;
  }
  native_->enqueue(profile::Category::Kernel, kernel.name, 0, [&](cl_event* event) {
    return clEnqueueNDRangeKernel(to, kernel.handle_, grid.dimensions, nullptr, grid.global.data(), grid.local.data(),
                                  0, nullptr, event);
  });
  if (runs_apart) check(clFinish(to), kernel.name);
  if (counted == Counted::Yes && !is_background) ++counters.launches;
}

void Device::launch_line(Kernel& kernel, std::vector<KernelArgument> arguments, std::size_t items, std::size_t group) {
  const std::size_t most = facts_.largest_launch / group * group;
  for (std::size_t first = 0; first < items; first += most) {
    arguments.emplace_back(first);
    launch(kernel, arguments, {{std::min(most, items - first), 1, 1}, {group, 1, 1}});
    arguments.pop_back();
  }
}

}  // namespace steep::detail::jit
