// Finds an OpenCL program in memory or on disk, or else compiles it.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/support/lru_cache.hpp"
#include "jit/device/builtins.hpp"
#include "jit/device/compiler.hpp"
#include "jit/device/device.hpp"
#include "jit/device/disk_cache.hpp"
#include "jit/device/opencl.hpp"

namespace steep::detail::jit {

class Programs {
 public:
  /// It keeps the three references.
  Programs(const DeviceFacts&, const cl::Context&, const cl::Device&);

  std::shared_ptr<Module> build(const BuildRequest&);
  /// See Device::note_launched_builds.
  void store_held_entries();
  void clear() { modules_.clear(); }

  /// A key of the disk cache, for this device and driver.
  std::string disk_key(std::string_view text) const;
  DiskCache disk;

 private:
  /// Threads that want one program wait for a single build, and those that want another do not.
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<Module> module;
  };

  std::shared_ptr<Module> load(const DiskCache::Entry&, const std::string& source, const std::string& options,
                               bool may_hide_calls);
  cl::Program compile(const std::string& source, const std::string& options, bool may_hide_calls);
  cl_int try_compile(cl::Program&, const std::string& source, const std::string& options) const;
  cl_int build(CompilerTask, cl::Program&, const std::string& options) const;
  void store(const std::string& key, cl::Program&, const std::string& notes);

  const DeviceFacts& facts_;
  const cl::Context& context_;
  const cl::Device& device_;
  bool driver_keeps_binaries_;
  LruCache<std::string, Slot> modules_{256};
  std::once_flag has_looked_for_builtins_;
  std::optional<Builtins> builtins_;
  std::mutex held_mutex_;
  std::vector<std::pair<std::string, DiskCache::Entry>> held_;  // by key
};

}  // namespace steep::detail::jit
