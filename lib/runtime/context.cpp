// Opens the device, and serves the public calls that configure and inspect the runtime.
#include "lib/runtime/context.hpp"

#include <atomic>
#include <mutex>

#include "core/support/counters.hpp"
#include "core/support/log.hpp"
#include "core/support/settings.hpp"
#include "jit/device/exit.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/rehearsals.hpp"
#include "lib/runtime/stand_in.hpp"
#include "lib/runtime/storage.hpp"
#include "lib/runtime/tables.hpp"

namespace steep {
namespace detail {
namespace {

struct Context {
  std::mutex mutex;
  /// Until then nothing takes the mutex, so that a child which is forked before OpenCL starts finds it free.
  std::atomic<bool> started{false};
  JitPtr engine;
  std::atomic<bool> no_devices{false};
};

/// Never destroyed. Global arrays may outlive any static, and a driver may be gone by then.
Context& context() {
  static auto& instance = *new Context;
  return instance;
}

JitPtr opened_jit() {
  if (!context().started || jit::inherited_opencl()) return nullptr;
  const std::lock_guard lock(context().mutex);
  return context().engine;
}

void start(Context& state, std::shared_ptr<jit::Device> device, const Options& options) {
  if (device->facts().emulates_graphics) {
    warn(fmt::format("{} emulates a GPU, and silently ends a kernel's loops after 65,535 passes. {}",
                     device->facts().name, jit::kInstallAdvice));
  }
  device->configure(options.memory_limit, options.cache_dir);
  device->evict = Storage::evict_one;
  jit::watch_at_exit(device, {cancel_rehearsals, Storage::share_with_host});
  state.engine = std::make_shared<jit::Engine>(std::move(device));
  state.started = true;
}

}  // namespace

JitPtr running_jit() {
  JitPtr engine = opened_jit();
  return engine && !engine->device().is_lost() && !jit::is_exiting() ? engine : nullptr;
}

std::string_view why_withdrawn() {
  if (jit::inherited_opencl()) return "OpenCL cannot be used in a process that was forked after OpenCL started";
  if (jit::is_exiting()) return "OpenCL cannot be used while the process exits";
  const JitPtr engine = opened_jit();
  return engine && engine->device().is_lost() ? "the OpenCL device is lost, until init() opens it again" : "";
}

JitPtr require_jit() {
  if (JitPtr engine = running_jit()) return engine;
  if (const std::string_view why = why_withdrawn(); !why.empty()) throw DeviceError(std::string(why));
  const Options options = current_options();
  const jit::DeviceChoice choice = jit::choose_device(options.device);
  const std::lock_guard lock(context().mutex);
  if (!context().engine) {
    start(context(), std::make_shared<jit::Device>(choice.device), options);
    log(Topic::Schedule, "using {}, because {}", choice.device.name, choice.reason);
  }
  return context().engine;
}

std::shared_ptr<jit::Device> require_device() { return require_jit()->device().shared_from_this(); }

JitPtr try_jit() {
  if (JitPtr engine = running_jit()) return engine;
  current_options();
  if (!why_withdrawn().empty()) return nullptr;
  if (!context().no_devices) context().no_devices = jit::list_devices().empty();
  return context().no_devices ? nullptr : require_jit();
}

void use_device(std::shared_ptr<jit::Device> device) {
  if (running_jit()) forget_stand_ins();
  finish();
  const Options options = current_options();
  const std::lock_guard lock(context().mutex);
  start(context(), std::move(device), options);
}

}  // namespace detail

void init(const Options& options) {
  const detail::JitPtr engine = detail::opened_jit();
  const bool other_device = engine && options.device != detail::current_options().device &&
                            detail::jit::choose_device(options.device).device.id != engine->device().facts().id;
  detail::set_options(options);
  if (!engine) return;
  if (other_device || engine->device().is_lost()) {
    // Arrays on the old device keep it open, and move when they are next needed.
    shutdown();
    const std::lock_guard lock(detail::context().mutex);
    detail::context().engine.reset();
  } else {
    engine->device().configure(options.memory_limit, options.cache_dir);
  }
}

void finish() {
  if (const detail::JitPtr engine = detail::running_jit()) engine->device().finish();
}

void shutdown() {
  detail::forget_tables();
  const detail::JitPtr engine = detail::opened_jit();
  if (!engine || detail::jit::is_exiting()) return;
  detail::forget_stand_ins();
  // This waits too, but a lost device must not keep its memory.
  engine->device().check_lost();
  engine->release_caches();
}

std::vector<DeviceInfo> devices() {
  const std::vector<detail::jit::DeviceFacts> all = detail::jit::list_devices();
  return {all.begin(), all.end()};
}

std::optional<DeviceInfo> current_device() {
  const detail::JitPtr engine = detail::try_jit();
  return engine ? std::optional<DeviceInfo>(engine->device().facts()) : std::nullopt;
}

Stats stats() {
  detail::wait_for_rehearsals();
  const detail::Counters& c = detail::counters;
  return {c.interpreted_traces, c.jit_traces,     c.launches,         c.kernels_built,    c.kernels_loaded, c.uploads,
          c.downloads,          c.bytes_uploaded, c.bytes_downloaded, c.peak_device_bytes};
}

void reset_stats() {
  detail::wait_for_rehearsals();
  detail::Counters& c = detail::counters;
  for (auto* count : {&c.interpreted_traces, &c.jit_traces, &c.launches, &c.kernels_built, &c.kernels_loaded,
                      &c.uploads, &c.downloads, &c.bytes_uploaded, &c.bytes_downloaded}) {
    *count = 0;
  }
  c.peak_device_bytes = c.device_bytes.load();
}

}  // namespace steep
