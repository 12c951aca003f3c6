// PoCL has a cache of its own, and to give a binary it compiles each kernel once more, in a form that is never
// launched. So there a disk entry only says that the program has been built, and the program is built again from PoCL's
// cache.
#include "jit/device/programs.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

#include "core/support/counters.hpp"
#include "core/support/environment.hpp"
#include "core/support/float_mode.hpp"
#include "core/support/interruption.hpp"
#include "core/support/log.hpp"
#include "core/support/profile.hpp"
#include "core/support/text.hpp"
#include "jit/device/build_log.hpp"
#include "jit/device/module.hpp"
#include "jit/source/headers.hpp"

namespace steep::detail::jit {
namespace {

/// Stands in a disk entry for the binary.
constexpr std::string_view kKeptByDriver = "kept by the driver";

/// It is empty if there is no room for the driver to compile further.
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

Programs::Programs(const DeviceFacts& facts, const cl::Context& context, const cl::Device& device)
    : facts_(facts),
      context_(context),
      device_(device),
      driver_keeps_binaries_(facts.is_pocl && environment_text("POCL_KERNEL_CACHE").value_or("1") == "1") {}

std::string Programs::disk_key(std::string_view text) const {
  return fmt::format("{}\n{}\n{}\n{}", facts_.platform, facts_.name, facts_.driver, text);
}

cl_int Programs::build(CompilerTask task, cl::Program& program, const std::string& options) const {
  cl_int status = CL_SUCCESS;
  call_compiler(task, program(), [&] { status = program.build({device_}, options.c_str()); });
  return status;
}

cl_int Programs::try_compile(cl::Program& program, const std::string& source, const std::string& options) const {
  cl_int status = CL_SUCCESS;
  program = cl::Program(context_, source, false, &status);
  check(status, "making a program");
  return build(CompilerTask::Compile, program, options);
}

cl::Program Programs::compile(const std::string& source, const std::string& options, bool may_hide_calls) {
  std::call_once(has_looked_for_builtins_, [&] {
    if (facts_.is_pocl) builtins_ = Builtins::of_pocl(cl::Platform(device_.getInfo<CL_DEVICE_PLATFORM>())());
  });
  // PoCL 5 may fail, and name no error, while another process writes the same program to its cache.
  constexpr int kMostAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    cl::Program program;
    if (builtins_ && !may_hide_calls && attempt == 1) {
      if (try_compile(program, builtins_->declared_before(source), options + ' ' + builtins_->options()) == CL_SUCCESS)
        return program;
      continue;
    }
    const cl_int status = try_compile(program, source, options);
    if (status != CL_BUILD_PROGRAM_FAILURE) {
      check(status, "building a program");
      return program;
    }
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
    if (log.find("error") != std::string::npos || attempt == kMostAttempts)
      throw BuildError("the OpenCL source does not compile:\n" + with_marked_lines(trimmed(log), source));
  }
}

std::shared_ptr<Module> Programs::load(const DiskCache::Entry& entry, const std::string& source,
                                       const std::string& options, bool may_hide_calls) {
  const profile::Span span(profile::Category::Build, "load", entry.binary.size());
  cl::Program program;
  if (entry.binary == kKeptByDriver) {
    if (!driver_keeps_binaries_) return nullptr;
    program = compile(source, options, may_hide_calls);
  } else {
    cl_int status = CL_SUCCESS;
    program = cl::Program(context_, {device_}, {{entry.binary.begin(), entry.binary.end()}}, nullptr, &status);
    if (status != CL_SUCCESS || build(CompilerTask::LoadBinary, program, options) != CL_SUCCESS) return nullptr;
  }
  auto module = std::make_shared<Module>(program(), device_());
  module->notes = entry.notes;
  return module;
}

void Programs::store(const std::string& key, cl::Program& program, const std::string& notes) {
  if (!disk.usable()) return;
  if (!driver_keeps_binaries_) {
    disk.store(key, {binary_of(program, device_), notes});
  } else if (!in_background()) {
    disk.store(key, {std::string(kKeptByDriver), notes});
  } else {
    const std::lock_guard lock(held_mutex_);
    held_.emplace_back(key, DiskCache::Entry{std::string(kKeptByDriver), notes});
  }
}

void Programs::store_held_entries() {
  const std::lock_guard lock(held_mutex_);
  for (const auto& [key, entry] : std::exchange(held_, {})) disk.store(key, entry);
}

std::shared_ptr<Module> Programs::build(const BuildRequest& request) {
  // Without -w, PoCL prints its count of warnings on the user's terminal.
  const std::string options = fmt::format(
      "-w {}{}", facts_.rounds_f32_exactly ? "-cl-fp32-correctly-rounded-divide-sqrt " : "", request.options);
  const std::string short_key = options + '\n' + request.source;
  std::shared_ptr<Slot> slot = modules_.find(short_key);
  if (!slot) slot = modules_.insert(short_key, std::make_shared<Slot>());
  const std::lock_guard lock(slot->mutex);
  if (slot->module) return slot->module;

  poll_before_reaching(Reach::Disk);
  const DefaultFloatMode mode;
  const bool counted = request.counted == Counted::Yes;
  const std::string source = with_embedded_headers(request.source);
  const std::string key = disk_key(options + '\n' + source);
  if (const auto entry = counted ? disk.find(key) : std::nullopt)
    slot->module = load(*entry, source, options, request.may_hide_calls);
  if (slot->module) {
    log(Topic::Kernel, "loaded from the disk cache:\n{}", request.source);
    if (!request.is_further_part) ++counters.kernels_loaded;
    return slot->module;
  }

  poll_before_reaching(Reach::Compiler);
  if (counted) log(Topic::Kernel, "building:\n{}", request.source);
  const profile::Span span(profile::Category::Build, "compile", source.size());
  cl::Program program = compile(source, options, request.may_hide_calls);
  auto module = std::make_shared<Module>(program(), device_());
  if (request.describe) module->notes = request.describe(*module);
  if (counted) {
    if (!request.is_further_part) ++counters.kernels_built;
    store(key, program, module->notes);
  }
  return slot->module = module;
}

}  // namespace steep::detail::jit
