// A built OpenCL program and its kernels.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own handles, without its headers.
struct _cl_kernel;
struct _cl_program;
struct _cl_device_id;
// NOLINTEND(bugprone-reserved-identifier)

namespace steep::detail::jit {

/// A parameter, as the driver describes it.
struct ParameterInfo {
  enum class Space { Private, Global, Constant, Local };
  std::string name, type_name;
  Space space{};
  bool is_const = false;
};

class Kernel {
 public:
  Kernel(_cl_kernel*, _cl_device_id*);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// Needs a build from source with -cl-kernel-arg-info.
  std::vector<ParameterInfo> parameters() const;

  std::string name;
  std::size_t largest_group = 1;
  std::size_t own_local_memory = 0;
  std::array<std::size_t, 3> required_group{};  ///< zeros if it has none

 private:
  friend class Device;
  _cl_kernel* handle_;
  std::atomic<bool> has_run_{false};
  std::mutex launching_;                               // arguments are state of the handle
  std::vector<std::optional<std::uint64_t>> numbers_;  // those that it holds now
};

class Module {
 public:
  explicit Module(_cl_program*, _cl_device_id*);

  Kernel& kernel(const std::string& name) const { return *kernels.at(name); }

  std::map<std::string, std::unique_ptr<Kernel>> kernels;
  std::string notes;  ///< see BuildRequest::describe
};

}  // namespace steep::detail::jit
