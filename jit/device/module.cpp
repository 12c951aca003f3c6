// Builds programs through the caches, and launches their kernels.
#include "jit/device/module.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

#include "core/support/counters.hpp"
#include "core/support/embedding.hpp"
#include "core/support/float_mode.hpp"
#include "core/support/log.hpp"
#include "core/support/text.hpp"
#include "jit/device/build_log.hpp"
#include "jit/device/compiler.hpp"
#include "jit/device/native.hpp"
#include "jit/source/headers.hpp"

namespace steep::detail::jit {
namespace {

std::string disk_key(const DeviceFacts& facts, std::string_view text) {
  return fmt::format("{}\n{}\n{}\n{}", facts.platform, facts.name, facts.driver, text);
}

cl_int build_program(CompilerTask task, Device::Native& native, cl::Program& program, const std::string& options) {
  cl_int status = CL_SUCCESS;
  call_compiler(task, program(), [&] { status = program.build({native.device}, options.c_str()); });
  return status;
}

std::shared_ptr<Module> load(Device::Native& native, const DiskCache::Entry& entry, const std::string& options) {
  cl_int status = CL_SUCCESS;
  cl::Program program(native.context, {native.device}, {{entry.binary.begin(), entry.binary.end()}}, nullptr, &status);
  if (status != CL_SUCCESS || build_program(CompilerTask::LoadBinary, native, program, options) != CL_SUCCESS)
    return nullptr;
  auto module = std::make_shared<Module>(program(), native.device());
  module->notes = entry.notes;
  return module;
}

/// PoCL 5 may fail, and name no error, while another process writes the same program to its cache.
cl::Program compile(Device::Native& native, const std::string& source, const std::string& options) {
  constexpr int kMostAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    cl_int status = CL_SUCCESS;
    cl::Program program(native.context, source, false, &status);
    check(status, "making a program");
    status = build_program(CompilerTask::Compile, native, program, options);
    if (status != CL_BUILD_PROGRAM_FAILURE) {
      check(status, "building a program");
      return program;
    }
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(native.device);
    if (log.find("error") != std::string::npos || attempt == kMostAttempts)
      throw BuildError("the OpenCL source does not compile:\n" + with_marked_lines(trimmed(log), source));
  }
}

/// PoCL compiles further to give it. It is empty if there is no room for that.
std::string binary_of(cl::Program& program, const cl::Device& device) {
  // The application's own context may hold other devices too.
  const std::vector<cl::Device> devices = program.getInfo<CL_PROGRAM_DEVICES>();
  cl::Program::Binaries binaries;
  if (has_room_to(CompilerTask::Compile))
    call_compiler(CompilerTask::Compile, program(), [&] { binaries = program.getInfo<CL_PROGRAM_BINARIES>(); });
  for (std::size_t k = 0; k < std::min(devices.size(), binaries.size()); ++k) {
    if (devices[k]() == device()) return {binaries[k].begin(), binaries[k].end()};
  }
  return {};
}

}  // namespace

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

std::shared_ptr<Module> Device::build(const BuildRequest& request) {
  // Without -w, PoCL prints its count of warnings on the user's terminal.
  const std::string options = fmt::format(
      "-w {}{}", facts_.rounds_f32_exactly ? "-cl-fp32-correctly-rounded-divide-sqrt " : "", request.options);
  const std::string short_key = options + '\n' + request.source;
  std::shared_ptr<ModuleSlot> slot = native_->modules.find(short_key);
  if (!slot) slot = native_->modules.insert(short_key, std::make_shared<ModuleSlot>());
  const std::lock_guard lock(slot->mutex);
  if (slot->module) return slot->module;

  const DefaultFloatMode mode;
  const bool counted = request.counted == Counted::Yes;
  const std::string source = with_embedded_headers(request.source);
  const std::string key = disk_key(facts_, options + '\n' + source);
  if (const auto entry = counted ? native_->disk.find(key) : std::nullopt) {
    const profile::Span span(profile::Category::Build, "load", entry->binary.size());
    slot->module = load(*native_, *entry, options);
  }
  if (counted) log(Topic::Kernel, "{}:\n{}", slot->module ? "loaded from the disk cache" : "building", request.source);
  if (slot->module) {
    ++counters.kernels_loaded;
    return slot->module;
  }

  const profile::Span span(profile::Category::Build, "compile", source.size());
  cl::Program program = compile(*native_, source, options);
  auto module = std::make_shared<Module>(program(), native_->device());
  if (request.describe) module->notes = request.describe(*module);
  if (counted) {
    ++counters.kernels_built;
    const std::string binary = native_->disk.usable() ? binary_of(program, native_->device) : "";
    if (!binary.empty()) native_->disk.store(key, {binary, module->notes});
  }
  return slot->module = module;
}

std::string Device::recall(std::string_view topic) {
  return native_->disk.find(disk_key(facts_, topic)).value_or(DiskCache::Entry{}).binary;
}

void Device::remember(std::string_view topic, const std::string& text) {
  native_->disk.store(disk_key(facts_, topic), {text, {}});
}

void Device::begin_evaluation() {
  if (embedding.poll != nullptr) native_->pacing.restart();
}

void Device::launch(Kernel& kernel, std::span<const KernelArgument> arguments, const Grid& grid, Counted counted) {
  // More than a driver keeps for a command, so that at most 8,192 wait.
  constexpr std::size_t kLaunchBytes = std::size_t{32} << 10;
  native_->limit_backlog(kLaunchBytes);
  if (embedding.poll != nullptr) native_->pacing.before_launch(native_->queue);
  poll_embedding();
  finish_before_exit();
  const std::lock_guard lock(kernel.launching_);
  kernel.numbers_.resize(arguments.size());
  for (cl_uint k = 0; k < arguments.size(); ++k) {
    const std::uint64_t* const number = arguments[k].number();
    if (number != nullptr && kernel.numbers_[k] == *number) continue;
    check(clSetKernelArg(kernel.handle_, k, arguments[k].size(), arguments[k].data()), kernel.name);
    kernel.numbers_[k] = number != nullptr ? std::optional(*number) : std::nullopt;
  }
  native_->enqueue(profile::Category::Kernel, kernel.name, 0, [&](cl_event* event) {
    return clEnqueueNDRangeKernel(queue(), kernel.handle_, grid.dimensions, nullptr, grid.global.data(),
                                  grid.local.data(), 0, nullptr, event);
  });
  if (counted == Counted::Yes) ++counters.launches;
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
